"""One row for each filament, as an astropy table."""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import MaskedColumn, Table

from napari_edgeattnet.coco import Record
from napari_edgeattnet.coco.pictures import Images, WrongPictureError
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.filaments import BarbStatus, Chirality, Filament, curves
from napari_edgeattnet.files import check_replaceable, write_atomically
from napari_edgeattnet.frames import gong_site
from napari_edgeattnet.solar.measures import measure
from napari_edgeattnet.solar.tracks import TrackPoint, flips, link, track_points
from napari_edgeattnet.solar.viewpoint import Viewpoint

FORMAT = 1
# Name: type, unit, meaning.
COLUMNS: dict[str, tuple[type, str | None, str]] = {
    "frame": (str, None, "The frame's name"),
    "time": (str, None, "UTC, ISO 8601"),
    "site": (str, None, "The GONG site"),
    "id": (str, None, "The annotation's id"),
    "latitude": (float, "deg", "Of the centre of its area"),
    "longitude": (float, "deg", "Stonyhurst, positive to the west"),
    "carrington_longitude": (float, "deg", "As seen from the Earth"),
    "length": (float, "Mm", "Of the spine, along the surface"),
    "area": (float, "Mm2", "Corrected for foreshortening"),
    "tilt": (float, "deg", "From east-west, positive when the eastern end is poleward"),
    "mu": (float, None, "Cosine of the angle from disk centre"),
    "chirality": (str, None, "Left (sinistral), Right (dextral) or Unidentifiable"),
    "barbs": (int, None, "All barbs"),
    "barbs_left": (int, None, "Left-bearing, and not marked uncertain"),
    "barbs_right": (int, None, "Right-bearing, and not marked uncertain"),
    "track": (str, None, "Shared by the sightings of one filament"),
    "track_flips": (bool, None, "The track is Left in one frame and Right in another"),
    "annotator": (str, None, "Whose labels"),
    "state": (str, None, "Of the frame's review"),
    "class_by": (str, None, "model, accepted, chosen, imported, reviewed or carried"),
    "approved_by": (str, None, "The reviewer"),
    "model": (str, None, "That proposed it"),
    "x": (float, "pix", "Of its centre, from the left"),
    "y": (float, "pix", "Of its centre, from the top"),
    "length_pixels": (float, "pix", "Of the spine"),
    "area_pixels": (int, "pix", "Of the mask"),
}
_WRITERS = {".csv": "ascii.csv", ".ecsv": "ascii.ecsv", ".fits": "fits"}


def catalogue(
    records: Iterable[Record],
    images: Images,
    on_error: Callable[[InputError], None],
    on_remark: Callable[[str], None] = lambda remark: None,
) -> Table:
    """A frame that is missing, bad or not placed is reported, and gets pixel measures only.

    A file that shows another picture than the labelled one is refused.
    """
    rows: list[dict[str, Any]] = []
    seen: list[TrackPoint] = []
    for record in (one for one in records if one.labels.in_scope):
        frame, viewpoint = None, None
        try:
            frame = images.read(record)
            record = record.placed_on(frame)
            viewpoint = Viewpoint.required(frame)
        except WrongPictureError:
            raise
        except InputError as error:
            on_remark(str(error)) if frame else on_error(error)
        filaments = record.labels.in_scope
        found = track_points(record, viewpoint)
        on_sun = measure(filaments, viewpoint) if viewpoint else [None] * len(found)
        for filament, point, measures in zip(filaments, found, on_sun, strict=True):
            rows.append(_row(record, filament, point) | (measures._asdict() if measures else {}))
            if viewpoint and not measures:
                on_remark(f"{record.frame}: annotation {filament.id} lies beyond the limb")
        seen += found
    names, tracks = link(seen), defaultdict(list)
    for name, point in zip(names, seen, strict=True):
        tracks[name].append(point)
    flipping = {name for name, track in tracks.items() if flips(track)}
    for row, name in zip(rows, names, strict=True):
        row |= {"track": name, "track_flips": name in flipping}
    return _table(rows)


def _row(record: Record, filament: Filament, point: TrackPoint) -> dict[str, Any]:
    bearings = [one.bearing for one in filament.barbs if one.status is not BarbStatus.UNCERTAIN]
    x, y = filament.mask.points.mean(axis=0)
    return {
        "frame": record.frame,
        "time": point.time and point.time.isoformat(timespec="seconds"),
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
    }


def _table(rows: list[dict[str, Any]]) -> Table:
    table = Table(
        meta={"FORMAT": FORMAT, "comments": ["Height above the surface is taken as zero."]}
    )
    for name, (kind, unit, meaning) in COLUMNS.items():
        values = [row.get(name) for row in rows]
        filled: np.ndarray = np.array(
            [kind() if value is None else value for value in values], kind
        )
        filled = filled.round(3) if kind is float else filled
        table[name] = MaskedColumn(
            filled, mask=[value is None for value in values], unit=unit, description=meaning
        )
    return table


def check_output(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: a catalogue ends in {', '.join(_WRITERS)}")
    check_replaceable(path, "a catalogue as we write them", _is_catalogue)


def _is_catalogue(path: Path) -> bool:
    """A table to which somebody has added columns is theirs."""
    try:
        with warnings.catch_warnings(action="ignore"):
            names = Table.read(path, format=_WRITERS[path.suffix.lower()]).colnames
    except Exception:  # each of astropy's readers has its own
        return False
    return {"frame", "id", "track", "area_pixels"} <= set(names) <= COLUMNS.keys()


def write_catalogue(table: Table, path: Path) -> None:
    check_output(path)
    form, table = _WRITERS[path.suffix.lower()], table.copy()
    for column in list(table.itercols()):
        if column.dtype.kind == "U" and len(column) and form != "ascii.ecsv":
            texts = list(map(_as_ascii if form == "fits" else _as_cell, column.filled("")))
            table[column.name] = MaskedColumn(
                texts, mask=column.mask, description=column.description
            )
    stream = io.BytesIO() if form == "fits" else io.StringIO(newline="")
    table.write(stream, format=form)
    content = stream.getvalue()
    write_atomically(path, content if isinstance(content, bytes) else content.encode())


def _as_ascii(text: str) -> str:
    """FITS holds nothing else."""
    return text.encode("unicode_escape").decode()


def _as_cell(text: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
