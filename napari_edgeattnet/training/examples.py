"""Which labelled frames a run learns from, and which it holds back. This needs no torch."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from napari_edgeattnet.coco import Record
from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.coco.reading import read_label_file
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames import Stages, gong_time

_MOST_HELD_BACK = 45


class Example(NamedTuple):
    record: Record
    images: Images

    def stages(self) -> Stages:
        return Stages(self.images.read(self.record))


def finished_examples(
    labels: Path, images: Sequence[Path], on_remark: Callable[[str], None] = lambda remark: None
) -> tuple[list[Example], int]:
    """The records that a person finished, each with its file; and how many others there were."""
    files = Images.under(images)
    read = read_label_file(labels, sizes=files.only_size)
    for remark in read.remarks:
        on_remark(f"{labels.name}: {remark}")
    records = read.records
    finished = [record for record in records if record.state.is_finished]
    if not any(record.labels.in_scope for record in finished):
        raise InputError(
            f"{labels}: has no filaments in frames that a person finished; "
            "model-made proposals are not trained on"
        )
    missing = sorted({record.image["file_name"] for record in finished if record not in files})
    if missing:
        more = f" (nor are {len(missing) - 1} more)" if missing[1:] else ""
        raise InputError(f"{missing[0]}: is labelled, but is not in {images[0]}{more}")
    examples = [Example(record, files) for record in finished]
    return examples, len(records) - len(finished)


def frame_names(examples: Sequence[Example]) -> tuple[str, ...]:
    return tuple(sorted({example.record.frame for example in examples}))


def split_by_date(
    examples: Sequence[Example], share: float, seen: Collection[str], seed: int
) -> tuple[list[Example], list[Example]]:
    """Training and held-back examples. No date that the starting model has `seen` is held back.

    Neighbouring days show the same filaments, so runs of days stay together where they can.
    """
    wanted = min(_MOST_HELD_BACK, int(np.ceil(share * len(frame_names(examples)))))
    held: set[str] = set()
    for apart in (3, 0):
        groups = [group for group in _runs_of_days(examples, seen, apart) if group.isdisjoint(seen)]
        for index in np.random.default_rng(seed).permutation(len(groups)):
            more = held | groups[index]
            rest = (one for one in examples if one.record.frame not in more)
            if (
                len(held) < wanted
                and len(more) <= 1.5 * wanted
                and any(one.record.labels.in_scope for one in rest)
            ):
                held = more
        if 2 * len(held) >= wanted:
            break
    return (
        [example for example in examples if example.record.frame not in held],
        [example for example in examples if example.record.frame in held],
    )


def _runs_of_days(examples: Sequence[Example], seen: Collection[str], apart: int) -> list[set[str]]:
    """Frames in groups that lie more than `apart` days from each other."""
    times = {name: gong_time(name) for name in seen}
    times |= {example.record.frame: example.record.time for example in examples}
    groups = [{name} for name, time in sorted(times.items()) if time is None]
    last = None
    for day, name in sorted((time.toordinal(), name) for name, time in times.items() if time):
        if last is None or day - last > apart:
            groups.append(set())
        groups[-1].add(name)
        last = day
    return groups
