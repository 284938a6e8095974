"""Positions and sizes on the Sun, tracks, and the catalogue. sunpy is imported on first use."""

from napari_edgeattnet.solar.measures import Measures, measure
from napari_edgeattnet.solar.tracks import Sighting, flips, link, sightings
from napari_edgeattnet.solar.viewpoint import Viewpoint

__all__ = ["Measures", "Sighting", "Viewpoint", "flips", "link", "measure", "sightings"]
