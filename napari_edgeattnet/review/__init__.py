"""Many frames and several people: the session, the queue, comparing and the gallery."""

from napari_edgeattnet.review.session import Session

__all__ = ["Session"]
