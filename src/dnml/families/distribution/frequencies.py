"""A column of values, each counted once or as often as a weight says."""

from dataclasses import replace
from typing import Any

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError
from dnml.interface.one_column import Measured, measure
from dnml.io.tables.shapes import SAMPLES, Shape
from dnml.io.tables.table import Table
from dnml.limits import require_rows
from dnml.mixture.weights import MOST_COUNTED_ROWS, weights_of
from dnml.numerics.sample import Sample, sample_of, tallied

LEAST_VALUES = 5


def read_sample(
    table: Table, column: str | int | None, id_name: str | None, weights: Any
) -> tuple[Measured, Sample, list[str]]:
    """`weights` names a column, holds a count for each row, or is None. The last part is an account of them."""
    if weights is None:
        (measured := measure(table, column, id_name)).require(LEAST_VALUES)
        return measured, sample_of(measured.present), []
    by_row = _counts(table, weights)
    if isinstance(weights, str):
        own = table.column(weights)
        table = replace(table, columns=[other for other in table.columns if other is not own])
        if not table.columns or (column is not None and str(column).casefold() == own.name.casefold()):
            raise InputError(f"Column {own.name!r} cannot hold both the values and the --weights. Name another.")
    measured = measure(table, column, id_name, SAMPLES | {Shape.FREQUENCIES})
    counts = by_row[~np.isnan(measured.values)].astype(np.int64)
    require_rows(measured.place, total := int(counts.sum()), LEAST_VALUES, "Use more data.")
    measured._replace(present=np.repeat(measured.present, np.minimum(counts, 2))).require(2)
    account = f"Each row counts as often as its weight says, for {total:,} values in all."
    return measured, tallied(measured.present, counts), [account]


def _counts(table: Table, weights: Any) -> Floats:
    weights_of(table, weights, "sampling")  # It refuses blank and negative ones.
    counts = table.measurements([table.column(weights)])[0] if isinstance(weights, str) else np.asarray(weights, float)
    if (counts % 1).any() or counts.sum() > MOST_COUNTED_ROWS:
        raise InputError(
            f"The --weights must be whole numbers that say how often each value occurs, up to {MOST_COUNTED_ROWS:,.0f} "
            "in all. If they are shares, multiply them by the size of the sample and round them."
        )
    return counts
