"""A catalogue with its tracks and figures, as the command and the button both make it."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from astropy.table import Table

from napari_edgeattnet.coco import Record
from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation.agreement import by_frame
from napari_edgeattnet.files import check_replaceable, is_signed
from napari_edgeattnet.solar import columns
from napari_edgeattnet.solar.catalogue import Catalogue
from napari_edgeattnet.solar.endings import Confirmation, Ending
from napari_edgeattnet.solar.field import FAR
from napari_edgeattnet.solar.hemispheres import hemispheric_rule
from napari_edgeattnet.solar.tables import check_output, write_table
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.solar import plots
lazy from napari_edgeattnet.solar.magnetogram_index import MagnetogramIndex

_FIGURES = _LATITUDES, _HEMISPHERES, _FRAME = "latitude-time", "hemispheric-rule", "frame"


class Published(NamedTuple):
    headline: str
    findings: list[str]  # on the hemispheric rule, the field and the tracks' endings
    remarks: list[str]  # why some frames could not be placed on the Sun


def publish(
    records: Iterable[Record],
    images: Images,
    path: Path,
    on_error: Callable[[InputError], None],
    figures: Path | None = None,
    frame: str | None = None,
    *,
    magnetograms: MagnetogramIndex | None = None,
    all_records: bool = False,
    tracks: Path | None = None,
    confirmations: Sequence[Confirmation] = (),
    advance: Callable[[int, int], None] = lambda done, of: None,
) -> Published:
    """The figure of one frame shows `frame`, or else the richest."""
    _check_outputs(path, tracks, figures)
    remarks: dict[str, None] = {}
    catalogue = Catalogue(images, on_error, remarks.setdefault, magnetograms, all_records)
    frames, used = by_frame(records), []
    for done, own in enumerate(frames, 1):
        used += catalogue.add(own)
        advance(done, len(frames))
    table = catalogue.table
    write_table(table, path)
    findings = list(map(str, hemispheric_rule(table)))
    findings += [_on_the_field(table)] if magnetograms else []
    if tracks:
        ended = catalogue.tracks(confirmations)
        write_table(ended, tracks)
        vanished = np.sum(ended["ending"].filled("") == Ending.VANISHED)
        findings.append(f"Wrote {counted(len(ended), 'track')} to {tracks}; {vanished} vanished.")
    if figures:
        _draw(table, [one for one in used if one in images], images, figures, frame)
    flipping = len(set(table["track"][table["track_flips"]]))
    count = counted(len(table), "filament")
    count += f" ({aside} out of scope)" if (aside := np.sum(~table["in_scope"].filled())) else ""
    wrote = f"Wrote {count} in {counted(len(set(table['track'])), 'track')} to {path}"
    return Published(f"{wrote}; chirality flips in {flipping}.", findings, list(remarks))


def _on_the_field(table: Table) -> str:
    ages = abs(table["magnetogram_age"].compressed())
    if not len(ages):
        return "No magnetogram is near enough in time to any of these filaments."
    far = np.sum(table["pil_distance"].compressed() > FAR)
    return (
        f"Magnetograms, up to {ages.max():.1f} days from their frames, serve "
        f"{counted(len(ages), 'filament')}: {table['axial_field'].count()} have an axial field, "
        f"and {far} lie over {FAR:g}° from any inversion line."
    )


def _draw(
    table: Table, records: list[Record], images: Images, folder: Path, frame: str | None
) -> None:
    plots.save(plots.latitude_against_time(table), folder, _LATITUDES)
    plots.save(plots.hemispheres(table), folder, _HEMISPHERES)
    if records:
        shown = max(records, key=lambda one: (one.frame == frame, len(one.labels.in_scope)))
        picture = None
        with suppress(InputError):  # a bad frame has been reported already
            picture = images.read(shown)
        if picture:
            plots.save(plots.frame_figure(picture, shown), folder, _FRAME)


def _check_outputs(path: Path, tracks: Path | None, figures: Path | None) -> None:
    check_output(path, "a catalogue", columns.FILAMENTS, {"frame", "id", "track", "area_pixels"})
    if tracks:
        if tracks.resolve() == path.resolve():
            raise InputError(f"{tracks}: is the catalogue's name too; the tracks need their own")
        check_output(tracks, "a table of tracks", columns.TRACKS, {"track", "first_seen", "ending"})
    if figures:
        if figures.is_file():
            raise InputError(f"{figures}: is a file; figures need a folder")
        for name, form in itertools.product(_FIGURES, plots.FORMS):
            check_replaceable(figures / f"{name}.{form}", "a figure of ours", is_signed)
