"""Every disappearance in the real frames, drawn before and after into build/, to look at."""

from pathlib import Path

import cv2
import numpy as np
from real_data import DATA, IMAGES, LABELS

import napari_edgeattnet as ea
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.review.timeline import turned
from napari_edgeattnet.solar import Viewpoint

OUT = Path(__file__).parents[1] / "build" / "disappearances"


def draw(row, folder):
    before, after = (
        ea.read_frame(next(folder.glob(f"{row[key]}.*")), north_up=True)
        for key in ("last_frame", "ending_frame")
    )
    place = np.array([[row["longitude"].value, row["latitude"].value]], float)
    centre, side = Viewpoint.required(before).pixels(place)[0], int(150 + row["length"].value)
    pair = (Stages(before).flattened, turned(after, before))
    crops = [cv2.resize(cv2.getRectSubPix(one, (side, side), centre), (200, 200)) for one in pair]
    grey = cv2.convertScaleAbs((np.hstack(crops) - 0.6).clip(0), alpha=350)
    cv2.imwrite(str(OUT / f"{row['track']}.png"), grey)


OUT.mkdir(parents=True, exist_ok=True)
for folder, records in {
    DATA / "bbso": ea.segment(DATA / "bbso" / "*_fl_*", north_up=True),
    DATA / "unlabelled": ea.segment(DATA / "unlabelled"),
    IMAGES: ea.read_labels(LABELS),
}.items():
    table = ea.tracks(records)
    names, counts = np.unique(table["ending"], return_counts=True)
    print(folder.name, dict(zip(names.tolist(), counts.tolist(), strict=True)))
    vanished = table[table["ending"] == "vanished"]
    vanished["last_seen", "ending_time", "latitude", "longitude", "length", "in_scope"].pprint_all()
    for row in vanished:
        draw(row, folder)
