"""Tracks, and what carrying labels forward would give, on labelled frames up to 3 days apart."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
from folds import RECORDS
from held_out import analysed
from real_data import frame_of

from napari_edgeattnet.filaments import Labels, curves
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.solar import Viewpoint, link, track_points

PLAINLY = 25  # the shorter spine's median distance from the longer, in pixels, after rotation
SAME_BARB = 15  # pixels between two tips
IN_ORDER = sorted(RECORDS.values(), key=lambda one: one.time)
PAIRS = [(a, b) for a, b in itertools.pairwise(IN_ORDER) if (b.time - a.time).days < 3]
VIEWS = {one.frame: Viewpoint.required(frame_of(one)) for pair in PAIRS for one in pair}


def tracks(*records):
    seen = [point for one in records for point in track_points(one, VIEWS[one.frame])]
    return dict(zip((one.id for one in seen), link(seen), strict=True))


def report_tracks(first, second):
    track, same = tracks(first, second), []
    for old in first.labels.filaments:
        turned = VIEWS[first.frame].followed_to(VIEWS[second.frame], curves.resampled(old.spine))
        turned = turned[~np.isnan(turned[:, 0])]
        for new in second.labels.filaments if len(turned) else ():
            shorter, longer = sorted((turned, curves.resampled(new.spine)), key=len)
            if np.median(curves.nearest(longer, shorter)[0]) < PLAINLY:
                same.append(track[old.id] == track[new.id])
    print(f"{first.frame} to {second.frame}: {sum(same)} of {len(same)} share a track")


def carried(source, target):
    """How often a class or a barb of the source would be right on the target's proposals."""
    fresh = analysed(Stages(frame_of(target))).proposals
    track, counts = tracks(source, replace(target, labels=Labels(tuple(fresh)))), Counter()
    for one in fresh:
        olds = [old for old in source.labels.filaments if track[old.id] == track[one.id]]
        if olds and (true := target.labels.nearest_to(one)):
            old = max(olds, key=lambda old: old.mask.area)
            counts["proposals"] += 1
            counts["right by the model"] += one.chirality == true.chirality
            counts["right if carried"] += old.chirality == true.chirality
            for barb in old.barbs:
                tip = VIEWS[source.frame].followed_to(VIEWS[target.frame], np.array([barb.tip]))
                misses = (np.linalg.norm(tip - other.tip) for other in true.barbs)
                counts["barbs"] += 1
                counts["barbs still there"] += bool(min(misses, default=np.inf) < SAME_BARB)
    return counts


for pair in PAIRS:
    report_tracks(*pair)
print(dict(sum((carried(*way) for pair in PAIRS for way in (pair, pair[::-1])), Counter())))
