"""From what a person opens (frames, folders, label files, a project) to a project."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from napari_edgeattnet.coco import read_records
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import files_of, find_frames, frame_name
from napari_edgeattnet.project.exchange import import_records
from napari_edgeattnet.project.folder import Project


class Opened(NamedTuple):
    project: Project
    frames: set[str]  # those that were asked for
    report: str


def open_paths(
    paths: Sequence[Path], project: Project | None = None, known: Iterable[Path] = ()
) -> Opened:
    """Add frames and labels to `project`, or else to the one that goes with them.

    A label file's frames are looked for among those opened or `known`, and then beside it.
    """
    projects = [path.parent if path.name == "project.json" else path for path in paths]
    if len(paths) == 1 and (projects[0] / "project.json").is_file():
        return Opened(Project(projects[0]), set(), "")
    label_files = [path for path in paths if path.suffix.lower() == ".json"]
    files = find_frames(path for path in paths if path not in label_files)
    imports = []
    for path in label_files:
        records = read_records(path)
        wanted = {record.frame for record in records}
        known = [*files, *known, *(project.frames().values() if project else ())]
        images = [file for file in known if frame_name(file) in wanted] or _beside(path, wanted)
        imports.append((records, images))
    everything = [*files, *(file for _, images in imports for file in images)]
    project = project or Project.default_for(everything)
    if files:
        project.add_frames(files)
    report = " ".join(str(import_records(project, *one)) for one in imports)
    names = {frame_name(file) for file in everything}
    return Opened(project, names, report)


def _beside(labels: Path, wanted: set[str]) -> list[Path]:
    with suppress(InputError):
        if found := files_of(wanted, [labels.parent]):
            return list(found.values())
    raise InputError(
        f"{labels}: its frames are not in or below its folder; open their folder first"
    )
