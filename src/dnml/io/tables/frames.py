"""Tables that are already in memory: NumPy, pandas, polars, Arrow, or lists of rows."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from dnml.errors import InputError, counted
from dnml.io.spelling import Spelling, number_text
from dnml.io.tables.columns import Column
from dnml.io.tables.layout import count_subheaders
from dnml.io.tables.table import Table, unique_names


def is_frame(data: Any) -> bool:
    return isinstance(nw.from_native(data, eager_only=True, pass_through=True), nw.DataFrame)


def table_from(data: Any, name: str = "X", spelling: Spelling | None = None) -> Table:
    """A data frame, or anything that makes a two-dimensional array, whose columns become x0, x1, ..."""
    spelling = spelling or Spelling()
    if isinstance(data, pl.DataFrame):
        names, columns = data.columns, [plain_cells(cells) for cells in data]
    elif is_frame(data):
        frame = nw.from_native(data, eager_only=True)
        names, columns = frame.columns, [_from_series(series) for series in frame.iter_columns()]
    else:
        cells = [cells_from(values) for values in np.asarray(data).T]
        return Table(name, [Column(f"x{j}", c, spelling) for j, c in enumerate(cells)], is_array=True)
    orders = map(_declared_order, nw.from_native(data, eager_only=True).iter_columns())
    named = zip(unique_names([str(title) for title in names]), columns, orders, strict=True)
    return Table(name, [Column(title, cells, spelling, order=order) for title, cells, order in named])


def _declared_order(series: nw.Series[Any]) -> list[str]:
    return list(map(str, series.cat.get_categories())) if nw.is_ordered_categorical(series) else []


def require_samples(table: Table) -> None:
    """A frame that was read from a file may have kept the lines under its header."""
    if not any(column.cells.dtype == pl.String for column in table.columns[:100]):
        return
    top = [column.take(np.arange(min(30, table.rows))) for column in table.columns[:100]]
    if count := count_subheaders([column.name for column in top], list(zip(*map(Column.texts, top), strict=True))):
        raise InputError(
            f"{table.name} starts with {counted(count, 'row')} of units or descriptions, and not with a sample. "
            f"Drop that, as with X[{count}:]."
        )


def plain_cells(cells: pl.Series) -> pl.Series:
    """Numbers stay numbers, and all else becomes text."""
    if cells.dtype.is_numeric():
        return cells if cells.dtype.is_integer() else cells.cast(pl.Float64)
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series([None if cell is None else str(cell) for cell in cells.to_list()], dtype=pl.String)
    return cells.cast(pl.String)


def cells_from(values: np.ndarray) -> pl.Series:
    if values.dtype.kind in "iu":
        return pl.Series(np.ascontiguousarray(values))
    if values.dtype.kind in "fb":
        return pl.Series(values.astype(np.float64))
    words = values.astype(str).tolist() if values.dtype.kind != "O" else list(map(_word, values))
    return pl.Series(words, dtype=pl.String)


def _from_series(series: nw.Series[Any]) -> pl.Series:
    values = series.to_numpy()
    cells = cells_from(values.astype(object) if values.dtype.kind == "b" else values)
    blanks = np.flatnonzero(series.is_null().to_numpy())
    return cells.scatter(blanks, None) if len(blanks) and cells.dtype == pl.String else cells


def _word(value: object) -> str | None:
    if isinstance(value, float):
        return number_text(float(value))
    return None if value is None else str(value)
