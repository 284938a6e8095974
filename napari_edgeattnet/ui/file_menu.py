"""The dock's Open and Export dialogs. Cancelling any of them changes nothing."""

from collections.abc import Callable
from pathlib import Path

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from napari_edgeattnet.frames.names import SUFFIXES
from napari_edgeattnet.review import Project, export_project
from napari_edgeattnet.review.opening import open_paths
from napari_edgeattnet.synthetic import sample_folder
from napari_edgeattnet.ui.workspace import Workspace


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
            workspace.show(open_paths([Project.existing(chosen).folder]))

    choices: dict[str, Callable[[], None]] = {
        "Folder of frames…": folder,
        "Frames or MAGFiLO labels…": files,
        "Project…": project,
        "Synthetic sample": lambda: workspace.show(open_paths([sample_folder()])),
    }
    made = QPushButton("Open")
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    menu = QMenu(made)
    for text, choice in choices.items():
        menu.addAction(text).triggered.connect(
            lambda _=False, choice=choice: workspace.attempt(choice)
        )
    made.setMenu(menu)
    return made


def export(workspace: Workspace, parent: QWidget) -> None:
    project = workspace.open_session.project
    suggestion = str(Path.home() / "filaments.json")
    chosen, _ = QFileDialog.getSaveFileName(
        parent, "Export done frames", suggestion, "MAGFiLO COCO (*.json)"
    )
    if chosen:
        workspace.in_background("Exporting…", lambda: export_project(project, Path(chosen)))
