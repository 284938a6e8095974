"""Annotation ids that are unique in a file, with track joins that follow them."""

import uuid

from napari_edgeattnet.coco.schema import KEY, Id, Json


def joins_a_track(annotation: Json) -> bool:
    return "/" in annotation.get(KEY, {}).get("track", "")


class AnnotationIds:
    def __init__(self, numbered: bool) -> None:
        """`numbered` ids count from 1. Otherwise each annotation keeps its own if it can."""
        self._numbered = numbered
        self._used: set[str] = set()
        self._changed: dict[tuple[str | None, str], Id] = {}  # by annotator and <frame>/<old id>

    def assign(self, annotation: Json, frame: str, annotator: str) -> None:
        old = annotation["id"]
        new = len(self._used) + 1 if self._numbered else old
        # Two people who corrected one import, or two imports, can share ids.
        while str(new) in self._used:
            new = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{annotation['image_id']}/{new}"))
        self._used.add(str(new))
        if self._numbered or new != old:
            self._changed[None if self._numbered else annotator, f"{frame}/{old}"] = new
        annotation["id"] = new

    def follow_track(self, annotation: Json, annotator: str) -> None:
        """Point a join at the new id of the filament that it names."""
        track = annotation[KEY]["track"]
        new = self._changed.get((None if self._numbered else annotator, track))
        if new is not None:
            annotation[KEY]["track"] = f"{track.partition('/')[0]}/{new}"
        elif self._numbered:  # that filament is not in the file, so its key only names the track
            annotation[KEY]["track"] = track.replace("/", "-")
