"""Labels from a file or a project, and their catalogue, for Python and for the command."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

lazy from astropy.table import QTable

from napari_edgeattnet.coco import Record
from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.coco.reading import read_label_file
from napari_edgeattnet.evaluation.agreement import by_frame
from napari_edgeattnet.project.confirmations import confirmations
from napari_edgeattnet.project.exporting import FinishedWork
from napari_edgeattnet.project.folder import Project
from napari_edgeattnet.solar.endings import Confirmation
lazy from napari_edgeattnet.solar.catalogue import Catalogue
lazy from napari_edgeattnet.solar.magnetogram_index import MagnetogramIndex, Source
lazy from napari_edgeattnet.solar.tables import with_quantities

type Paths = Path | str | Iterable[Path | str]


class Labelled(NamedTuple):
    """Records with their pictures."""

    records: list[Record]
    images: Images
    remarks: list[str]  # what reading left out or assumed
    confirmations: list[Confirmation]

    @classmethod
    def of(
        cls, labels: Path | str | Record | Iterable[Record], images: Paths | None, north_up: bool
    ) -> Labelled:
        """Without `images`, pictures are looked for where the labels came from."""
        folders = [images] if isinstance(images, str | os.PathLike) else images or ()
        given = Images.under(map(Path, folders), north_up) if images else None
        if isinstance(labels, str | os.PathLike):
            records, remarks, said = _read(Path(labels), given)
        else:
            records, remarks, said = [labels] if isinstance(labels, Record) else [*labels], [], []
        return cls(records, given or Images.of_records(records, north_up), remarks, said)


def _read(path: Path, images: Images | None) -> tuple[list[Record], list[str], list[Confirmation]]:
    if not (path.is_dir() or path.name == "project.json"):
        read = read_label_file(path, sizes=images.only_size if images else None)
        beside = (path.absolute().parent,)
        return [replace(one, found_in=beside) for one in read.records], read.remarks, []
    project = Project.existing(path if path.is_dir() else path.parent)
    records = [
        replace(one, found_in=tuple(project.listing.files(one.frame)))
        for one in FinishedWork(project).records()
    ]
    left = len(project.frames().keys() - {one.frame for one in records})
    remarks = [f"Frames that are not marked done, and so are left out: {left}."] if left else []
    return records, remarks, confirmations(project)


def read_labels(source: Path | str) -> list[Record]:
    """The records of a label file, or the finished ones of a project.

    Parameters
    ----------
    source : path
        A MAGFiLO or COCO file, or a project's folder.

    Returns
    -------
    list of Record
        One for each annotator of each frame, with `frame`, `time`, `annotator`, `state` and
        `labels.in_scope`; `labels.filaments` also has those that are out of scope.

    Raises
    ------
    InputError
        Naming the file and the broken entry, or if a project has no finished frame.

    Examples
    --------
    >>> spines = [one.spine for one in read_labels("labels.json")[0].labels.in_scope]
    """
    return _read(Path(source), None)[0]


def catalog(
    labels: Path | str | Iterable[Record],
    images: Paths | None = None,
    magnetograms: Source | Iterable[Source] | None = None,
    *,
    north_up: bool = False,
    all_records: bool = False,
) -> QTable:
    """A row for each filament, as `edgeattnet catalog` writes it.

    Parameters
    ----------
    labels : path, or records
        A label file or a project, or what `segment` or `read_labels` gave.
    images : path or several, optional
        The frames, or their folders. By default those that were segmented, the project's own,
        or those in and below the label file's folder.
    magnetograms : path, Map or Magnetogram, or several, optional
        Files or folders. Each frame gets the nearest in time that serves it.
    north_up : bool, optional
        States that north is up and east is left, where the files do not say.
    all_records : bool, optional
        Rows for every annotator. By default a frame has one set: the approved, else the consensus.

    Returns
    -------
    astropy.table.QTable
        What is not known is masked. `meta` has the version, the models, the cuts and the frames.
        A frame that is missing or has no place on the Sun gets pixel measures, and a warning.

    Raises
    ------
    InputError
        If the labels cannot be read, or an image is another picture than the labelled one.

    Examples
    --------
    >>> catalog(segment("frames"), magnetograms="maps")["latitude", "chirality", "axial_field"]
    """
    found = Labelled.of(labels, images, north_up)
    return with_quantities(_catalogue(found, magnetograms, all_records).table)


def tracks(
    labels: Path | str | Iterable[Record], images: Paths | None = None, *, north_up: bool = False
) -> QTable:
    """A row for each track with how it ended, as `edgeattnet catalog --tracks` writes it.

    Parameters
    ----------
    labels, images, north_up
        As for `catalog`.

    Returns
    -------
    astropy.table.QTable

    Examples
    --------
    >>> table = tracks(segment("frames"))
    >>> table[table["ending"] == "vanished"]
    """
    found = Labelled.of(labels, images, north_up)
    return with_quantities(_catalogue(found, None, all_records=False).tracks(found.confirmations))


def _catalogue(found: Labelled, magnetograms: Source | None, all_records: bool) -> Catalogue:
    def warn(message: object) -> None:
        warnings.warn(str(message), skip_file_prefixes=(str(Path(__file__).parents[1]),))

    index = None if magnetograms is None else MagnetogramIndex(magnetograms, warn)
    catalogue = Catalogue(found.images, warn, warn, index, all_records)
    for remark in found.remarks:
        warn(remark)
    for records in by_frame(found.records):
        catalogue.add(records)
    return catalogue
