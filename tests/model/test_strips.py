import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from napari_edgeattnet.filaments import Mask, curves
from napari_edgeattnet.model.strip import Strip


@st.composite
def arcs(draw):
    """A line of any length and heading that turns by up to a right angle, and a pixel size."""
    size, length = draw(st.sampled_from([0.5, 1.0, 2.0])), draw(st.integers(1, 300))
    angles = draw(st.floats(0, 6.3)) + np.linspace(0, draw(st.floats(-1, 1)) * length / 200, length)
    return 500 + size * np.cumsum([np.cos(angles), np.sin(angles)], axis=1).T, size


@given(arcs(), st.tuples(st.floats(-15, 15), st.floats(-15, 15)))
def test_points_come_back_from_a_strip(arc, offset):
    line, size = arc
    strip, points = Strip.along(line, size, 32), line + np.multiply(offset, size)
    assert len(strip.centres) % 32 == 0
    assert np.allclose(strip.points_back(strip.points_onto(points)), points, atol=0.5 * size)


@given(arcs())
def test_a_shape_comes_back_from_a_strip_to_its_own_pixels(arc):
    line, size = arc
    shape = Mask.of_stroke(curves.resampled(line, 5) + 6 * size, 16 * size)
    strip = Strip.along(line, size)
    straight = strip.onto(shape.pixels.astype(np.float32), shape.box)
    assert Mask.of(strip.back(straight, outside=0) > 0.5, strip.box).iou(shape) > 0.9
