"""A project's disappearances, for a person to confirm."""

import itertools
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from napari_edgeattnet.coco import MODEL_ANNOTATOR, Record
from napari_edgeattnet.editing.analysis import analyse
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import Labels
from napari_edgeattnet.frames import Frame, Stages
from napari_edgeattnet.frames.names import time_in_name
from napari_edgeattnet.project import Project
from napari_edgeattnet.project.confirmations import confirm, confirmations
from napari_edgeattnet.review.session import Session
from napari_edgeattnet.review.timeline import frame_of, shown_record, turned
from napari_edgeattnet.solar import TrackPoint, Viewpoint, track_points
from napari_edgeattnet.solar.endings import Confirmation, Ending, Fate, Searched, fates, tracks_of
from napari_edgeattnet.solar.tracks import LONGEST_GAP


class BeforeAndAfter(NamedTuple):
    """Both are flattened, and in the earlier frame's pixels."""

    before: np.ndarray
    after: np.ndarray
    spines: list[np.ndarray]
    scale: float  # of that frame's disk


@dataclass(frozen=True)
class Disappearance:
    project: Project
    fate: Fate
    gone_in: Searched
    said: Confirmation | None

    @property
    def length(self) -> float:
        """In degrees on the Sun."""
        return sum(one.length for one in self.fate.last)

    def pictures(self) -> BeforeAndAfter:
        frame = frame_of(self.project, self.fate.last[0].frame)
        spines = list(map(Viewpoint.required(frame).pixels, self.fate.paths))
        after = turned(self.gone_in.read(), frame)
        return BeforeAndAfter(Stages(frame).flattened, after, spines, frame.disk.scale)

    def judged(self, has_vanished: bool, by: str) -> Disappearance:
        """With a person's word, which is saved."""
        confirm(self.project, said := self.fate.confirmed(has_vanished, by))
        return replace(self, said=said)


def find_disappearances(session: Session, report: Callable[[float], bool]) -> list[Disappearance]:
    """In order of time. A frame that nobody has labelled gets the model's proposals.

    `report` takes the share that is done, and says whether to take in more frames.
    """
    names, project = _with_neighbours(session.queue.frames), session.project
    seen, searched = list[TrackPoint](), list[Searched]()
    for done, name in enumerate(names, 1):
        with suppress(InputError):  # a frame that is bad, or has no place, shows nothing
            view = Viewpoint.required(frame := frame_of(project, name))
            seen += track_points(_labels_of(session, frame), view)
            searched.append(Searched(name, view.time, partial(frame_of, project, name)))
        if not report(0.8 * done / len(names)):
            break
    if len(searched) < 2:
        raise InputError(
            f"That needs frames within {LONGEST_GAP.days} days of each other, each with a time "
            "and a known north. For pictures, see Open, “North is up in these frames”."
        )
    tracks = tracks_of(seen, searched)
    ended, said = fates(tracks, searched), confirmations(project)
    found = [
        Disappearance(project, fate, fate.judged_on, fate.confirmation(said))
        for name, fate in ended.items()
        if fate.ending is Ending.VANISHED and fate.judged_on
        if any(one.in_scope for one in tracks[name])
    ]
    return sorted(found, key=lambda one: (one.fate.time, -one.length))


def _with_neighbours(names: Iterable[str]) -> list[str]:
    """Without those whose names show that no other frame is near in time."""
    times = {name: time_in_name(name) for name in names}
    dated = sorted((time, name) for name, time in times.items() if time)
    if len(dated) < len(times):
        return list(times)
    near = (pair for pair in itertools.pairwise(dated) if pair[1][0] - pair[0][0] <= LONGEST_GAP)
    return list(dict.fromkeys(name for pair in near for _, name in pair))


def _labels_of(session: Session, frame: Frame) -> Record:
    record = shown_record(session, frame.name)
    if record and (record.labels.filaments or record.state.is_finished):
        record.check_fits(frame)
        return record
    proposals = analyse(Stages(frame), session.bookmark.model, session.device).proposals
    return Record.of_frame(frame, frame.name, MODEL_ANNOTATOR, Labels(tuple(proposals)))
