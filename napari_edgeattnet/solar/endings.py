"""How each track ends. The later images decide, since labels may simply lack the filament."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from napari_edgeattnet.filaments import Mask, curves
from napari_edgeattnet.filaments.channel import darkness
from napari_edgeattnet.frames import Frame, Stages
from napari_edgeattnet.solar.tracks import (
    LONGEST_GAP,
    REACH,
    TrackPoint,
    dwindling,
    link,
    reach_after,
)
from napari_edgeattnet.solar.viewpoint import Viewpoint, directions, rotated

LIMB = 70  # degrees from disk centre, beyond which nothing is judged
# Darkness is in units of the quiet Sun's mottling, along stretches of a spine.
QUIET = 1.2  # what a search finds where there is no filament
EMPTY = 1.7  # some stretch must be under this, or the filament has only thinned
PLAIN = 2.5  # what a filament must have had somewhere, for its absence to mean anything
FADED = 0.45  # the most that its darkest stretch may keep; poor seeing alone can take half
REMAINS = 0.08  # of its squared darkness beyond QUIET, with which it has still vanished
_COVERED = 0.25  # the share of a filament from which cloud, or another filament, has its place
SEEING = 4  # GONG pixels of blur, so that what poor seeing would hide is never plain
_STRETCH = 9  # points of a path, which makes about 70 GONG pixels
_OWN_REACH = 0.3  # degrees that a spine may lie from the darkest line


class Ending(StrEnum):
    LIMB = "limb"
    POOR_FRAME = "poor frame"
    NO_FRAME = "no frame"
    MERGED = "merged"
    VANISHED = "vanished"


class Searched(NamedTuple):
    """A frame in which filaments were looked for."""

    name: str
    time: datetime
    read: Callable[[], Frame]


class Confirmation(NamedTuple):
    """A person's word on a disappearance. It goes by place, since labels and their ids change."""

    frame: str  # the last in which the filament is labelled
    place: tuple[float, float]  # on its spine there
    has_vanished: bool
    by: str


