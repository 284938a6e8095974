"""How far spines lie from inversion lines, and whether two observatories' maps agree."""

from collections import Counter
from dataclasses import replace
from unittest import mock

import numpy as np
from real_data import DATA, LABELS, frame_named

import napari_edgeattnet as ea
from napari_edgeattnet.frames.orientation import Orientation
from napari_edgeattnet.solar import Viewpoint, field

MAPS = {
    "20130828": "ADAPT_CR2140.fits",
    "20130923": "ADAPTGONG_20130929_2000.fts",
    "20140927": "GONG_CR2154.fits",
    "20141001": "GONG_CR2154.fits",
    "20150314": "ADAPT_GONG_CR2161.fts",
}
FEBRUARY = "20110213093414Th", "20110214175414Mh", "20110220082634Lh"
STRONG = 10  # gauss


def case(name, filaments, map_name):
    found = field.Field(ea.read_magnetogram(DATA / "magnetic" / map_name))
    return found, filaments, Viewpoint.required(frame_named(name))


def polarities(cases, orientation):
    return [
        found.polarities(filaments, replace(view, orientation=orientation))
        for found, filaments, view in cases
    ]


def report(title, cases):
    print(f"{title}: {sum(len(one[1]) for one in cases)} spines")
    for heights in (field.HEIGHTS, (0,)):
        for way in (Orientation(), Orientation(0, True), Orientation(180, True)):
            with mock.patch.object(field, "HEIGHTS", heights):
                each = [[one.pil_distance for one in own] for own in polarities(cases, way)]
            frames = ", ".join(f"{np.median(own):.1f}" for own in each)
            print(f"  heights {heights}, {way}: {np.median(np.concatenate(each)):.2f}° ({frames})")
    for way in (Orientation(), Orientation(0, True)):
        doubts = (one.doubt or "decided" for own in polarities(cases, way) for one in own)
        print(f"  {way}:", dict(Counter(doubts)))


records = [one for one in ea.read_labels(LABELS) if one.frame[:8] in MAPS]
report("Annotators", [case(one.frame, one.labels.in_scope, MAPS[one.frame[:8]]) for one in records])
proposed = {name: ea.propose(frame_named(name)) for name in FEBRUARY}
report("Proposals", [case(*one, "ADAPTGONG_20110215_0200.fts") for one in proposed.items()])

gong, hmi = (
    ea.read_magnetogram(next((DATA / "magnetic").glob(name))).radial_field(0)
    for name in ("mrzqs*", "hmi*")
)
for title, strong in {
    "GONG is": abs(gong) > STRONG,
    "both are": (abs(gong) > STRONG) & (abs(hmi) > STRONG),
}.items():
    share = np.mean(gong[strong] * hmi[strong] > 0)
    print(f"Where {title} over {STRONG} G, {share:.0%} of {strong.sum()} cells agree in sign")
