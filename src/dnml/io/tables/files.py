"""Any file that holds a table."""

import io
from dataclasses import replace
from pathlib import Path

import polars as pl

from dnml.errors import InputError, counted
from dnml.io.matrices.files import MATRIX_FORMATS
from dnml.io.reading import Reading
from dnml.io.sources import format_of, name_of, read_bytes, read_text, text_and_encoding
from dnml.io.spelling import Spelling
from dnml.io.tables.annotated import ANNOTATED, read_annotated
from dnml.io.tables.columns import Column
from dnml.io.tables.delimited import parse_delimited
from dnml.io.tables.frames import plain_cells
from dnml.io.tables.missing_codes import with_own_codes
from dnml.io.tables.partitions import Each, parquet_partitions
from dnml.io.tables.statistical import STATISTICAL, parse_statistical
from dnml.io.tables.table import Table
from dnml.io.tables.transposing import transposed
from dnml.io.tables.workbooks import parse_workbook
from dnml.limits import require_cells

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET, _JSON = (".parquet", ".pq"), (".jsonl", ".ndjson", ".json")
_BINARY = (*WORKBOOKS, *STATISTICAL, ANNOTATED)
TABLE_FORMATS = (*_BINARY, *_PARQUET, *_JSON)
"""Any other file is taken as delimited text."""


def read_table(path: Path, reading: Reading | None = None) -> Table:
    reading = reading or Reading()
    if format_of(path) in _BINARY or _is_parquet(path):
        return parse_table(path, content_of(path, None), reading)
    text, encoding = text_and_encoding(path, reading.encoding)
    table = parse_table(path, text, reading)
    if reading.encoding or encoding.lower().startswith(("ascii", "utf")):
        return table
    return replace(table, account=[*table.account, f"The encoding looks like {encoding}; --encoding overrides this."])


def content_of(path: Path, encoding: str | None) -> str | bytes:
    """What `parse_table` takes. Parquet and .h5ad are not read ahead."""
    if _is_parquet(path) or format_of(path) == ANNOTATED:
        return b""
    return read_bytes(path) if format_of(path) in _BINARY else read_text(path, encoding)


def parse_table(path: Path, content: str | bytes, reading: Reading) -> Table:
    table = _parse(path, content, reading)
    if not table.columns:
        raise InputError(f"{table.name} has no columns.")
    if reading.transpose:
        table = transposed(table)
    table = with_own_codes(table)
    size = f"Read {counted(table.rows, 'row')} and {counted(len(table.columns), 'column')} from {table.name}."
    return replace(table, account=[size, *table.account])


def read_table_or_sample(path: Path, reading: Reading, each: Each) -> Table:
    """For models that can read a large Parquet table a part at a time."""
    if format_of(path) in MATRIX_FORMATS and not path.is_dir():
        raise InputError(
            f"{name_of(path)} is a matrix, and this command takes a table. Reduce it with `dnml rank --out DIR`, and "
            "give the scores in DIR/assignments.csv to `dnml clusters`."
        )
    if _is_parquet(path) and not reading.transpose:
        return with_own_codes(parquet_partitions(path, _spelling(reading)).table_or_sample(each))
    return read_table(path, reading)


def _is_parquet(path: Path) -> bool:
    return path.is_dir() or format_of(path) in _PARQUET


def _spelling(reading: Reading) -> Spelling:
    return Spelling(reading.decimal or ".", reading.missing)


def _parse(path: Path, content: str | bytes, reading: Reading) -> Table:
    name, suffix = name_of(path), format_of(path)
    if _is_parquet(path):
        parts = parquet_partitions(path, _spelling(reading))
        require_cells(name, parts.rows, parts.width)
        return parts.table()
    if suffix == ANNOTATED:
        return read_annotated(path)
    if isinstance(content, bytes):
        if suffix in WORKBOOKS:
            return parse_workbook(name, content, reading)
        return parse_statistical(name, content, suffix, reading)
    if suffix not in _JSON:
        return parse_delimited(name, content, reading)
    try:
        frame = _json(content.strip())
    except pl.exceptions.PolarsError as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{name} is not a valid {suffix} table ({reason}). Save it again, or as CSV.") from None
    spelling = _spelling(reading)
    return Table(name, [Column(cells.name, plain_cells(cells), spelling) for cells in frame])


def _json(text: str) -> pl.DataFrame:
    read = pl.read_json if text.startswith("[") else pl.read_ndjson
    return read(io.BytesIO(text.encode()), infer_schema_length=None)
