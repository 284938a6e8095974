"""How far the disk moves when good real frames are given halos, or are spoiled in other ways.

The truth is the disk of the untouched frame. With a number, only every such frame is used.
"""

import sys
import time
from collections import defaultdict

import cv2
import numpy as np
from real_data import DATA, IMAGES

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import Disk, Frame, Stages, find_frames, read_frame
from napari_edgeattnet.frames.screening import h_alpha_disk

LEVELS = (0, 20, 40, 60, 70, 80, 90, 100, 120, 150, 200, 255)


def variants(frame: Frame):
    """Each is a kind and an image."""
    image, disk = frame.image.astype(np.float32), frame.disk
    radii = disk.distances(image.shape)
    beyond = radii > disk.radius + 4

    def ring(where, level):
        return image + where * np.float32(level - np.median(image[where][::50]))

    for level in LEVELS:
        yield "halo to 1.15 radii", ring(beyond & (radii < 1.15 * disk.radius), level)
    for level in (40, 80, 160):
        yield "halo to 1.04 radii", ring(beyond & (radii < 1.04 * disk.radius), level)
        yield "bright sky", np.where(beyond, np.float32(level), image)
        yield "fading halo", image + beyond * level * np.exp((disk.radius - radii) / 100)
        aside = Disk(disk.x + 40, disk.y - 25, 0).distances(image.shape)
        yield "halo off centre", ring(beyond & (aside < 1.12 * disk.radius), level)
    yield "vignetting", image * (1 - 0.5 * (aside / disk.radius) ** 2).clip(0.1)
    stages = Stages(frame)
    flat = np.where(stages.on_disk, stages.flattened, radii < disk.radius)
    yield "flattened, like a magnetogram", 128 * flat
    yield "overexposed", image * 2.5
    yield "dim, with a caption", cv2.rectangle(image * 0.2, (20, 1950), (700, 2030), 255, -1)


errors, seconds = defaultdict(list), []
files = find_frames([IMAGES, DATA / "unlabelled", DATA / "bbso"])
for file in files[:: int(sys.argv[1]) if sys.argv[1:] else 1]:
    frame = read_frame(file)
    truth = np.array([frame.disk.x, frame.disk.y, frame.disk.radius])
    start = time.process_time()
    h_alpha_disk(frame.image, frame.name)
    seconds.append(time.process_time() - start)
    for kind, spoiled in variants(frame):
        spoiled = spoiled.clip(0, 255).astype(np.uint8)
        for side in (1024, 2048):
            zoom = side / len(spoiled)
            try:
                small = cv2.resize(spoiled, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
                disk = h_alpha_disk(small, frame.name)
                error = np.abs([disk.x, disk.y, disk.radius] - truth * zoom).max()
            except InputError:
                error = np.inf
            errors[frame.telescope, kind, side].append(error)

for (telescope, kind, side), found in sorted(errors.items()):
    right = sum(error <= 2 for error in found)
    print(f"{telescope}, {kind}, {side}²: {right} of {len(found)}; worst {max(found):.1f} px")
print(f"Finding a disk takes {1000 * np.median(seconds):.0f} ms of CPU time")