@dataclass
class Fate:
    """What became of a track after its last frame."""

    last: list[TrackPoint]  # its filaments in that frame
    time: datetime
    last_visible: datetime  # later, if images show what the labels lack
    ending: Ending = Ending.NO_FRAME
    judged_on: Searched | None = None
    before: np.ndarray | None = None  # the darkness of each stretch

    @property
    def paths(self) -> list[np.ndarray]:
        return [np.asarray(one.path) for one in self.last]

    def paths_at(self, time: datetime) -> list[np.ndarray]:
        return [rotated(path, time - self.time) for path in self.paths]

    @property
    def place(self) -> tuple[float, float]:
        """The middle of its longest spine."""
        path = max(self.paths, key=len)
        return tuple(path[len(path) // 2].tolist())

    def confirmed(self, has_vanished: bool, by: str) -> Confirmation:
        return Confirmation(self.last[0].frame, self.place, has_vanished, by)

    def confirmation(self, said: Sequence[Confirmation]) -> Confirmation | None:
        """The latest that is about this filament."""
        spine, near = directions(np.concatenate(self.paths)), np.cos(np.radians(REACH))
        here = (one for one in reversed(said) if one.frame == self.last[0].frame)
        return next(
            (one for one in here if max(spine @ directions(np.array(one.place))) > near), None
        )


def tracks_of(
    seen: Sequence[TrackPoint], frames: Sequence[Searched]
) -> dict[str, list[TrackPoint]]:
    """By name. A scrap that is left where a filament vanished does not carry on its track."""
    doubtful = fates({one.key: [one] for one in dwindling(seen)}, frames, patience=1)
    vanished = {key for key, fate in doubtful.items() if fate.ending is Ending.VANISHED}
    tracks = defaultdict(list)
    for name, one in zip(link(seen, vanished), seen, strict=True):
        tracks[name].append(one)
    return dict(tracks)


def fates(
    tracks: Mapping[str, Sequence[TrackPoint]],
    frames: Iterable[Searched],
    patience: float = math.inf,
) -> dict[str, Fate]:
    """For each track that has a place on the Sun. Frames are read once each, in order of time.

    A track is followed through up to `patience` frames after its last.
    """
    found, ending_in, drawn_in = {}, defaultdict(list), defaultdict(list)
    for name, track in tracks.items():
        placed = [one for one in track if one.time and one.path is not None]
        for one in placed:
            drawn_in[one.frame].append(np.asarray(one.path))
        if placed:
            time, frame = max((one.time, one.frame) for one in placed if one.time)
            found[name] = Fate([one for one in placed if one.frame == frame], time, time)
            ending_in[frame].append(found[name])
    in_order = sorted(frames, key=lambda one: one.time)
    watched: list[tuple[Fate, int]] = []
    for place, (searched, following) in enumerate(zip_longest(in_order, in_order[1:])):
        watched = [
            (fate, start)
            for fate, start in watched
            if searched.time - fate.time <= LONGEST_GAP and place - start <= patience
        ]
        is_followed = following and following.time - searched.time <= LONGEST_GAP
        ending = ending_in[searched.name] if is_followed else []
        if watched or ending:
            image = _Image(searched, drawn_in[searched.name])
            watched = [(fate, start) for fate, start in watched if image.leaves_open(fate)]
            for fate in ending:
                fate.before = image.darkness_along(fate.paths, _OWN_REACH)
                watched.append((fate, place))
    return found


class _Image:
    def __init__(self, searched: Searched, drawn: list[np.ndarray]) -> None:
        self._searched, self._stages = searched, Stages(searched.read())
        self._view = Viewpoint.required(self._stages.frame)
        self._drawn = KDTree(directions(np.concatenate([np.empty((0, 2)), *drawn])))

    def leaves_open(self, fate: Fate) -> bool:
        """Note what this frame shows of a filament, and say whether later ones may show more."""
        time = self._searched.time
        if time == fate.time:
            return True
        paths = fate.paths_at(time)
        ending = self._ending(fate, paths)
        fate.ending, fate.judged_on = ending, None if ending is Ending.NO_FRAME else self._searched
        if ending is Ending.NO_FRAME:
            fate.last_visible = time
        return ending in (Ending.NO_FRAME, Ending.POOR_FRAME)

    def _ending(self, fate: Fate, paths: list[np.ndarray]) -> Ending:
        """NO_FRAME where the filament is still there."""
        assert fate.before is not None
        view, vectors = self._view, directions(np.concatenate(paths))
        if np.median(vectors @ directions(view.centre)) < np.cos(np.radians(LIMB)):
            return Ending.LIMB
        reach = reach_after(view.time - fate.time)
        after = self.darkness_along(paths, reach)
        quality, is_shown = self._stages.quality, np.isfinite(after)
        had = np.nan_to_num(fate.before - QUIET).clip(0) ** 2
        has = np.where(is_shown, (after - QUIET).clip(0) ** 2, 0)
        if quality.flaw or not is_shown.any() or had[~is_shown].sum() > _COVERED * had.sum():
            return Ending.POOR_FRAME
        if has.sum() <= REMAINS * had[is_shown].sum() and np.any(after < EMPTY):
            darkest = had.argmax()
            was, now = fate.before[darkest], after[darkest]
            return Ending.VANISHED if was >= PLAIN and now < FADED * was else Ending.POOR_FRAME
        is_covered = self._drawn.query(vectors)[0] < np.radians(reach)
        return Ending.MERGED if is_covered.mean() > _COVERED else Ending.NO_FRAME

    def darkness_along(self, paths: list[np.ndarray], reach: float) -> np.ndarray:
        """Of each stretch, where it fits best within `reach` degrees. NaN if it is not shown."""
        lines = (self._view.pixels(path) for path in paths)
        parts = (np.array_split(line, max(1, round(len(line) / _STRETCH))) for line in lines)
        return np.array([self._darkest(stretch, reach) for part in parts for stretch in part])

    def _darkest(self, line: np.ndarray, reach: float) -> float:
        stages, disk = self._stages, self._view.disk
        is_in_frame = ((line >= 0) & (line < stages.frame.shape[::-1])).all()
        if not (is_in_frame and disk.radial(line).max() < 0.99 and stages.quality.is_even_at(line)):
            return np.nan
        band, steps = Mask.of_stroke(line, 3), round(np.radians(reach) * disk.radius) + 1
        dark = darkness(stages.contrast, band.box.grown(steps), SEEING * disk.scale)
        means = cv2.matchTemplate(dark, band.pixels.astype(np.float32), cv2.TM_CCORR) / band.area
        shifts = np.moveaxis(np.mgrid[-steps : steps + 1, -steps : steps + 1][::-1], 0, -1)
        outwards, mu = curves.unit(disk.offsets(line.mean(axis=0))), disk.mu(line.mean(axis=0))
        is_near = np.hypot(shifts @ outwards / mu**0.5, curves.cross(shifts, outwards)) <= steps
        # Against its surroundings, since a filament among plage is no darker than the quiet Sun.
        around = np.median(band.box.grown(20 * disk.scale).cut(stages.contrast))
        return float(means[is_near].max() + around)
