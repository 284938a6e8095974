"""A catalogue with its figures, as the command and the button both make it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from napari_edgeattnet.coco import Record
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import read_frame
from napari_edgeattnet.solar.catalogue import catalogue, check_suffix, write_catalogue
from napari_edgeattnet.solar.hemispheres import hemispheric_rule
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.solar import plots


def publish(
    records: Iterable[Record],
    files: Mapping[str, Path],
    path: Path,
    on_error: Callable[[InputError], None],
    figures: Path | None = None,
    frame: str | None = None,
) -> str:
    """Gives a summary. The figure of one frame shows `frame`, or else the richest."""
    check_suffix(path)
    shown: Record | None = None

    def merit(record: Record) -> tuple[bool, int]:
        return record.frame == frame, len(record.labels.in_scope)

    def noting_the_best(records: Iterable[Record]) -> Iterator[Record]:
        nonlocal shown
        for record in records:
            if record.frame in files:
                shown = max(shown or record, record, key=merit)
            yield record

    table = catalogue(noting_the_best(records), files, on_error)
    write_catalogue(table, path)
    if figures:
        plots.save(plots.latitude_against_time(table), figures, "latitude-time")
        plots.save(plots.hemispheres(table), figures, "hemispheric-rule")
        if shown:
            picture = None
            with suppress(InputError):  # a bad frame has been reported already
                picture = read_frame(files[shown.frame])
            if picture and picture.shape == shown.shape:
                plots.save(plots.frame_figure(picture, shown), figures, "frame")
    flipping = len(set(table["track"][table["track_flips"]]))
    tracks = counted(len(set(table["track"])), "track")
    wrote = f"Wrote {counted(len(table), 'filament')} in {tracks} to {path}"
    return "\n".join(
        [f"{wrote}; chirality flips in {flipping}.", *map(str, hemispheric_rule(table))]
    )
