"""Label solar filaments in H-alpha frames with EdgeAttNet.

The names below load on first use, so importing the package needs neither torch nor Qt.
"""

lazy from napari_edgeattnet.errors import InputError
lazy from napari_edgeattnet.filaments import Barb, Chirality, Filament, describe
lazy from napari_edgeattnet.filaments.corrections import carve, redraw
lazy from napari_edgeattnet.frames import Frame, read_frame
lazy from napari_edgeattnet.model.batch import segment
lazy from napari_edgeattnet.model.inference import propose
lazy from napari_edgeattnet.model.suggest import suggest_barbs
lazy from napari_edgeattnet.model.trace import trace
lazy from napari_edgeattnet.project.cataloguing import catalog, read_labels, tracks
lazy from napari_edgeattnet.solar.magnetogram import read_magnetogram

__all__ = [
    "Barb",
    "Chirality",
    "Filament",
    "Frame",
    "InputError",
    "carve",
    "catalog",
    "describe",
    "propose",
    "read_frame",
    "read_labels",
    "read_magnetogram",
    "redraw",
    "segment",
    "suggest_barbs",
    "trace",
    "tracks",
]
