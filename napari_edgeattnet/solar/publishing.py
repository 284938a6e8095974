"""A catalogue with its figures, as the command and the button both make it."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from napari_edgeattnet.coco import Record
from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import check_replaceable, is_signed
from napari_edgeattnet.solar.catalogue import catalogue, check_output, write_catalogue
from napari_edgeattnet.solar.hemispheres import hemispheric_rule
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.solar import plots

_FIGURES = _LATITUDES, _HEMISPHERES, _FRAME = "latitude-time", "hemispheric-rule", "frame"


class Published(NamedTuple):
    headline: str
    findings: list[str]  # on the hemispheric rule
    remarks: list[str]  # why some frames could not be placed on the Sun


def publish(
    records: Iterable[Record],
    images: Images,
    path: Path,
    on_error: Callable[[InputError], None],
    figures: Path | None = None,
    frame: str | None = None,
) -> Published:
    """The figure of one frame shows `frame`, or else the richest."""
    check_output(path)
    if figures:
        _check_figures(figures)
    remarks: dict[str, None] = {}
    shown: Record | None = None

    def merit(record: Record) -> tuple[bool, int]:
        return record.frame == frame, len(record.labels.in_scope)

    def noting_the_best(records: Iterable[Record]) -> Iterator[Record]:
        nonlocal shown
        for record in records:
            if record in images:
                shown = max(shown or record, record, key=merit)
            yield record

    table = catalogue(noting_the_best(records), images, on_error, remarks.setdefault)
    write_catalogue(table, path)
    if figures:
        plots.save(plots.latitude_against_time(table), figures, _LATITUDES)
        plots.save(plots.hemispheres(table), figures, _HEMISPHERES)
        if shown:
            picture = None
            with suppress(InputError):  # a bad frame has been reported already
                picture = images.read(shown)
            if picture:
                plots.save(plots.frame_figure(picture, shown.placed_on(picture)), figures, _FRAME)
    flipping = len(set(table["track"][table["track_flips"]]))
    tracks = counted(len(set(table["track"])), "track")
    wrote = f"Wrote {counted(len(table), 'filament')} in {tracks} to {path}"
    findings = list(map(str, hemispheric_rule(table)))
    return Published(f"{wrote}; chirality flips in {flipping}.", findings, list(remarks))


def _check_figures(folder: Path) -> None:
    if folder.is_file():
        raise InputError(f"{folder}: is a file; figures need a folder")
    for name, form in itertools.product(_FIGURES, plots.FORMS):
        check_replaceable(folder / f"{name}.{form}", "a figure of ours", is_signed)
