"""MAGFiLO and COCO files, in and out."""

from napari_edgeattnet.coco.reading import read_records
from napari_edgeattnet.coco.record import MODEL_ANNOTATOR, Record
from napari_edgeattnet.coco.states import Comment, State
from napari_edgeattnet.coco.writing import write_records

__all__ = ["MODEL_ANNOTATOR", "Comment", "Record", "State", "read_records", "write_records"]
