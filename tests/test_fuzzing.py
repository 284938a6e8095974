"""Damaged input gives a result or an InputError, and never anything else."""

import io
import json
from contextlib import suppress

import pytest
from astropy.io import fits
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from napari_edgeattnet.coco import read_records, write_records
from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.errors import InputError
from napari_edgeattnet.evaluation import paired
from napari_edgeattnet.evaluation.agreement import by_frame
from napari_edgeattnet.frames import Stages, read_frame
from napari_edgeattnet.project import Project, export_project, import_records
from napari_edgeattnet.solar.catalogue import Catalogue

SQUARE = [[10, 10, 40, 10, 40, 20, 10, 20]]
NOTES = {
    "outline_by": "chosen",
    "confidence": 0.5,
    "track": "t",
    "overruled": 1,
    "proposal": SQUARE,
    "barbs": [{"root": [20, 12], "tip": [25, 19], "width": 3, "status": "added"}],
}
ANNOTATION = {
    "id": 1,
    "image_id": "a-sun",
    "category_id": 1,
    "segmentation": SQUARE,
    "area": 300,
    "bbox": [10, 10, 30, 10],
}
DOCUMENT = {
    "info": {"description": "d"},
    "licenses": [{"id": 1, "name": "n"}],
    "categories": [{"id": 1, "name": "Left"}],
    "images": [
        {
            "id": "a-sun",
            "file_name": "sun.png",
            "height": 64,
            "width": 80,
            "license": 1,
            "date_captured": "2020-01-01 00:00:00",
            "edgeattnet": {"state": "done", "rejected": [SQUARE], "out_of_scope": [ANNOTATION]},
        }
    ],
    "annotations": [
        ANNOTATION | {"spine": [10, 15, 40, 15], "edgeattnet": NOTES},
        ANNOTATION | {"id": 2, "segmentation": {"size": [64, 80], "counts": "S:6j100000000000mW4"}},
    ],
}
ODD = [
    None,
    True,
    -1,
    0,
    1,
    2.5,
    1e300,
    10**30,
    "",
    "1",
    "../x",
    "\ud800",
    [],
    [[]],
    [1],
    [1, 2],
    [[1, 2]],
    {},
    {"id": []},
]
GONE = object()


def places(value, way=()):
    children = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value[:3])
        if isinstance(value, list)
        else ()
    )
    return [way] * bool(way) + [
        place for key, child in children for place in places(child, (*way, key))
    ]


def changed(document, way, value):
    parent = document = json.loads(json.dumps(document))
    for key in way[:-1]:
        parent = parent[key]
    if value is GONE:
        del parent[way[-1]]
    else:
        parent[way[-1]] = value
    return document


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def test_every_field_of_a_label_file(scratch):
    path, outcomes = scratch / "in.json", {"read": 0, "refused": 0}
    for way in places(DOCUMENT):
        for value in (*ODD, GONE):
            path.write_text(json.dumps(changed(DOCUMENT, way, value)))
            try:
                records = read_records(path)
                assert all(pair.tally.true >= 0 for pair in paired(records, records))
                write_records(records, scratch / "out.json")
                catalogue = Catalogue(Images({}), lambda _: None)
                rows = [one for own in by_frame(records) for one in catalogue.add(own)]
                assert len(catalogue.table) == sum(len(one.labels.filaments) for one in rows)
            except InputError:
                outcomes["refused"] += 1
            else:
                outcomes["read"] += 1
                assert len(read_records(scratch / "out.json")) == len(records), (way, value)
    assert min(outcomes.values()) > 300


def test_every_field_of_a_projects_files(tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(DOCUMENT))
    project, refused = Project(tmp_path / "p"), 0
    import_records(project, read_records(tmp_path / "in.json"), [tmp_path / "sun.png"])
    for path in project.folder.rglob("*.json"):
        original = json.loads(path.read_text())
        for way in (way for way in places(original) if len(way) < 4):
            for value in (*ODD, GONE):
                path.write_text(json.dumps(changed(original, way, value)))
                try:
                    export_project(project, tmp_path / "out.json")
                except InputError:
                    refused += 1
        path.write_text(json.dumps(original))
    assert refused > 100


@pytest.fixture(scope="module")
def encoded(sun, frame):
    files = {}
    for suffix in ("jpeg", "png", "tiff"):
        Image.fromarray(frame.image[::8, ::8]).save(stream := io.BytesIO(), suffix)
        files[suffix] = stream.getvalue()
    cards = fits.Header(
        {"CTYPE1": "HPLN-TAN", "CDELT1": 1, "CRPIX1": 128, "DATE-OBS": "2020-01-01T00:00"}
    )
    for suffix, kind in (("fits", fits.ImageHDU), ("fits.fz", fits.CompImageHDU)):
        fits.HDUList(
            [fits.PrimaryHDU(), kind(sun.counts[::8, ::8].astype("int16"), cards)]
        ).writeto(stream := io.BytesIO())
        files[suffix] = stream.getvalue()
    return files


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("value", ["\0", "", "'text'", "T", "(1, 2)", "1e999", "0", "1.2.3"])
def test_every_header_card(sun, scratch, value):
    cards = {"CTYPE1": "HPLN-TAN", "TELESCOP": "NSO-GONG", "DATE-OBS": "2020-01-01T00:00"}
    cards |= dict.fromkeys(["CDELT1", "CDELT2", "PC1_1", "CRPIX1", "CRPIX2", "FNDLMBMA"], 1)
    cards |= {"CROTA2": 0, "UNUSED": 0}
    fits.writeto(stream := io.BytesIO(), sun.counts[::8, ::8], fits.Header(cards))
    path, refused = scratch / "card.fits", {}
    for name in cards:
        content = bytearray(stream.getvalue())
        start = content.index(f"{name:<8}= ".encode()) + 10
        content[start : start + 70] = value.ljust(70).encode()
        path.write_bytes(content)
        try:
            read_frame(path)
        except InputError as error:
            refused[name] = str(error)
    assert all("card.fits: its header is damaged" in text for text in refused.values())
    assert "UNUSED" not in refused


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", ["jpeg", "png", "tiff", "fits", "fits.fz"])
@settings(max_examples=150)
@given(
    damage=st.lists(st.tuples(st.integers(0, 5800), st.integers(0, 255)), min_size=1, max_size=4)
)
def test_damaged_frames(encoded, scratch, suffix, damage):
    content = bytearray(encoded[suffix])
    for place, value in damage:
        content[place if suffix.startswith("fits") else place % 200] = value
    (scratch / f"frame.{suffix}").write_bytes(content)
    with suppress(InputError):
        frame = read_frame(scratch / f"frame.{suffix}")
        assert isinstance(Stages(frame).quality.flaw, str | None)
