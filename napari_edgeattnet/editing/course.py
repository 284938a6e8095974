"""How a stroke runs against a filament, from which the Shape tool tells what is meant."""

import numpy as np

from napari_edgeattnet.filaments import Filament, curves

# In GONG pixels.
_EDGE_SLACK = 8  # between the outline and an end of a stroke that redraws it
_LONGEST_BARB = 90
_LONGEST_APPROACH = 30  # outside the filament, of a stroke that carves it
_RUN_UP = 12  # along the spine, of a stroke that extends it


class Course:
    def __init__(self, filament: Filament, stroke: np.ndarray) -> None:
        """`stroke` has a point at every pixel."""
        self.filament, self.stroke, self._scale = filament, stroke, filament.outline.scale
        mask, self._spine = filament.mask, curves.resampled(filament.spine)
        self._depths = curves.nearest(mask.rim, stroke)[0] * np.where(mask.contains(stroke), 1, -1)
        self._offsets, self._places = curves.offsets(self._spine, stroke)
        self._half_width = curves.nearest(mask.rim, self._spine[self._places])[0].mean() + 0.5

    @property
    def follows_edge(self) -> bool:
        """Whether it starts and ends at the outline, and keeps to a side or goes round an end."""
        ends, heights = self._depths[[0, -1]], np.abs(self._offsets)
        if np.abs(ends).max() > _EDGE_SLACK * self._scale or len(self.stroke) < 8:
            return False
        chord = curves.length(self.stroke[[0, -1]])
        is_aside = abs(self._offsets.mean()) > 0.5 * self._half_width
        if chord < 0.85 * len(self.stroke):
            is_off_spine = heights.mean() > 0.75 * self._half_width
            return bool(is_aside or is_off_spine or chord < 0.6 * len(self.stroke))
        crossed, climbed = np.ptp(ends), np.ptp(heights[[0, -1]])
        is_steep = crossed > 0.22 * chord or (crossed > 1.5 and climbed > 0.5 * chord)
        return bool(is_aside and not is_steep)

    @property
    def heads_inwards(self) -> bool:
        (start, end), (far, near) = self._depths[[0, -1]], np.abs(self._offsets[[0, -1]])
        return bool(end - start + 0.5 * (far - near) > 0)

    @property
    def passes_through_side(self) -> bool:
        """Whether it is short and crosses the outline, but not where the body would go on."""
        outwards = slice(None, None, -1 if self.heads_inwards else 1)
        stroke, depths = self.stroke[outwards], self._depths[outwards]
        heights, places = np.abs(self._offsets[outwards]), self._places[outwards]
        farthest = _LONGEST_APPROACH if self.heads_inwards else np.inf
        if len(stroke) > _LONGEST_BARB * self._scale or -depths[-1] > farthest * self._scale:
            return False
        if 0 < places[-1] < len(self._spine) - 1:
            return bool(heights[-1] > heights[0] + 1 or depths[-1] < depths[0] - 2)
        spine = self._spine if places[-1] else self._spine[::-1]
        ahead = curves.unit(stroke[-1] - stroke[0]) @ curves.unit(spine[-1] - spine[-12:][0])
        is_ahead = ahead > (0.95 if len(stroke) < 35 * self._scale else 0.8)
        has_run_up = np.sum(heights < 0.6 * self._half_width + 1) > _RUN_UP * self._scale
        passes_end = curves.nearest(stroke, spine[-1])[0] < 3 * self._scale + len(stroke) / 15
        return not (passes_end and (is_ahead or has_run_up))

    @property
    def follows_most_of_spine(self) -> bool:
        near = 6 + self.filament.mask.area / len(self._spine) / 2
        is_long = np.ptp(self._places) > len(self._spine) / 2
        return bool(is_long and np.mean(curves.nearest(self.stroke, self._spine)[0] < near) > 0.6)

    @property
    def keeps_to_spine(self) -> bool:
        """Whether it runs along the middle from end to end, as no barb does."""
        is_long = np.ptp(self._places) > 0.75 * len(self._spine)
        return bool(is_long and np.median(np.abs(self._offsets)) < self._half_width)
