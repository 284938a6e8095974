"""The project on disk, the editor and its history: a whole day's annotation, with no window."""

from napari_edgeattnet.review.editor import Editor
from napari_edgeattnet.review.exchange import export_project, import_records
from napari_edgeattnet.review.project import Project
from napari_edgeattnet.review.session import Session

__all__ = ["Editor", "Project", "Session", "export_project", "import_records"]
