"""Positions and sizes on the Sun, tracks, and the catalogue. sunpy is imported on first use."""

from napari_edgeattnet.solar.measures import Measures, measure
from napari_edgeattnet.solar.tracks import TrackPoint, flips, link, track_points
from napari_edgeattnet.solar.viewpoint import Viewpoint

__all__ = ["Measures", "TrackPoint", "Viewpoint", "flips", "link", "measure", "track_points"]
