"""Writes this folder's frames, project and export. It runs only with the code of commit 7baf3ca."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
from astropy.io import fits
from napari_edgeattnet.review.judging import Judging

from napari_edgeattnet.coco import Record, read_records, write_records
from napari_edgeattnet.filaments import Chirality, Labels, Mask, State, edits
from napari_edgeattnet.frames import read_frame
from napari_edgeattnet.review import Editor, Project, commands, export_project, import_records
from napari_edgeattnet.review.gallery import Gallery
from napari_edgeattnet.synthetic import generate_sun

here, side = Path(__file__).parent, 400
(here / "frames").mkdir()
names = ["20200101120000Bh.jpg", "20200201120000Bh.jpg", "20200301120000Bh.jpg", "sun.fits.gz"]
files, truth = [here / "frames" / name for name in names], []
for seed, file in enumerate(files):
    sun = generate_sun(seed + 1, filaments=4)
    image = cv2.resize(sun.frame().image, (side, side), interpolation=cv2.INTER_AREA)
    if file.suffix == ".jpg":
        cv2.imwrite(str(file), image, [cv2.IMWRITE_JPEG_QUALITY, 85])
    else:  # mirrored, which the reader undoes
        cards = {"CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN", "CDELT1": -5, "CDELT2": 5}
        fits.writeto(file, image[::-1, ::-1] // 4 * 4, fits.Header(cards))
    frame = read_frame(file)
    masks = (edits.draw(one.mask.grown(4), (2048, 2048)).to_mask() for one in sun.filaments)
    small = (cv2.resize(one.astype(float), (side, side), interpolation=3) > 0.5 for one in masks)
    drawn = (edits.set_class(edits.draw(Mask.of(one), frame.shape), 1) for one in small)
    labels = Labels(tuple(drawn) if seed != 2 else (), State.DONE)
    truth.append(Record.of_frame(frame, file.name, "survey", labels))
write_records(truth, here / "in.json")
project = Project(here / "project")
import_records(project, read_records(here / "in.json"), files)
(here / "in.json").unlink()


def correct(file, name, chirality):
    editor = Editor(project, file, name)
    commands.select_next(editor)
    commands.set_class(editor, chirality)
    return editor


def judge(file, name, whose):
    judging = Judging(project, Editor(project, file, name))
    judging.chosen = whose
    return judging


# The first frame: a correction with marked barbs, one that is sent back, and a resolution.
ada = correct(files[0], "Ada", Chirality.RIGHT)
for place, reach in ((0.3, (9, 12)), (0.7, (-9, -12))):
    start = ada.selected.spine[int(place * len(ada.selected.spine))]
    barbed = edits.add_barb(ada.selected, start, start + np.array(reach), ada.stages.contrast)
    ada.update("barb", ada.selected, barbed)
ada.update("doubt", ada.selected, edits.doubt_barb(ada.selected, ada.selected.barbs[0]))
correct(files[0], "grace", Chirality.UNIDENTIFIABLE)
judging = judge(files[0], "vera", "grace")
judging.go_to(judging.places[0])
judging.send_back("Look at the barbs")
judge(files[0], "vera", "vera").approve()

# The second: one person under two spellings, a comment that was answered, and the gallery.
correct(files[1], "kso", Chirality.RIGHT)
correct(files[1], "KSO", Chirality.UNIDENTIFIABLE)
judge(files[1], "vera", "kso").send_back("One is missing")
commands.toggle_done(Editor(project, files[1], "kso"), despite_faults=True)
gallery = Gallery(project, "vera")
gallery.load([files[1].stem])
first, *rest = gallery.shown("All filaments", "kso", "By time")
gallery.approve([first], Chirality.LEFT)
gallery.approve(rest)

# The third was imported with no annotations. The fourth is not GONG's.
commands.skip(Editor(project, files[2], "Ada"), "thin cloud")
correct(files[3], "Ada", Chirality.RIGHT)

export_project(project, here / "export.json")
listed = json.loads((here / "project" / "project.json").read_text())
for location in listed["frames"].values():
    location["absolute"] = "/frames/" + Path(location["absolute"]).name
(here / "project" / "project.json").write_text(json.dumps(listed, separators=(",", ":")))
for lock in (here / "project").rglob(".lock"):
    lock.unlink()
shutil.rmtree(here / "__pycache__", ignore_errors=True)
