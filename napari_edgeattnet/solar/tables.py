"""Rows as an astropy table, and that as CSV, ECSV or FITS."""

import io
import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from astropy.table import Column, MaskedColumn, QTable, Table

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.files import check_replaceable, is_signed, write_atomically
from napari_edgeattnet.solar.columns import Columns

_WRITERS = {".csv": "ascii.csv", ".ecsv": "ascii.ecsv", ".fits": "fits"}


def table_of(rows: Sequence[dict[str, Any]], columns: Columns, meta: dict[str, Any]) -> Table:
    """What a row lacks, or has as None, is masked."""
    table = Table(meta=meta)
    for name, (kind, unit, meaning) in columns.items():
        values = [row.get(name) for row in rows]
        filled: np.ndarray = np.array([kind() if one is None else one for one in values], kind)
        filled = filled.round(3) if kind is float else filled
        table[name] = MaskedColumn(
            filled, mask=[one is None for one in values], unit=unit, description=meaning
        )
    return table


def with_quantities(table: Table) -> QTable:
    """Numbers are masked only where some are lacking, since few functions take masked ones."""
    columns = [
        one if one.dtype.kind == "U" or one.mask.any() else Column(one.filled())
        for one in table.itercols()
    ]
    return QTable(columns, meta=table.meta)


def check_output(path: Path, kind: str, columns: Columns, own: set[str]) -> None:
    """An earlier table has its `own` columns. One to which somebody has added any is theirs."""

    def is_ours(path: Path) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                names = Table.read(path, format=_WRITERS[path.suffix.lower()]).colnames
        except Exception:  # each of astropy's readers has its own
            return False
        return own <= set(names) <= columns.keys()

    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: {kind} ends in {', '.join(_WRITERS)}")
    check_replaceable(path, f"{kind} as we write them", is_ours)
    if path.suffix.lower() == ".csv":
        check_replaceable(_beside(path), f"the metadata of {kind}", is_signed)


def write_table(table: Table, path: Path) -> None:
    """CSV has no room for metadata, so that goes into a file beside it."""
    form, table = _WRITERS[path.suffix.lower()], table.copy()
    for column in list(table.itercols()):
        if column.dtype.kind == "U" and len(column) and form != "ascii.ecsv":
            texts = list(map(_as_ascii if form == "fits" else _as_cell, column.filled("")))
            table[column.name] = MaskedColumn(
                texts, mask=column.mask, description=column.description
            )
        elif column.dtype.kind == "b" and form == "fits" and column.mask.any():
            # astropy would write a blank as true.
            table[column.name] = MaskedColumn(column, dtype=np.int16, fill_value=-1)
    if form == "ascii.csv":
        write_atomically(_beside(path), json.dumps(table.meta, indent=1).encode())
    if form == "fits":
        table.meta = {key: _as_cards(value) for key, value in table.meta.items()}
    stream = io.BytesIO() if form == "fits" else io.StringIO(newline="")
    table.write(stream, format=form)
    content = stream.getvalue()
    write_atomically(path, content if isinstance(content, bytes) else content.encode())


def _beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.meta.json")


def _as_cards(value: object) -> object:
    """A header holds plain values and lists of them, so anything deeper becomes JSON."""
    if isinstance(value, list):
        return list(map(_as_cards, value))
    return json.dumps(value) if isinstance(value, dict) else value


def _as_ascii(text: str) -> str:
    """FITS holds nothing else."""
    return text.encode("unicode_escape").decode()


def _as_cell(text: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
