"""The command line, start-up included."""

import sys
import tempfile
from pathlib import Path

from real_data import DATA, IMAGES, LABELS
from timing import EDGEATTNET, report, run

from napari_edgeattnet.frames import find_frames

PAPER = sys.executable, Path(__file__).with_name("paper_pipeline.py")
LOAD = """import sys, pycocotools.coco
labels = pycocotools.coco.COCO(sys.argv[1])
for annotation in labels.anns.values(): labels.annToMask(annotation)"""

files = find_frames([DATA / "unlabelled"])
report(
    "--help",
    run(*EDGEATTNET, "--help")[0],
    run(sys.executable, "-c", "import typer")[0],
    "importing typer",
)
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    for some in (files[:1], files[:30]):
        taken, memory = run(
            *EDGEATTNET, "segment", *some, "-o", folder / f"{len(some)}.json", "--device", "cpu"
        )
        report(
            f"segment, {len(some)} frames ({memory:.0f} MB)",
            taken,
            run(*PAPER, *some)[0],
            "the paper's pipeline",
        )
    baseline, project = (
        run(sys.executable, "-c", LOAD, LABELS)[0],
        ("--project", folder / "project"),
    )
    commands = {
        "import": ["import", LABELS, "--images", IMAGES, *project],
        "export": ["export", *project, "-o", folder / "out.json"],
        "export as PNG": ["export", *project, "-o", folder / "masks", "--format", "png"],
        "evaluate": ["evaluate", LABELS, LABELS],
        "evaluate --report": ["evaluate", LABELS, LABELS, "--report", folder / "report"],
        "catalog": ["catalog", LABELS, "--images", IMAGES, "-o", folder / "out.csv"],
    }
    for title, command in commands.items():
        report(
            f"{title}, 32 frames",
            run(*EDGEATTNET, *command)[0],
            baseline,
            "drawing the masks with pycocotools",
        )
