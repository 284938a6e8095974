"""A frame among its neighbours in time: the loop and the tracks."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from napari_edgeattnet.coco import Record
from napari_edgeattnet.editing.editor import Editor
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import stamp_of
from napari_edgeattnet.frames import Frame, Stages, frame_name, read_frame
from napari_edgeattnet.frames.names import is_frame_file, time_in_name
from napari_edgeattnet.project import Project, open_frame
from napari_edgeattnet.review.session import Session
from napari_edgeattnet.solar import TrackPoint, Viewpoint, link, track_points
from napari_edgeattnet.solar.tracks import LONGEST_GAP

_LOOPED, _TRACKED = 6, 12  # other frames
_HALF_ROTATION = timedelta(days=14)
_STEP = 16  # pixels between the points whose rotation is worked out


class Still(NamedTuple):
    name: str
    offset: timedelta
    image: np.ndarray


def nearest_in_time(frame: Frame, names: Iterable[str], within: timedelta) -> dict[str, timedelta]:
    """The other frames' offsets in time, the nearest first."""
    now = Viewpoint.required(frame).time
    offsets = {
        name: time - now for name in names if name != frame.name and (time := time_in_name(name))
    }
    near = sorted(
        (name for name in offsets if abs(offsets[name]) <= within),
        key=lambda name: abs(offsets[name]),
    )
    return {name: offsets[name] for name in near}


def loop(session: Session, editor: Editor) -> list[Still]:
    """The nearest frames in order of time, each turned and lit to match this one."""
    context = filter(is_frame_file, session.project.context.glob("*"))
    files = {frame_name(file): file for file in context}
    stills = [Still(editor.frame.name, timedelta(), editor.frame.image)]
    for name, offset in nearest_in_time(
        editor.frame, {*files, *session.queue.frames}, LONGEST_GAP
    ).items():
        if len(stills) <= _LOOPED:
            with suppress(InputError):  # a spoiled neighbour is no reason to show none
                is_listed = name in session.queue.headers
                other = frame_of(session.project, name) if is_listed else read_frame(files[name])
                stills.append(
                    Still(name, offset, _lit_like(editor.stages, turned(other, editor.frame)))
                )
    if len(stills) == 1:
        raise InputError(
            f"No other frame is within {LONGEST_GAP.days} days. Fetch some from the Sun tab."
        )
    return sorted(stills, key=lambda still: still.offset)


def turned(other: Frame, frame: Frame) -> np.ndarray:
    """The other frame, flattened, as the Sun's rotation brings it into this one's pixels."""
    y, x = (np.indices([-(-side // _STEP) for side in frame.shape]) + 0.5) * _STEP
    points = np.column_stack([x.ravel(), y.ravel()])
    sources = Viewpoint.required(frame).followed_to(Viewpoint.required(other), points) - 0.5
    coarse = np.nan_to_num(sources, nan=-1e6).astype(np.float32).reshape(*x.shape, 2)
    fine = cv2.resize(coarse, None, fx=_STEP, fy=_STEP)[: frame.shape[0], : frame.shape[1]]
    flat = cv2.remap(Stages(other).flattened, fine, None, cv2.INTER_LINEAR)
    return np.asarray(flat * Stages(frame).on_disk)


def _lit_like(onto: Stages, flat: np.ndarray) -> np.ndarray:
    frame = onto.frame
    quiet_sun = frame.image / np.maximum(onto.flattened, np.float32(1e-3))
    return np.where(onto.on_disk, cv2.convertScaleAbs(flat * quiet_sun), frame.image)


def shown_record(session: Session, name: str) -> Record | None:
    saved = session.project.load_shown(name, session.annotator, session.bookmark.blind)
    return saved.record if saved else None


def frame_of(project: Project, name: str) -> Frame:
    return open_frame(project, name).frame


def tracks_around(session: Session, frame: Frame, current: Record) -> dict[str, list[TrackPoint]]:
    """For each filament's id in `current`, its track through the nearest labelled frames."""
    seen, count = track_points(current, Viewpoint.of(frame)), 0
    for name in nearest_in_time(frame, session.queue.frames, _HALF_ROTATION):
        with suppress(InputError):
            if (
                count < _TRACKED
                and session.queue.headers[name]
                and (record := shown_record(session, name))
            ):
                seen += track_points(record, _viewpoint(session.project, name))
                count += 1
    names = link(seen)
    in_order = sorted(
        zip(seen, names, strict=True),
        key=lambda pair: time_in_name(pair[0].frame) or pair[0].time or 0,
    )
    return {
        one.id: [other for other, its in in_order if its == name]
        for one, name in zip(seen, names, strict=True)
        if one.frame == frame.name
    }


def _viewpoint(project: Project, name: str) -> Viewpoint | None:
    listing = project.listing
    return _known_viewpoint(project, name, stamp_of(listing.files(name)), listing.is_north_up(name))


@lru_cache(maxsize=64)
def _known_viewpoint(project: Project, name: str, *_unless_changed: object) -> Viewpoint | None:
    return Viewpoint.of(frame_of(project, name))
