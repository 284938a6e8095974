"""One annotator on one frame: the editor, its history, and what keys and strokes do."""

from napari_edgeattnet.editing.editor import Editor

__all__ = ["Editor"]
