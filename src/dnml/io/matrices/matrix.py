"""Numbers with a row per sample: from a table, or from a file that holds a matrix or a tensor."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from dnml.arrays import Flags, Floats
from dnml.errors import InputError, counted, listing, no_effect
from dnml.io.matrices.files import MATRIX_FORMATS, load_matrix, with_missing_as
from dnml.io.reading import Reading
from dnml.io.sources import format_of, name_of
from dnml.io.tables.choosing import (
    ColumnSpec,
    Objection,
    choose_columns,
    id_column,
    judge_measurement,
    matching_columns,
)
from dnml.io.tables.columns import Column, varies
from dnml.io.tables.files import read_table
from dnml.io.tables.frames import table_from
from dnml.io.tables.kinds import Kind
from dnml.io.tables.shapes import Shape, about_square, shape_of_square
from dnml.io.tables.table import Table
from dnml.limits import require_cells, require_magnitude

_RATING = re.compile(r"\(?(\d{1,2})(?:$|[.):=]? )")
_ANSWERS = {"yes": 1, "y": 1, "true": 1, "t": 1, "present": 1, "no": 0, "n": 0, "false": 0, "f": 0, "absent": 0}


@dataclass(frozen=True, eq=False)
class Matrix:
    name: str
    values: Any
    """An array of floats with NaN for a blank, or compressed sparse rows."""
    columns: Sequence[str]
    ids: Column | None = None
    account: Sequence[str] = ()

    @property
    def stored(self) -> Floats:
        return self.values.data if sparse.issparse(self.values) else self.values

    def varies(self) -> Flags:
        """By column."""
        if sparse.issparse(self.values):
            return (self.values.max(axis=0).toarray() > self.values.min(axis=0).toarray()).ravel()
        return varies(self.values)

    def dense(self) -> "Matrix":
        if not sparse.issparse(self.values):
            return self
        require_cells(self.name, *self.values.shape)
        return replace(self, values=self.values.toarray())

    def refuse(self, faulty: Flags, cause: str, remedy: str) -> None:
        """`faulty` marks entries of `stored`. The error names the first."""
        if not faulty.any():
            return
        at = int(faulty.argmax())
        place: Any = np.unravel_index(at, faulty.shape)
        if sparse.issparse(self.values):
            place = np.searchsorted(self.values.indptr, at, "right") - 1, self.values.indices[at]
        cell = f"at index {tuple(map(int, place))}"
        if len(place) == 2:
            cell = f"in row {place[0] + 1:,} of column {self.columns[place[1]]!r}"
        more = f" (and {counted(others, 'more cell')} like it)" if (others := int(faulty.sum()) - 1) else ""
        raise InputError(f"{cause}: {self.name} has {self.stored.flat[at]:g} {cell}{more}. {remedy}")


def read_numbers(path: Path, reading: Reading) -> Table | Matrix:
    if format_of(path) not in MATRIX_FORMATS:
        return read_table(path, reading)
    values, told = load_matrix(path), []
    if sparse.issparse(values):
        told = no_effect(
            {"--missing": reading.missing}, "on a sparse matrix, which has no blanks; save it as a dense one"
        )
    else:
        values = with_missing_as(np.nan, values, reading)
    matrix = matrix_of(values.T if reading.transpose else values, name_of(path))
    return replace(matrix, account=[*matrix.account, *told])


def matrix_for_model(
    path: Path, reading: Reading, names: Sequence[str], id_name: str | None
) -> tuple[Matrix, list[str]]:
    """And the remarks on reading it."""
    source = read_numbers(path, reading)
    remarks = list(source.account[1:])
    if isinstance(source, Matrix) and len(source.columns) == len(names):
        return source, remarks + no_effect({"--id": id_name}, "on a matrix file")
    return matching_matrix(as_table(source), names, id_name), remarks


def as_table(source: Table | Matrix) -> Table:
    if isinstance(source, Table):
        return source
    if source.values.ndim > 2:
        raise InputError(
            f"{source.name} is a tensor of shape {source.values.shape}, and has no columns to match or name."
        )
    return replace(table_from(source.dense().values, source.name), account=source.account)


def matrix_of(values: Any, name: str = "X") -> Matrix:
    if values.dtype.kind not in "biuf" or values.ndim < 2 or not math.prod(values.shape):
        raise InputError(f"{name} must hold a matrix of real numbers, and has {values.dtype} of shape {values.shape}.")
    if sparse.issparse(values):
        values = sparse.csr_array(values, dtype=np.float64, copy=True)
        values.sum_duplicates()
        values.eliminate_zeros()
    else:
        values = np.asarray(values, np.float64)
    told = f"Read {' x '.join(f'{length:,}' for length in values.shape)} values from {name}, with a sample per row."
    matrix = Matrix(name, values, [f"x{j}" for j in range(values.shape[1])], None, [told])
    faulty = ~np.isfinite(values.data) if sparse.issparse(values) else np.isinf(values)
    matrix.refuse(faulty, "Values must be finite", "Correct it, or make it a blank of a dense matrix.")
    require_magnitude(name, matrix.stored.reshape(-1))
    return matrix


def chosen_matrix(
    source: Table | Matrix,
    choice: ColumnSpec,
    takes_answers: bool = False,
    shapes: Collection[Shape] = (Shape.CORRELATIONS,),
) -> Matrix:
    """Constant columns of numbers stay in. With `takes_answers`, yes and no count as 1 and 0.

    `shapes` are read besides those of `choice`.
    """
    choice = replace(choice, shapes=(*choice.shapes, *shapes))
    if isinstance(source, Matrix) and not (choice.columns or choice.ignore or choice.id or choice.reserved):
        shape = None if sparse.issparse(source.values) else shape_of_square(source.values)
        if shape and shape not in choice.shapes:
            raise InputError(f"{source.name} {about_square(shape)}")
        require_magnitude(source.name, source.stored, source.columns)
        return source
    table = as_table(source)

    def judge(column: Column, kind: Kind) -> Objection | None:
        if _answers(column) and (takes_answers or column.categories.keys[0] not in _ANSWERS):
            return None
        objection = judge_measurement(column, kind)
        return objection if objection and objection.is_final else None

    chosen = choose_columns(table, choice, judge).with_constant_numbers()
    chosen.require(1, "numbers", "Name them with --columns.")
    worded = [column.name for column in chosen.columns if _answers(column)]
    account = chosen.account() + [f"Answers are taken as numbers in {listing(worded)}."] * bool(worded)
    require_magnitude(table.name, values := _numbers(table, chosen.columns), chosen.names)
    return Matrix(table.name, values, chosen.names, chosen.id, account)


def matching_matrix(table: Table, names: Sequence[str], id_name: str | None = None) -> Matrix:
    """A fitted model's columns in new data."""
    columns, ids = matching_columns(table, names), id_column(table, id_name)
    require_magnitude(table.name, (values := _numbers(table, columns)).reshape(-1))
    return Matrix(table.name, values, names, None if ids in columns else ids)


def _answers(column: Column) -> list[float]:
    """The number that each category of a column of words stands for: 1 and 0 for yes and no, 3 for "3 Not too well"."""
    if not len(column.strays) or column.distinct > 50:
        return []
    keys = column.categories.keys
    if set(keys) <= set(_ANSWERS):
        return [_ANSWERS[key] for key in keys]
    numbers = [float(found[1]) for key in keys if (found := _RATING.match(key))]
    return numbers if len(set(numbers)) == len(keys) else []


def _numbers(table: Table, columns: Sequence[Column]) -> Floats:
    values = np.empty((table.rows, len(columns)))
    for j, column in enumerate(columns):
        if answers := _answers(column):
            values[:, j] = np.array([*answers, np.nan])[column.categories.codes]
        else:
            values[:, j] = table.measurements([column])[0]
    return values
