"""The project's folder on disk, the rules of review, and labels in and out."""

from napari_edgeattnet.project.exporting import export_project
from napari_edgeattnet.project.folder import Project
from napari_edgeattnet.project.identity import add_files, open_frame
from napari_edgeattnet.project.importing import import_records

__all__ = ["Project", "add_files", "export_project", "import_records", "open_frame"]
