"""A row for each filament, and one for each track."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property, partial
from importlib.metadata import version
from typing import Any

import numpy as np
from astropy.table import Table

from napari_edgeattnet.coco import Record
from napari_edgeattnet.coco.pictures import Images, WrongPictureError
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import BarbStatus, Chirality, Filament, curves
from napari_edgeattnet.files import SIGNATURE
from napari_edgeattnet.frames import Stages, gong_site
from napari_edgeattnet.solar import columns
from napari_edgeattnet.solar.choosing import one_record, standing
from napari_edgeattnet.solar.cuts import cuts
from napari_edgeattnet.solar.endings import Confirmation, Ending, Fate, Searched, fates, tracks_of
from napari_edgeattnet.solar.measures import measure
from napari_edgeattnet.solar.tables import table_of
from napari_edgeattnet.solar.tracks import TrackPoint, flips, track_points
from napari_edgeattnet.solar.viewpoint import Viewpoint
lazy from napari_edgeattnet.solar.magnetogram_index import MagnetogramIndex

FORMAT = 2
_SPINE_POINTS = 20  # at most; a table's text is as wide as its widest row
type Row = dict[str, Any]


class Catalogue:
    """Add each frame's records, and then take `table` and `tracks`.

    A frame that is missing or bad goes to `on_error`, and one that has no place on the Sun to
    `on_remark`. Both get pixel measures only. Another picture than the labelled one is refused.
    """

    def __init__(
        self,
        images: Images,
        on_error: Callable[[InputError], None],
        on_remark: Callable[[str], None] = lambda remark: None,
        magnetograms: MagnetogramIndex | None = None,
        all_records: bool = False,
    ) -> None:
        self._images, self._magnetograms, self._all_records = images, magnetograms, all_records
        self._on_error, self._on_remark = on_error, on_remark
        self._rows: dict[str, Row] = {}  # by their points' keys
        self._seen: list[TrackPoint] = []
        self._searched: list[Searched] = []
        self._frames: list[Row] = []
        self._models: list[Row] = []

    def add(self, records: Sequence[Record]) -> list[Record]:
        """Take all the records of one frame. Gives those that became rows."""
        best = max(records, key=standing)
        if others := [one for one in records if one.shape != best.shape]:
            # Labels that were drawn at different sizes have no consensus.
            alike = self.add([one for one in records if one.shape == best.shape])
            return alike + self.add(others) if self._all_records else alike
        stages, view, records = self._opened(records)
        first = records[0]
        time = stages.frame.time if stages else first.time
        flaw = stages.quality.flaw if stages else first.flaw
        shared = {"frame": first.frame, "time": _text(time), "flaw": flaw}
        if view:
            self._searched.append(
                Searched(first.frame, view.time, partial(self._images.read, first))
            )
        used = list(records) if self._all_records else [one_record(records, stages)]
        for record in used:
            self._add_rows(record, view, shared)
        for record in records:
            model = {"name": record.model, "cuts": dict(record.cuts) or None}
            self._models += [model] if record.model and model not in self._models else []
        self._frames.append(
            shared
            | {
                "filaments": sum(len(record.labels.filaments) for record in used),
                "on_sun": bool(view),
                "records": {record.author: record.state.value for record in records},
            }
        )
        return used

    def _opened(
        self, records: Sequence[Record]
    ) -> tuple[Stages | None, Viewpoint | None, Sequence[Record]]:
        try:
            frame = self._images.read(max(records, key=lambda one: one.north_up))
        except WrongPictureError:
            raise
        except InputError as error:
            self._on_error(error)
            return None, None, records
        for other in records[1:]:
            other.check_fits(frame)
        if frame.why_unplaced:
            self._on_remark(f"{frame.name}: {frame.why_unplaced}")
        north_up = any(one.north_up for one in records)
        placed = [replace(one.placed_on(frame), north_up=north_up) for one in records]
        return Stages(frame), Viewpoint.of(frame), placed

    def _add_rows(self, record: Record, view: Viewpoint | None, shared: Row) -> None:
        filaments, points = record.labels.filaments, track_points(record, view)
        rows = [shared | _labelled(record, one) for one in filaments]
        if view:
            for row, point, measures in zip(rows, points, measure(filaments, view), strict=True):
                row["carrington_rotation"] = view.carrington_rotation
                if measures and point.path is not None:
                    row |= measures._asdict() | {"spine": _spine_text(point.path)}
                else:
                    self._on_remark(f"{record.frame}: annotation {point.id} lies beyond the limb")
        if self._magnetograms and filaments:
            for row, more in zip(rows, _magnetic(filaments, view, self._magnetograms), strict=True):
                row |= more
        self._rows |= {point.key: row for point, row in zip(points, rows, strict=True)}
        self._seen += points

    @cached_property
    def _tracks(self) -> dict[str, list[TrackPoint]]:
        return tracks_of(self._seen, self._searched)

    @cached_property
    def table(self) -> Table:
        for name, track in self._tracks.items():
            shared = {"track": name, "track_flips": flips(track)}
            for point in track:
                self._rows[point.key] |= shared
        return table_of(list(self._rows.values()), columns.FILAMENTS, self._meta())

    def tracks(self, confirmations: Sequence[Confirmation] = ()) -> Table:
        """This reads frames again, to see how each track ends."""
        found = fates(self._tracks, self._searched)
        rows = [
            _about_track(name, track)
            | (self._about_fate(found[name], confirmations) if name in found else {})
            for name, track in self._tracks.items()
        ]
        rows.sort(key=lambda row: row["first_seen"] or "")
        return table_of(rows, columns.TRACKS, self._meta())

    def _about_fate(self, fate: Fate, confirmations: Sequence[Confirmation]) -> Row:
        rows = [self._rows[one.key] for one in fate.last]
        rows = [row for row in rows if row["annotator"] == rows[0]["annotator"] and "length" in row]
        longest = max(rows, key=lambda row: row["length"], default={})
        said = fate.confirmation(confirmations) if fate.ending is Ending.VANISHED else None
        return {
            **{key: longest.get(key) for key in ("latitude", "longitude", "carrington_longitude")},
            "length": sum(row["length"] for row in rows),
            "ending": fate.ending.value,
            "last_visible": _text(fate.last_visible),
            "ending_time": fate.judged_on and _text(fate.judged_on.time),
            "last_frame": fate.last[0].frame,
            "ending_frame": fate.judged_on and fate.judged_on.name,
            "confirmed": said and said.has_vanished,
            "confirmed_by": said and said.by,
        }

    def _meta(self) -> Row:
        named = {model["name"] for model in self._models}
        others = {row["model"] for row in self._rows.values()} - named - {None}
        return {
            "FORMAT": FORMAT,
            "PROGRAM": SIGNATURE,
            "VERSION": version("napari-edgeattnet"),
            "RECORDS": "all" if self._all_records else "one for each frame",
            "MODELS": self._models + [{"name": name, "cuts": None} for name in sorted(others)],
            "CUTS": cuts(),
            "FRAMES": self._frames,
            "comments": ["Positions and sizes take the height above the surface as zero."],
        }


def _labelled(record: Record, filament: Filament) -> Row:
    bearings = [one.bearing for one in filament.barbs if one.status is not BarbStatus.UNCERTAIN]
    x, y = filament.mask.points.mean(axis=0)
    return {
        "site": gong_site(record.frame),
        "id": filament.id,
        "chirality": filament.chirality.word,
        "barbs": len(filament.barbs),
        "barbs_left": bearings.count(Chirality.LEFT),
        "barbs_right": bearings.count(Chirality.RIGHT),
        "annotator": record.author,
        "state": record.state.value,
        "class_by": filament.class_by.value,
        "approved_by": filament.approved_by,
        "model": filament.model,
        "x": x,
        "y": y,
        "length_pixels": curves.length(filament.spine),
        "area_pixels": filament.mask.area,
        "in_scope": filament.in_scope,
        "confidence": filament.confidence,
        "class_probability": filament.class_probability if filament.class_by.is_suggested else None,
        "type": filament.type,
        "basis": filament.basis,
        "note": filament.note or None,
    }


def _magnetic(
    filaments: Sequence[Filament], view: Viewpoint | None, magnetograms: MagnetogramIndex
) -> list[Row]:
    field = view and magnetograms.field_at(view.time)
    if not (view and field):
        doubt = "no magnetogram of that time" if view else "no place on the Sun"
        return [{"axial_field_doubt": doubt} for _ in filaments]
    return [
        {
            "pil_distance": polarity.pil_distance,
            "pil_height": polarity.height,
            "axial_field": polarity.axial_field(one.chirality),
            "axial_field_doubt": polarity.why_undecided(one.chirality),
            "magnetogram": field.magnetogram.name,
            "magnetogram_age": (view.time - field.magnetogram.time) / timedelta(days=1),
        }
        for one, polarity in zip(filaments, field.polarities(filaments, view), strict=True)
    ]


def _about_track(name: str, track: list[TrackPoint]) -> Row:
    times = [one.time for one in track if one.time]
    return {
        "track": name,
        "first_seen": _text(min(times, default=None)),
        "last_seen": _text(max(times, default=None)),
        "frames": len({one.frame for one in track}),
        "in_scope": any(one.in_scope for one in track),
        "chirality": Chirality.of_sign(sum(one.chirality.sign for one in track)).word,
        "track_flips": flips(track),
    }


def _spine_text(path: np.ndarray) -> str:
    count = min(len(path) // 2 + 1, _SPINE_POINTS)
    places = path[np.linspace(0, len(path) - 1, count).round().astype(int)]
    return json.dumps(places.round(2).tolist(), separators=(",", ":"))


def _text(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None
