"""Reading frames, finding the disk, and the preprocessing stages."""

from napari_edgeattnet.frames.disk import Disk
from napari_edgeattnet.frames.frame import Frame, read_frame
from napari_edgeattnet.frames.names import (
    files_of,
    find_frames,
    frame_name,
    frames_by_name,
    gong_site,
    gong_time,
)
from napari_edgeattnet.frames.stages import Stages

__all__ = [
    "Disk",
    "Frame",
    "Stages",
    "files_of",
    "find_frames",
    "frame_name",
    "frames_by_name",
    "gong_site",
    "gong_time",
    "read_frame",
]
