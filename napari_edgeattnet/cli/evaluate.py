"""edgeattnet evaluate"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from napari_edgeattnet.cli.terminal import tell
from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.wording import counted
lazy from napari_edgeattnet.coco import State
lazy from napari_edgeattnet.coco.detections import read_predictions
lazy from napari_edgeattnet.coco.pictures import Images
lazy from napari_edgeattnet.coco.reading import read_label_file
lazy from napari_edgeattnet.evaluation import paired, scores
lazy from napari_edgeattnet.evaluation.metrics import TITLES
lazy from napari_edgeattnet.evaluation.report import write_report


def evaluate(
    truth: Annotated[Path, typer.Argument(metavar="TRUTH.json")],
    predicted: Annotated[Path, typer.Argument(metavar="PREDICTED.json")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    only_predicted: Annotated[
        bool, typer.Option("--only-predicted", help="Leave out frames that have no prediction.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page with pictures.")
    ] = None,
    images: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Frames for the report; by default beside TRUTH."),
    ] = None,
    min_score: Annotated[
        float, typer.Option(help="Leave out another detector's filaments below this score.")
    ] = 0.5,
) -> None:
    """Score predictions against labels, paired by frame. They may be COCO's list of detections."""
    files = Images.under(images or [])
    labels = read_label_file(truth, sizes=files.only_size)
    predictions, records = read_predictions(predicted, labels), labels.records
    if all(record.state is State.UNLABELLED for record in records):
        raise InputError(f"{truth}: has no outlines to score against")
    with blaming(predicted):
        pairs = paired(records, predictions.records, min_score)
    for path, found in ((truth, labels), (predicted, predictions)):
        for remark in found.remarks:
            tell(f"{path.name}: {remark}")
    if unlabelled := len(records) - len(pairs):
        tell(f"Not scored: {counted(unlabelled, 'record')} of the truth with no annotations.")
    if doubtful := sum(len(pair.proposals or ()) - len(pair.confident) for pair in pairs):
        tell(
            f"Left out {counted(doubtful, 'detection')} with a score under {min_score:g}. "
            "--min-score sets that."
        )
    unpredicted = sum(pair.proposals is None for pair in pairs)
    if only_predicted:
        pairs = [pair for pair in pairs if pair.proposals is not None]
    elif unpredicted:
        tell(
            f"Counted as missed: {counted(unpredicted, 'record')} with no prediction. "
            "--only-predicted leaves them out."
        )
    result = scores([pair.tally for pair in pairs]) | {"unpredicted": unpredicted}
    if report:
        with suppress(InputError):  # outlines are drawn without them
            files = files if images else Images.under([truth.parent])
        tell(f"Wrote {write_report({predicted.stem: pairs}, files, report)}")
    if as_json:
        typer.echo(json.dumps(result))
        return
    for key, title in TITLES.items():
        typer.echo(f"{title:<20}{result[key]:.4g}")
