"""Writing records as one file, in MAGFiLO's form or as plain COCO."""

import json
import uuid
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from napari_edgeattnet.coco.categories import category_list
from napari_edgeattnet.coco.record import Record, entries_of
from napari_edgeattnet.coco.schema import FORMAT, KEY, Json
from napari_edgeattnet.files import replacing


class Entry(NamedTuple):
    """A record as plain JSON values, with all its anatomy worked out."""

    frame: str
    annotator: str
    is_finished: bool
    origin: Json
    image: Json
    annotations: list[Json]

    @classmethod
    def of(cls, record: Record) -> Entry:
        front = record.frame, record.annotator, record.labels.state.is_finished, record.origin
        return cls(*front, *entries_of(record, with_anatomy=True))


def write_records(records: Iterable[Record], path: Path | str, *, plain: bool = False) -> None:
    """`plain` numbers images and annotations from 1, as COCOeval and most trainers need."""
    write_entries(map(Entry.of, records), path, plain=plain)


def write_entries(entries: Iterable[Entry], path: Path | str, *, plain: bool = False) -> None:
    """Annotations are streamed, not held. The file appears only once it is whole."""
    header, ids = _Header(plain), set[str]()
    with replacing(Path(path)) as stream:
        stream.write(b'{"annotations": [')
        for entry in entries:
            header.add(entry)
            for annotation in entry.annotations:
                if plain:
                    annotation["id"] = len(ids) + 1
                # Two people who corrected one import, or two imports, can share ids.
                while str(annotation["id"]) in ids:
                    seed = f"{entry.image['id']}/{annotation['id']}"
                    annotation["id"] = str(uuid.uuid5(uuid.NAMESPACE_URL, seed))
                annotation["image_id"] = entry.image["id"]
                stream.write((b",\n" if ids else b"\n") + json.dumps(annotation).encode())
                ids.add(str(annotation["id"]))
        rest = json.dumps(header.fields(), indent=1).encode()
        stream.write(b"\n],\n" + rest.removeprefix(b"{\n"))


class _Header:
    """All of the file but its annotations."""

    def __init__(self, plain: bool) -> None:
        self._plain = plain
        self._images: dict[str, Json] = {}
        self._origins: list[Json] = []
        self._licences: list[Json] = []
        self._categories: set[int] = set()
        self._annotators: set[str] = set()
        self._is_as_published = True
        self._is_model_made = False

    def add(self, entry: Entry) -> None:
        image = entry.image
        if self._plain:
            image["id"] = len(self._images) + 1
            image[KEY] = image.get(KEY, {}) | {"annotator": entry.annotator}
        elif str(image["id"]) in self._images:
            image["id"] = f"{entry.annotator}-{entry.frame}"
        self._images[str(image["id"])] = image
        if entry.origin not in self._origins:
            self._origins.append(entry.origin)
        self._adopt_licences(entry.origin, image)
        self._categories.update(annotation["category_id"] for annotation in entry.annotations)
        self._annotators.add(entry.annotator)
        self._is_as_published &= not any(KEY in one for one in (image, *entry.annotations))
        self._is_model_made |= not entry.is_finished

    def _adopt_licences(self, origin: Json, image: Json) -> None:
        """Different imports may give one id to different licences."""
        listed, image_licence = origin.get("licenses", []), image.get("license")
        for licence in [listed] if isinstance(listed, dict) else listed:
            same = (old for old in self._licences if old | {"id": 0} == licence | {"id": 0})
            adopted = next(same, None)
            if adopted is None:
                taken = [old.get("id") for old in self._licences]
                free = min(id_ for id_ in range(1, len(taken) + 2) if id_ not in taken)
                adopted = licence | {"id": free} if licence.get("id") in taken else licence
                self._licences.append(adopted)
            if image_licence is not None and image_licence == licence.get("id"):
                image["license"] = adopted.get("id")

    def fields(self) -> Json:
        sources = [origin["info"] for origin in self._origins if "info" in origin]
        front: Json
        if self._is_as_published and len(self._origins) == len(sources) == 1:
            front, notes = {"licenses": []} | self._origins[0], {}
        else:
            front, notes = {"info": self._info(), "licenses": self._licences}, {"sources": sources}
        return front | {
            "categories": category_list(self._categories),
            "images": list(self._images.values()),
            KEY: {"format": FORMAT, "model_made": self._is_model_made} | notes,
        }

    def _info(self) -> Json:
        kind = "Model-made filament proposals" if self._is_model_made else "Filament labels"
        return {
            "description": f"{kind} in H-alpha frames, written by napari-edgeattnet",
            "url": "",
            "version": "1.0",
            "year": date.today().year,
            "contributor": ", ".join(sorted(self._annotators)),
            "date_created": date.today().isoformat(),
        }
