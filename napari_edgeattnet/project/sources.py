"""From what a person opens (frames, folders, label files, a project) to a project."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.coco.reading import LabelFile, read_label_file
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.frames import find_frames
from napari_edgeattnet.frames.finding import PassedOver, without_repeats
from napari_edgeattnet.project.defaults import default_project
from napari_edgeattnet.project.folder import Project
from napari_edgeattnet.project.identity import add_files, look_into_namesakes
from napari_edgeattnet.project.importing import import_records
from napari_edgeattnet.wording import counted


class Opened(NamedTuple):
    project: Project
    frames: set[str]  # those that were asked for
    report: str


def open_paths(
    paths: Sequence[Path],
    project: Project | None = None,
    known: Iterable[Path] = (),
    north_up: bool = False,
) -> Opened:
    """Add frames and labels to `project`, or else to the one that goes with them.

    A label file's frames are looked for among those opened or `known`, and then beside it.
    """
    projects = [path.parent if path.name == "project.json" else path for path in paths]
    if len(paths) == 1 and (projects[0] / "project.json").is_file():
        project, paths = Project(projects[0]), []
    passed, label_paths = PassedOver(), [path for path in paths if path.suffix.lower() == ".json"]
    files = find_frames((path for path in paths if path not in label_paths), passed)
    imports = {}
    if label_paths:
        listed = (file for own in (project.frames().values() if project else ()) for file in own)
        at_hand = [file for file in (*files, *known, *listed) if file.exists()]
        imports = {path: _with_images(path, at_hand) for path in label_paths}
    named = [file for _, images in imports.values() for file in images]
    project = project or default_project([*files, *named])
    names, report = set[str](), []
    if files:
        names = add_files(project, without_repeats(files, passed))
        report += [str(passed), *_on_namesakes(project, names)]
    for path, (labels, images) in imports.items():
        with blaming(path):
            imported = import_records(project, labels.records, images)
        names |= imported.frames
        report += [str(imported), *labels.remarks]
    if north_up:
        project.listing.state_north_up(names or project.frames())
    return Opened(project, names, " ".join(filter(None, report)))


def _on_namesakes(project: Project, names: set[str]) -> list[str]:
    """Different pictures under one name become frames of their own, which join `names`."""
    remarks = list(filter(None, look_into_namesakes(project, names)))
    new = {other for name in names for other in project.listing.namesakes(name)} - names
    names |= new
    several = sum(len(project.listing.stored.frames[name].files) > 1 for name in names)
    if several > len(remarks[:1]):
        remarks = [f"Frames with several files: {several}. Each opens from its best one."]
    if new:
        remarks.append(f"Found {counted(len(new), 'other picture')} under the same name.")
    return remarks


def _with_images(path: Path, at_hand: list[Path]) -> tuple[LabelFile, list[Path]]:
    """A label file, and the files that its frames may be."""

    def beside() -> Images:
        with suppress(InputError):
            return Images.under([path.parent])
        return Images({})

    nearby, given = cache(beside), Images.of(at_hand)
    labels = read_label_file(path, sizes=lambda n: given.only_size(n) or nearby().only_size(n))
    for images in (lambda: given, nearby):
        if found := {file for one in labels.records for file in images().candidates(one.frame)}:
            return labels, sorted(found)
    raise InputError(f"{path}: its frames are not in or below its folder; open their folder first")
