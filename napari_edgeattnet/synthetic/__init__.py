"""A generated Sun with known filaments: the sample, the test fixture and the docs' pictures."""

from napari_edgeattnet.synthetic.filament import KnownFilament, generate_filament
from napari_edgeattnet.synthetic.sample import sample_folder
from napari_edgeattnet.synthetic.sun import Sun, generate_sun

__all__ = ["KnownFilament", "Sun", "generate_filament", "generate_sun", "sample_folder"]
