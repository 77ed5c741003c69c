"""A weight for each row: counts, or sampling weights."""

import math
import re
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dnml.arrays import Floats
from dnml.errors import InputError, unknown
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import identifier, words_of
from dnml.io.tables.missing_codes import blanked_by_codes
from dnml.io.tables.table import Table

MOST_COUNTED_ROWS = 1e10
_LARGE_WEIGHT = 5
_COUNT_NAME = re.compile(r"\b(n|counts?|cnt|freq\w*|cases|times|number|num)\b")


class Weights(NamedTuple):
    values: Floats
    account: str = ""
    are_counts: bool = True
    advice: str = ""
    """For the user, and not for the methods paragraph."""

    @property
    def respondents(self) -> int:
        return round(float(self.values.sum())) if self.are_counts else int(np.count_nonzero(self.values))


def weights_of(source: Table | int, given: Any, kind: str) -> Weights:
    """`given` names a column, holds a weight per row, or is None. For a bare matrix, `source` counts its rows."""
    table, rows = (source, source.rows) if isinstance(source, Table) else (None, source)
    if kind not in ("auto", "counts", "sampling"):
        raise unknown("kind of weights", kind, ["auto", "counts", "sampling"])
    if given is None:
        return Weights(np.ones(rows))
    name = f"column {given!r}" if isinstance(given, str) else "sample_weight"
    column = table.column(given) if table and isinstance(given, str) else None
    values = table.measurements([column])[0] if table and column else np.array(np.asarray(given), float)
    if values.shape != (rows,):
        raise InputError(f"{name} must hold one weight for each of the {rows:,} rows; got {values.shape}.")
    if len(bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))):
        what = "blank" if np.isnan(values[bad[0]]) else "negative" if values[bad[0]] < 0 else "infinite"
        why = blanked_by_codes([column]) if column else ""
        raise InputError(f"The weight in row {bad[0] + 1:,} of {name} is {what}. Give 0 to leave a row out.{why}")
    if not values.any():
        raise InputError(f"All the weights in {name} are zero, so there is nothing to fit. Check that column.")
    are_whole = not (values % 1).any()
    if kind == "counts" and not are_whole:
        raise InputError(f"Counts must be whole numbers, and those in {name} are not. Use --weight-kind sampling.")
    sign = _sign_of_respondents(table, column, values) if are_whole and kind == "auto" else ""
    if are_whole and kind != "sampling" and not sign:
        if values.sum() > MOST_COUNTED_ROWS:
            raise InputError(
                f"The counts in {name} add up to over {MOST_COUNTED_ROWS:,.0f}. Use --weight-kind sampling."
            )
        return Weights(
            values,
            f"The weights in {name} are taken as counts, for {values.sum():,.0f} rows in all.",
            advice="If they are sampling weights, add --weight-kind sampling.",
        )
    shares = values / values.max()
    shares /= shares.sum()
    effective = max(2, round(1 / float(shares @ shares)))
    account = (
        f"The weights of the {np.count_nonzero(values):,} rows in {name} are taken as sampling weights, and scaled to "
        f"add up to Kish's effective sample size, {effective:,}, which the counts of rows then refer to. Code lengths "
        "and standard errors are approximate."
    )
    # Rounding makes rescaled weights the very same numbers.
    rounded = (shares * effective).astype(np.float32).astype(float)
    advice = f"They are whole numbers, but {sign}. If they count rows, add --weight-kind counts." if sign else ""
    return Weights(rounded * effective / rounded.sum(), account, False, advice)


def _sign_of_respondents(table: Table | None, column: Column | None, weights: Floats) -> str:
    """Why the rows seem to be people, and not distinct patterns with their counts; or ""."""
    positive = weights[weights > 0]
    is_large = positive.min() >= _LARGE_WEIGHT
    # Small whole numbers in `sample_weight` mean repeated rows throughout scikit-learn.
    if not table or (_COUNT_NAME.search(words_of(column.name)) if column else not is_large) or positive.max() == 1:
        return ""
    others = [own for own in table.columns if own is not column]
    if identifier(table) in others:
        return "the rows have IDs"
    if others and pl.DataFrame({own.name: own.cells for own in others}).n_unique() < 0.98 * table.rows:
        return "rows repeat the same answers"
    # Where most possible patterns never occur, some must occur just once or twice.
    is_sparse = sum(math.log(max(1, own.distinct)) for own in others) > math.log(10 * table.rows)
    return "no row has a small one" if is_large and is_sparse and np.ptp(positive) else ""
