"""The solar disk in a frame's pixels."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

GONG_RADIUS = 900.0


@dataclass(frozen=True)
class Disk:
    """The limb, in pixels: a circle, or a slight oval such as refraction or a scan leaves."""

    x: float
    y: float
    radius: float
    # At an angle θ from x towards y, the limb is farther by these shares of cos 2θ and sin 2θ.
    oval: tuple[float, float] = (0.0, 0.0)

    @property
    def scale(self) -> float:
        """This frame's pixels per GONG pixel. Lengths in this package are tuned at scale 1."""
        return self.radius / GONG_RADIUS

    @property
    def stretch(self) -> np.ndarray:
        """The matrix that takes a round Sun to this one."""
        straight, slanted = self.oval
        return np.array([[1 + straight, slanted], [slanted, 1 - straight]])

    def offsets(self, points: np.ndarray) -> np.ndarray:
        """From the centre to x, y points, as they would lie on a round Sun."""
        offsets = points - np.array([self.x, self.y])
        return offsets @ np.linalg.inv(self.stretch) if any(self.oval) else offsets

    def distances(self, shape: tuple[int, ...], origin: ArrayLike = (0, 0)) -> np.ndarray:
        """Each pixel's distance from the centre, in an array whose corner is at `origin`."""
        x, y = np.asarray(origin)
        dy = np.arange(shape[0], dtype=np.float32)[:, None] + np.float32(y + 0.5 - self.y)
        dx = np.arange(shape[1], dtype=np.float32) + np.float32(x + 0.5 - self.x)
        if any(self.oval):
            dx, dy = (a * dx + b * dy for a, b in np.linalg.inv(self.stretch).astype(np.float32))
        return cv2.sqrt(dy**2 + dx**2)

    def radial(self, points: np.ndarray) -> np.ndarray:
        """Distance of x, y points from the centre, in disk radii."""
        return np.linalg.norm(self.offsets(points), axis=-1) / self.radius

    def mu(self, point: np.ndarray) -> float:
        """The cosine of an x, y point's angle from disk centre; at least 0.1."""
        return float(np.sqrt(max(1 - self.radial(point) ** 2, 0.01)))

    def rays(self, image: np.ndarray, radii: np.ndarray, count: int = 360) -> np.ndarray:
        """Brightness at some distances along evenly spread rays: a row for each ray."""
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
        along = (self.stretch @ [np.cos(angles), np.sin(angles)]).astype(np.float32)
        x, y = along[:, :, None] * radii.astype(np.float32)
        x += self.x - 0.5
        y += self.y - 0.5
        rays = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return rays.astype(np.float32)
