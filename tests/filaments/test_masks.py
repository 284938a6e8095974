import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco_mask

from napari_edgeattnet.filaments import Box, Filament, Mask, Outline

SHAPE = (14, 17)
pixels = arrays(bool, SHAPE, elements=st.booleans(), fill=st.nothing()) | arrays(bool, SHAPE)


@given(pixels, pixels)
def test_masks_behave_as_full_arrays(a, b):
    first, second, whole = Mask.of(a), Mask.of(b), Box.of_frame(SHAPE)
    assert np.array_equal((first | second).within(whole), a | b)
    assert np.array_equal((first & second).within(whole), a & b)
    assert np.array_equal((first - second).within(whole), a & ~b)
    assert first.shared_area(second) == (a & b).sum()
    assert Mask.union(first.pieces()) == first


@given(pixels.filter(np.any))
def test_any_mask_is_one_polygon_that_pycocotools_reads_exactly(a):
    geometry = Outline(Mask.of(a), SHAPE).geometry
    [run_lengths] = coco_mask.frPyObjects(geometry["segmentation"], *SHAPE)
    assert np.array_equal(coco_mask.decode(run_lengths), a)
    assert geometry["area"] == coco_mask.area(run_lengths)
    assert geometry["bbox"] == coco_mask.toBbox(run_lengths).tolist()
    assert Outline(geometry, SHAPE).mask == Mask.of(a)


@given(pixels.filter(np.any))
def test_any_mask_has_an_anatomy(a):
    filament = Filament(Outline(Mask.of(a), SHAPE))
    assert len(filament.spine) >= 2
    assert ((filament.spine > -1) & (filament.spine < np.add(SHAPE[::-1], 1))).all()
    assert -1 <= filament.handedness <= 1


@given(arrays(float, (4, 2), elements=st.floats(-50, 50)), st.floats(1, 12))
def test_a_stroke_is_one_piece_that_covers_its_points(points, width):
    mask = Mask.of_stroke(points, width)
    assert len(mask.pieces()) == 1
    assert mask.contains(points).all()
