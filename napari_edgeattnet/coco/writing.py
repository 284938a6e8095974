"""Writing records as one file, in MAGFiLO's form or as plain COCO."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from napari_edgeattnet.coco.categories import category_list
from napari_edgeattnet.coco.ids import AnnotationIds, joins_a_track
from napari_edgeattnet.coco.record import RESOLUTION, Record, entries_of
from napari_edgeattnet.coco.schema import FORMAT, KEY, Json
from napari_edgeattnet.files import replacing

_START = b'{"annotations": ['


class Entry(NamedTuple):
    """A record as plain JSON values, with all its anatomy worked out."""

    frame: str
    annotator: str
    is_model_made: bool
    origin: Json
    image: Json
    annotations: list[Json]

    @classmethod
    def of(cls, record: Record) -> Entry:
        front = record.frame, record.author, not record.state.is_exported, record.origin
        return cls(*front, *entries_of(record, with_anatomy=True))


def write_records(
    records: Iterable[Record], path: Path | str, *, plain: bool = False, source: str | None = None
) -> None:
    """`plain` numbers images and annotations from 1, as COCOeval and most trainers need.

    `source` says what the file is written from, so that only that replaces it later.
    """
    write_entries(map(Entry.of, records), path, plain=plain, source=source)


def write_entries(
    entries: Iterable[Entry], path: Path | str, *, plain: bool = False, source: str | None = None
) -> int:
    """Annotations are streamed, and the file appears once it is whole. Gives the images' count."""
    header = _Header(plain, source)
    with replacing(Path(path)) as stream:
        stream.write(_START)
        for count, annotation in enumerate(_annotations(entries, header, plain)):
            stream.write((b",\n" if count else b"\n") + json.dumps(annotation).encode())
        rest = json.dumps(header.fields(), indent=1).encode()
        stream.write(b"\n],\n" + rest.removeprefix(b"{\n"))
    return len(header.images)


def _annotations(entries: Iterable[Entry], header: _Header, plain: bool) -> Iterator[Json]:
    """Entries that join tracks come last, once the ids that they point at are settled."""
    ids, waiting = AnnotationIds(plain), []
    for entry in entries:
        header.add(entry)
        every = [*entry.annotations, *entry.image.get(KEY, {}).get("out_of_scope", ())]
        for annotation in every:
            annotation["image_id"] = entry.image["id"]
            ids.assign(annotation, entry.frame, entry.annotator)
        if any(map(joins_a_track, every)):
            waiting.append((entry, every))
        else:
            yield from entry.annotations
    for entry, every in waiting:
        for annotation in filter(joins_a_track, every):
            ids.follow_track(annotation, entry.annotator)
        yield from entry.annotations


def source_of(path: Path) -> str | None:
    """What one of our files was written from: "" if it does not say. None for any other file."""
    with suppress(OSError, ValueError, LookupError, AttributeError), path.open("rb") as stream:
        if stream.read(len(_START)) == _START:
            for line in stream:  # only the part after the annotations is parsed
                if line == b"],\n":
                    return str(json.loads(b"{" + stream.read())[KEY].get("source", ""))
    return None


class _Header:
    """All of the file but its annotations."""

    def __init__(self, plain: bool, source: str | None) -> None:
        self._plain, self._source = plain, source
        self.images: dict[str, Json] = {}
        self._origins: list[Json] = []
        self._licences: list[Json] = []
        self._categories: set[int] = set()
        self._annotators: set[str] = set()
        self._is_as_published = True
        self._is_model_made = False

    def add(self, entry: Entry) -> None:
        image = entry.image
        if self._plain:
            image["id"] = len(self.images) + 1
            image[KEY] = {"annotator": entry.annotator} | image.get(KEY, {})
        elif str(image["id"]) in self.images:
            image["id"] = f"{entry.annotator}-{entry.frame}"
            while image["id"] in self.images:
                image["id"] = f"{len(self.images)}-{image['id']}"
                image[KEY] = {"annotator": entry.annotator} | image.get(KEY, {})
        self.images[str(image["id"])] = image
        if entry.origin not in self._origins:
            self._origins.append(entry.origin)
        self._adopt_licences(entry.origin, image)
        self._categories.update(annotation["category_id"] for annotation in entry.annotations)
        self._annotators.add(entry.annotator.removesuffix(RESOLUTION))
        self._is_as_published &= not any(KEY in one for one in (image, *entry.annotations))
        self._is_model_made |= entry.is_model_made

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
        notes: Json
        if self._is_as_published and len(self._origins) == len(sources) == 1:
            front, notes = {"licenses": []} | self._origins[0], {}
        else:
            front, notes = {"info": self._info(), "licenses": self._licences}, {"sources": sources}
        notes |= {"source": self._source} if self._source else {}
        return front | {
            "categories": category_list(self._categories),
            "images": list(self.images.values()),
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
