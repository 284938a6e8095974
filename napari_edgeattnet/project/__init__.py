"""The project's folder on disk, the rules of review, and labels in and out."""

from napari_edgeattnet.project.exchange import export_project, import_records
from napari_edgeattnet.project.folder import Project

__all__ = ["Project", "export_project", "import_records"]
