"""Tracks and carried labels, on the two pairs of labelled frames that are hours apart."""

import tempfile
from collections import Counter

import numpy as np
from annotator import Annotator
from folds import RECORDS
from held_out import proposed
from real_data import frame_of

from napari_edgeattnet.editing.carrying import carried, take_carried
from napari_edgeattnet.filaments import curves
from napari_edgeattnet.project import Project
from napari_edgeattnet.solar import Viewpoint, link, track_points

PAIRS = ("20150527082014Th", "20150527161214Mh"), ("20150614162514Mh", "20150615133554Bh")
PLAINLY = 25  # the shorter spine's median distance from the longer, in pixels, after rotation

for first, second in ([RECORDS[name] for name in pair] for pair in PAIRS):
    before, after = (Viewpoint.required(frame_of(record)) for record in (first, second))
    tracks = link(track_points(first, before) + track_points(second, after))
    count, same = len(first.labels.filaments), []
    for place, old in enumerate(first.labels.filaments):
        turned = before.followed_to(after, curves.resampled(old.spine))
        turned = turned[~np.isnan(turned[:, 0])]
        for other, new in enumerate(second.labels.filaments if len(turned) else ()):
            shorter, longer = sorted((turned, curves.resampled(new.spine)), key=len)
            if np.median(curves.nearest(longer, shorter)[0]) < PLAINLY:
                same.append(tracks[place] == tracks[count + other])
    print(f"{first.frame} to {second.frame}: {sum(same)} of {len(same)} share a track")
    for title in ("fresh", "carried"):
        total = Counter()
        for seed in range(3):
            with tempfile.TemporaryDirectory() as folder:
                editor = proposed(second, Project(folder))
                if title == "carried":
                    take_carried(editor, carried(first.labels, frame_of(first), editor.analysis))
                total = sum(Annotator(editor, seed).correct(second.labels.filaments), total)
        print(f"  {title}: {total['strokes'] / 3:.0f} strokes, {total['keys'] / 3:.0f} keys")
