from dataclasses import replace

import numpy as np
import pytest
from pycocotools import mask as coco_mask

from napari_edgeattnet import InputError
from napari_edgeattnet.coco import read_records, write_records
from napari_edgeattnet.coco.rescaling import rescaled
from napari_edgeattnet.filaments import Barb, BarbStatus, Mask, Outline


@pytest.fixture
def record(labels_file):
    return read_records(labels_file)[0]


def test_every_coordinate_follows_the_size(record, tmp_path):
    first, second, *_ = record.labels.filaments
    barb = Barb((10, 20), (30, 50), 4, status=BarbStatus.ADDED)
    marked = replace(first, marked_barbs=(barb,), proposal=second.outline)
    labels = replace(record.labels, filaments=(marked,), rejected=(second.outline,))
    write_records([rescaled(replace(record, labels=labels), (4096, 4096))], tmp_path / "out.json")
    (large,) = read_records(tmp_path / "out.json")
    (filament,) = large.labels.filaments
    assert large.shape == (4096, 4096)
    assert filament.mask == Mask.of(first.to_mask().repeat(2, 0).repeat(2, 1))
    assert filament.outline.geometry["area"] == 4 * first.mask.area
    assert filament.outline.geometry["bbox"] == [2 * one for one in first.outline.geometry["bbox"]]
    assert np.allclose(filament.spine, 2 * first.spine, atol=0.01)
    assert filament.marked_barbs == (Barb((20, 40), (60, 100), 8, status=BarbStatus.ADDED),)
    assert filament.proposal.mask == large.labels.rejected[0].mask
    assert filament.proposal.mask.area == 4 * second.mask.area
    assert (filament.chirality, filament.outline_by) == (first.chirality, first.outline_by)


def test_holes_and_pieces_stay_apart_at_an_odd_factor(record):
    pixels = np.zeros((640, 640), np.uint8, order="F")
    pixels[100:150, 100:150] = pixels[300:310, 400:440] = 1
    pixels[120:130, 120:130] = 0
    outline = Outline({"segmentation": coco_mask.encode(pixels)}, (640, 640))
    labels = replace(record.labels, filaments=(), rejected=(outline,))
    small = replace(record, image=record.image | {"height": 640, "width": 640}, labels=labels)
    mask = rescaled(small, (2048, 2048)).labels.rejected[0].mask
    assert [piece.area for piece in mask.pieces()] == [160**2 - 32**2, 32 * 128]


def test_real_outlines_come_back_from_a_smaller_copy(data):
    for record in read_records(data / "magfilo_excerpt.json"):
        back = rescaled(rescaled(record, (640, 640)), record.shape)
        for old, new in zip(record.labels.filaments, back.labels.filaments, strict=True):
            assert old.mask.iou(new.mask) > 0.98


def test_other_proportions_are_refused_but_rounding_is_not(record):
    with pytest.raises(InputError, match="is 2048 × 2000 px, but was labelled at 2048 × 2048"):
        rescaled(record, (2000, 2048))
    wide = replace(record, image=record.image | {"height": 2133, "width": 3200})
    assert rescaled(wide, (4000, 6000)).shape == (4000, 6000)
