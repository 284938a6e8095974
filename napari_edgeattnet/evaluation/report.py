"""Scores and pictures as one HTML page that needs no other file."""

import base64
import math
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from napari_edgeattnet.coco.pictures import Images
from napari_edgeattnet.evaluation import anatomy
from napari_edgeattnet.evaluation.figures import Sides, as_png, box_plots, side_by_side
from napari_edgeattnet.evaluation.metrics import TITLES, scores
from napari_edgeattnet.evaluation.pairing import Pair
from napari_edgeattnet.filaments import Chirality
from napari_edgeattnet.files import check_replaceable, is_signed, write_atomically

Table = Mapping[str, Mapping[str, object]]  # column -> row -> value
_PICTURES = {"IoU by frame": "iou-by-frame.png", "Side by side": "side-by-side.png"}
_HEAD = """<!doctype html><meta charset="utf-8"><title>Filament report</title><style>
body{font:15px system-ui,sans-serif;max-width:70em;margin:2em auto;padding:0 1em}
table{border-collapse:collapse}
td,th{padding:.25em .9em;border-bottom:1px solid #ccc;text-align:right}
td:first-child{text-align:left}img{max-width:100%}
</style><h1>Filament report</h1>"""


def all_scores(pairs: Sequence[Pair]) -> dict[str, float]:
    overlap = scores([pair.tally for pair in pairs])
    overall, loose = anatomy.average_precision(pairs)
    return {title: overlap[key] for key, title in TITLES.items()} | {
        "COCO AP": overall,
        "COCO AP at IoU 0.5": loose,
        "Barb recall": anatomy.barb_recall(pairs),
        "Spine distance (px)": anatomy.spine_distance(pairs),
    }


def write_report(
    sides: Sides,
    images: Images,
    folder: Path,
    first_tables: Mapping[str, Table] | None = None,
) -> Path:
    """Write report.html, and its two pictures as files too."""
    _check_folder(folder)
    tables = {
        **(first_tables or {}),
        "Scores": {name: all_scores(pairs) for name, pairs in sides.items()},
    }
    for name, pairs in sides.items():
        counts = anatomy.confusion(pairs)
        tables[f"Chirality of matched filaments: {name}"] = {
            f"Predicted {guess.word}": {
                f"Labelled {true.word}": counts[true - 1, guess - 1] for true in Chirality
            }
            for guess in Chirality
        }
    parts = [f"<h2>{escape(title)}</h2>{_html(table)}" for title, table in tables.items()]
    figures = box_plots(sides), side_by_side(sides, images)
    for (title, name), figure in zip(_PICTURES.items(), figures, strict=True):
        png = as_png(figure)
        write_atomically(folder / name, png)
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        parts.append(f'<h2>{title}</h2><img alt="{title}" src="{source}">')
    write_atomically(folder / "report.html", "\n".join([_HEAD, *parts]).encode())
    return folder / "report.html"


def _check_folder(folder: Path) -> None:
    start = _HEAD.partition("<style>")[0].encode()
    page = folder / "report.html"
    check_replaceable(page, "a report of ours", lambda old: old.read_bytes().startswith(start))
    for name in _PICTURES.values():
        check_replaceable(folder / name, "a figure of ours", is_signed)


def _html(table: Table) -> str:
    rows = ["<th></th>" + "".join(f"<th>{escape(column)}</th>" for column in table)]
    for title in next(iter(table.values())):
        cells = [title, *(column[title] for column in table.values())]
        rows.append("".join(f"<td>{escape(_text(cell))}</td>" for cell in cells))
    return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


def _text(value: object) -> str:
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.4f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
