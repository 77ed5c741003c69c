"""A weight for each row: counts, or sampling weights."""

from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError, unknown
from dnml.io.tables.missing_codes import blanked_by_codes
from dnml.io.tables.table import Table

MOST_COUNTED_ROWS = 1e10


class Weights(NamedTuple):
    values: Floats
    account: str = ""
    are_counts: bool = True
    advice: str = ""
    """For the user, and not for the methods paragraph."""


def weights_of(table: Table, given: Any, kind: str) -> Weights:
    """`given` names a column, holds a weight per row, or is None."""
    if kind not in ("auto", "counts", "sampling"):
        raise unknown("kind of weights", kind, ["auto", "counts", "sampling"])
    if given is None:
        return Weights(np.ones(table.rows))
    name = f"column {given!r}" if isinstance(given, str) else "sample_weight"
    values = (
        table.measurements([table.column(given)])[0] if isinstance(given, str) else np.array(np.asarray(given), float)
    )
    if values.shape != (table.rows,):
        raise InputError(f"{name} must hold one weight for each of the {table.rows:,} rows; got {values.shape}.")
    if len(bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))):
        what = "blank" if np.isnan(values[bad[0]]) else "negative" if values[bad[0]] < 0 else "infinite"
        why = blanked_by_codes([table.column(given)]) if isinstance(given, str) else ""
        raise InputError(f"The weight in row {bad[0] + 1:,} of {name} is {what}. Give 0 to leave a row out.{why}")
    if not values.any():
        raise InputError(f"All the weights in {name} are zero, so there is nothing to fit. Check that column.")
    are_whole = not (values % 1).any()
    if kind == "counts" and not are_whole:
        raise InputError(f"Counts must be whole numbers, and those in {name} are not. Use --weight-kind sampling.")
    if are_whole and kind != "sampling":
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
    return Weights(rounded * effective / rounded.sum(), account, are_counts=False)
