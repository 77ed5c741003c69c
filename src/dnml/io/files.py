"""Any file that holds a table."""

import io
from dataclasses import replace
from pathlib import Path

import polars as pl

from dnml.errors import InputError, counted
from dnml.io.columns import Column
from dnml.io.delimited import parse_delimited
from dnml.io.frames import plain_cells
from dnml.io.reading import Reading
from dnml.io.sources import format_of, name_of, read_bytes, read_text
from dnml.io.spelling import Spelling
from dnml.io.statistical import parse_statistical
from dnml.io.table import Table, unique_names
from dnml.io.workbooks import parse_workbook
from dnml.limits import require_cells


def read_table(path: Path, reading: Reading | None = None) -> Table:
    reading = reading or Reading()
    table = _read(path, reading)
    if not table.columns:
        raise InputError(f"{table.name} has no columns.")
    if reading.transpose:
        table = _transposed(table)
    size = f"Read {counted(table.rows, 'row')} and {counted(len(table.columns), 'column')} from {table.name}."
    return replace(table, account=[size, *table.account])


def _read(path: Path, reading: Reading) -> Table:
    name, suffix = name_of(path), format_of(path)
    if suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        return parse_workbook(name, read_bytes(path), reading)
    if suffix in (".sav", ".zsav", ".dta"):
        return parse_statistical(name, read_bytes(path), suffix, reading)
    if suffix not in (".parquet", ".pq", ".jsonl", ".ndjson", ".json"):
        return parse_delimited(name, read_text(path, reading.encoding), reading)
    try:
        frame = _json(path, reading) if "json" in suffix else _parquet(path)
    except pl.exceptions.PolarsError as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{name} is not a valid {suffix} table ({reason}). Save it again, or as CSV.") from None
    spelling = Spelling(reading.decimal or ".", reading.missing)
    return Table(name, [Column(cells.name, plain_cells(cells), spelling) for cells in frame])


def _parquet(path: Path) -> pl.DataFrame:
    frame = pl.scan_parquet(io.BytesIO(read_bytes(path)))
    require_cells(name_of(path), frame.select(pl.len()).collect().item(), len(frame.collect_schema()))
    return frame.collect()


def _json(path: Path, reading: Reading) -> pl.DataFrame:
    text = read_text(path, reading.encoding).strip()
    read = pl.read_json if text.startswith("[") else pl.read_ndjson
    return read(io.BytesIO(text.encode()), infer_schema_length=None)


def _transposed(table: Table) -> Table:
    """The header becomes a column of IDs, and a first column of text becomes the header."""
    first, *others = table.columns
    kept = table.columns if first.is_numeric or not others else others
    names = unique_names(["id", *(first.texts() if kept is others else [""] * table.rows)])
    grid = pl.DataFrame([column.cells.cast(pl.String).alias(column.name) for column in kept]).transpose()
    cells = [pl.Series([column.name for column in kept]), *grid]
    columns = [Column(name, column, first.spelling) for name, column in zip(names, cells, strict=True)]
    return replace(table, columns=columns, account=[*table.account, "Swapped rows and columns."])
