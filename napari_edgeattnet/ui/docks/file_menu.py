"""The dock's Open and Export menus. Cancelling any of their dialogs changes nothing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.names import SUFFIXES
from napari_edgeattnet.project import Project, export_project
from napari_edgeattnet.project.exporting import FinishedWork
from napari_edgeattnet.project.sources import Opened, open_paths
from napari_edgeattnet.synthetic import sample_folder
from napari_edgeattnet.ui.window import show_dock
from napari_edgeattnet.ui.workspace import Workspace
lazy from napari_edgeattnet.solar.publishing import publish


def open_button(workspace: Workspace, parent: QWidget) -> QPushButton:
    def folder() -> None:
        if chosen := QFileDialog.getExistingDirectory(parent, "Open a folder of frames"):
            workspace.open([Path(chosen)])

    def files() -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, ".json"))
        kinds = f"Frames and labels ({patterns})"
        if chosen := QFileDialog.getOpenFileNames(parent, "Open frames or labels", "", kinds)[0]:
            workspace.open(list(map(Path, chosen)))

    def project() -> None:
        if chosen := QFileDialog.getExistingDirectory(parent, "Open a project"):
            workspace.show(Opened(Project.existing(chosen), set(), ""))

    def new_project() -> None:
        chosen = QFileDialog.getExistingDirectory(parent, "A folder for the new project")
        if frames := chosen and QFileDialog.getExistingDirectory(parent, "Its folder of frames"):
            workspace.show(open_paths([Path(frames)], Project(chosen)))

    def rename() -> None:
        now = workspace.session.annotator if workspace.session else workspace.annotator
        if name := workspace.ask("Work as", "The annotator's name:", now or ""):
            workspace.work_as(name)

    def fetch() -> None:
        show_dock(workspace.viewer, "Fetch")

    choices = {
        "Folder of frames…": folder,
        "Frames or labels…": files,
        "Project…": project,
        "New shared project…": new_project,
        "Work as another annotator…": rename,
        "From the GONG archive…": fetch,
        "Synthetic sample": lambda: workspace.show(open_paths([sample_folder()])),
    }
    made = _menu_button("Open", choices, workspace)
    _add_north_up(made.menu(), workspace)
    return made


def _add_north_up(menu: QMenu, workspace: Workspace) -> None:
    def state(is_up: bool) -> str:
        workspace.open_session.set_north_up(is_up)
        if is_up:
            return (
                "North is up and east is left in the listed frames, where their files do not say."
            )
        return "Only their files now say how the listed frames are turned."

    def show() -> None:
        session = workspace.session
        action.setEnabled(session is not None)
        action.setChecked(bool(session and session.project.listing.is_north_up(session.name)))

    menu.addSeparator()
    action = menu.addAction("North is up in these frames")
    action.setCheckable(True)
    action.triggered.connect(lambda is_up: workspace.attempt(lambda: state(is_up)))
    menu.aboutToShow.connect(show)


def export_button(workspace: Workspace, parent: QWidget) -> QPushButton:
    def ask(name: str, kinds: str) -> Path | None:
        chosen, _ = QFileDialog.getSaveFileName(parent, "Export", str(Path.home() / name), kinds)
        return Path(chosen) if chosen else None

    def export(form: str, name: str, kinds: str) -> None:
        work = partial(
            export_project,
            workspace.open_session.project,
            form=form,
            only_approved=approved.isChecked(),
        )
        if path := ask(name, kinds):
            workspace.in_background("Exporting…", lambda: work(path))

    def catalogue() -> None:
        work = partial(_catalogue, workspace.open_session.project, approved.isChecked())
        if path := ask("filaments.csv", "Catalogue (*.csv *.ecsv *.fits)"):
            workspace.in_background("Measuring…", lambda: work(path))

    choices = {
        "MAGFiLO COCO…": lambda: export("magfilo", "filaments.json", "MAGFiLO COCO (*.json)"),
        "Plain COCO, with integer ids…": lambda: export(
            "coco", "filaments-coco.json", "COCO (*.json)"
        ),
        "PNG masks…": lambda: export("png", "filament-masks", "A new folder (*)"),
        "Catalogue and figures…": catalogue,
    }
    made = _menu_button("Export", choices, workspace)
    made.menu().addSeparator()
    approved = made.menu().addAction("Only approved labels")
    approved.setCheckable(True)
    return made


def _catalogue(project: Project, only_approved: bool, path: Path) -> str:
    records = FinishedWork(project, only_approved).records()
    errors: list[InputError] = []
    published = publish(
        records,
        Images(project.frames()),
        path,
        errors.append,
        path.with_name(f"{path.stem}-figures"),
    )
    if remarks := [*map(str, errors), *published.remarks]:
        raise InputError(f"{published.headline} {remarks[0]}, so it has pixel measures only.")
    return f"{published.headline} Its figures lie beside it."


def _menu_button(
    title: str, choices: dict[str, Callable[[], None]], workspace: Workspace
) -> QPushButton:
    made = QPushButton(title)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    menu = QMenu(made)
    for text, choice in choices.items():
        menu.addAction(text).triggered.connect(
            lambda _=False, choice=choice: workspace.attempt(choice)
        )
    made.setMenu(menu)
    return made
