"""Finding and reading frames, the disk, and the preprocessing stages."""

from napari_edgeattnet.frames.disk import Disk
from napari_edgeattnet.frames.finding import find_frames
from napari_edgeattnet.frames.frame import Frame, read_frame
from napari_edgeattnet.frames.names import frame_name, gong_site, gong_time
from napari_edgeattnet.frames.stages import Stages

__all__ = [
    "Disk",
    "Frame",
    "Stages",
    "find_frames",
    "frame_name",
    "gong_site",
    "gong_time",
    "read_frame",
]
