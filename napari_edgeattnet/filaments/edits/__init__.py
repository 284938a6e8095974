"""Every correction, as a pure function. One that cannot be made raises InputError, saying why."""

from napari_edgeattnet.filaments.edits.barbs import add_barb, aim_barb, doubt_barb, remove_barb
from napari_edgeattnet.filaments.edits.edges import carve, redraw
from napari_edgeattnet.filaments.edits.outline import draw, erase, loosen, paint, tighten
from napari_edgeattnet.filaments.edits.pieces import extend, merge, split
from napari_edgeattnet.filaments.edits.spine import drag_spine, draw_spine, reset_spine
from napari_edgeattnet.filaments.edits.verdicts import (
    accept,
    accept_outlines,
    approve,
    delete,
    set_basis,
    set_class,
    set_note,
    set_scope,
    set_type,
)

__all__ = [
    "accept",
    "accept_outlines",
    "add_barb",
    "aim_barb",
    "approve",
    "carve",
    "delete",
    "doubt_barb",
    "drag_spine",
    "draw",
    "draw_spine",
    "erase",
    "extend",
    "loosen",
    "merge",
    "paint",
    "redraw",
    "remove_barb",
    "reset_spine",
    "set_basis",
    "set_class",
    "set_note",
    "set_scope",
    "set_type",
    "split",
    "tighten",
]
