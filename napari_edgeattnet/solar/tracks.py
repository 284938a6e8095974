"""Linking filaments across frames. A track may split and merge: it is all that is connected."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from napari_edgeattnet.coco import Record
from napari_edgeattnet.filaments import Chirality, Decider, Filament
from napari_edgeattnet.solar.viewpoint import Viewpoint, directions, rotated

LONGEST_GAP = timedelta(days=3)
LOOK_BACK = 2  # frames, so that a track outlives being missed once
REACH, DRIFT = 1.5, 1.0  # degrees, and degrees a day
SHARE = 0.4  # of either spine that must lie within reach of the other
REMNANT = 0.5  # of a spine's length


class TrackPoint(NamedTuple):
    """One annotator's filament in one frame."""

    frame: str
    annotator: str
    id: str
    time: datetime | None
    path: np.ndarray | None  # its spine, as places on the Sun
    chirality: Chirality
    class_by: Decider
    track: str | None
    in_scope: bool = True

    @property
    def key(self) -> str:
        return f"{self.annotator}/{track_key(self.frame, self.id)}"

    @property
    def length(self) -> float:
        """In degrees on the Sun."""
        steps = np.diff(
            directions(np.reshape(() if self.path is None else self.path, (-1, 2))), axis=0
        )
        return float(np.degrees(np.linalg.norm(steps, axis=1).sum()))


def track_key(frame: str, filament_id: str) -> str:
    """As another filament's `track`, this joins that one to this one's."""
    return f"{frame}/{filament_id}"


def track_points(record: Record, viewpoint: Viewpoint | None) -> list[TrackPoint]:
    filaments: Sequence[Filament] = record.labels.filaments
    paths: Sequence[np.ndarray | None] = [None] * len(filaments)
    if viewpoint and filaments:
        spines = [viewpoint.even(one.spine) for one in filaments]
        places = viewpoint.places(np.concatenate(spines))
        each = zip(spines, np.split(places, np.cumsum(list(map(len, spines)))[:-1]), strict=True)
        paths = [path if viewpoint.is_on_disk(spine) else None for spine, path in each]
    where = record.frame, record.author
    time = viewpoint.time if viewpoint else record.time
    return [
        TrackPoint(*where, one.id, time, path, one.chirality, one.class_by, one.track, one.in_scope)
        for one, path in zip(filaments, paths, strict=True)
    ]


def link(seen: Sequence[TrackPoint], vanished: Container[str] = ()) -> list[str]:
    """Each point's track, named by the file or else after the frame where it starts.

    A point whose `track` is set is joined to that, and not to earlier ones by position.
    Nothing later is joined by position to a point whose key is among `vanished`.
    """
    keys = {one.key for one in seen}
    joined = DisjointSet([*keys, *(one.track for one in seen if one.track)])
    by_name = {track_key(one.frame, one.id): one.key for one in seen}
    for one in seen:
        if one.track:
            own = f"{one.annotator}/{one.track}"  # two annotators' files may use the same ids
            joined.merge(one.key, own if own in keys else by_name.get(one.track, one.track))
    for earlier, later in _same_filaments(seen):
        is_parted = earlier.track if earlier.frame == later.frame else earlier.key in vanished
        if not later.track and not is_parted:
            joined.merge(earlier.key, later.key)
    names = {joined[one.track]: one.track for one in seen if one.track and "/" not in one.track}
    started: Counter[str] = Counter()
    for one in sorted(seen, key=lambda one: one.time or datetime.max):
        if joined[one.key] not in names:
            started[one.frame] += 1
            names[joined[one.key]] = f"{one.frame}-{started[one.frame]}"
    return [names[joined[one.key]] for one in seen]


def dwindling(seen: Sequence[TrackPoint]) -> list[TrackPoint]:
    """Those of which only a remnant is drawn next. They may have vanished, or been half missed."""
    lengths: dict[str, float] = defaultdict(float)
    for earlier, later in _same_filaments(seen):
        if earlier.frame != later.frame:
            lengths[earlier.key] += later.length
    return [one for one in seen if 0 < lengths[one.key] < REMNANT * one.length]


def _same_filaments(seen: Sequence[TrackPoint]) -> Iterator[tuple[TrackPoint, TrackPoint]]:
    by_frame = defaultdict(list)
    for one in seen:
        if one.time and one.path is not None:
            by_frame[one.time, one.frame].append(one)
    frames = sorted(by_frame)
    for index, (time, frame) in enumerate(frames):
        unmatched = here = by_frame[time, frame]
        # Other annotators of this frame are linked with each other.
        yield from (
            (a, b) for a, b in _overlapping(here, here, timedelta()) if a.annotator != b.annotator
        )
        for before in frames[max(0, index - LOOK_BACK) : index][::-1]:
            if unmatched and time - before[0] <= LONGEST_GAP:
                pairs = list(_overlapping(by_frame[before], unmatched, time - before[0]))
                yield from pairs
                matched = {later.key for _, later in pairs}
                unmatched = [one for one in unmatched if one.key not in matched]


def reach_after(interval: timedelta) -> float:
    """How many degrees a filament may lie from where rotation alone would take it."""
    return REACH + DRIFT * interval / timedelta(days=1)


def _overlapping(
    earlier: list[TrackPoint], later: list[TrackPoint], interval: timedelta
) -> Iterator[tuple[TrackPoint, TrackPoint]]:
    sizes = [[len(np.asarray(one.path)) for one in side] for side in (earlier, later)]
    owners = [np.repeat(np.arange(len(size)), size).tolist() for size in sizes]
    old, new = (np.concatenate([np.asarray(one.path) for one in side]) for side in (earlier, later))
    reach = np.radians(reach_after(interval))
    near = KDTree(directions(rotated(old, interval))).query_ball_point(directions(new), reach)
    close: dict[tuple[int, int], tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for new_point, old_points in enumerate(near):
        for old_point in old_points:
            ours, theirs = close[owners[0][old_point], owners[1][new_point]]
            ours.add(old_point)
            theirs.add(new_point)
    for (i, j), (ours, theirs) in close.items():
        if max(len(ours) / sizes[0][i], len(theirs) / sizes[1][j]) >= SHARE:
            yield earlier[i], later[j]


def flips(track: Iterable[TrackPoint]) -> bool:
    """Whether a track is Left in one frame and Right in another, whoever says so."""
    frames: dict[int, set[str]] = defaultdict(set)
    for one in track:
        frames[one.chirality.sign].add(one.frame)
    return bool(frames[-1] and frames[1]) and len(frames[-1] | frames[1]) > 1
