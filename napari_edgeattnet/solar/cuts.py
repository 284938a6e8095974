"""Every limit by which a catalogue was made, for its metadata. docs/science.md explains them."""

from datetime import timedelta
from typing import Any

import numpy as np

from napari_edgeattnet.filaments import evidence
from napari_edgeattnet.frames import quality
from napari_edgeattnet.solar import endings, field, magnetogram, tracks, viewpoint

_DAY = timedelta(days=1)


def cuts() -> dict[str, dict[str, Any]]:
    return {
        "chirality": {"farthest_deg": round(float(np.degrees(evidence.FARTHEST_ANGLE)))},
        "flaw": dict(quality.LIMITS),
        "track": {
            "longest_gap_days": tracks.LONGEST_GAP / _DAY,
            "frames_missed": tracks.LOOK_BACK - 1,
            "reach_deg": tracks.REACH,
            "drift_deg_a_day": tracks.DRIFT,
            "share_of_spine": tracks.SHARE,
            "remnant_share": tracks.REMNANT,
        },
        "ending": {
            "limb_deg": endings.LIMB,
            "quiet_darkness": endings.QUIET,
            "empty_darkness": endings.EMPTY,
            "plain_darkness": endings.PLAIN,
            "faded_share": endings.FADED,
            "remaining_share": endings.REMAINS,
            "blur_px": endings.SEEING,
        },
        "field": {
            "oldest_carrington_map_days": viewpoint.ROTATION / _DAY,
            "oldest_disk_days": magnetogram.OLDEST_DISK / _DAY,
            "least_mu": field.LEAST_MU,
            "smoothing_deg": field.SMOOTHING,
            "heights_Mm": list(field.HEIGHTS),
            "far_deg": field.FAR,
            "sides_deg": list(field.SIDES),
            "weakest_gauss": field.WEAKEST,
            "agreeing_share": field.AGREEMENT,
        },
    }
