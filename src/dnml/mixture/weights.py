"""What an analyst can ask for besides the number of groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError, unknown
from dnml.io.tables.choosing import ColumnSpec
from dnml.io.tables.missing_codes import blanked_by_codes
from dnml.io.tables.table import Table, named_columns

MOST_COUNTED_ROWS = 1e10


@dataclass(frozen=True)
class Study:
    weights: str | Floats | None = None
    """A column's name, or a weight per row."""
    weight_kind: str = "auto"
    select_variables: bool = False
    covariates: Sequence[str] = ()
    outcomes: Sequence[str] = ()
    compare: Sequence[str] = ()

    @property
    def asks_for_anything(self) -> bool:
        return self.weights is not None or self.select_variables or any([self.covariates, self.outcomes, self.compare])

    def reserving(self, table: Table, choice: ColumnSpec) -> ColumnSpec:
        """Columns with one of these jobs stay out of the fit."""
        jobs = {"a covariate": self.covariates, "an outcome": self.outcomes, "for comparison": self.compare}
        reserved = {column.name: job for job, names in jobs.items() for column in named_columns(table, names)}
        return replace(choice, reserved=reserved | ({self.weights: "weights"} if isinstance(self.weights, str) else {}))


class Weights(NamedTuple):
    values: Floats
    account: str = ""
    are_counts: bool = True
    advice: str = ""
    """For the user, and not for the methods paragraph."""


def weights_of(table: Table, study: Study) -> Weights:
    if study.weight_kind not in ("auto", "counts", "sampling"):
        raise unknown("kind of weights", study.weight_kind, ["auto", "counts", "sampling"])
    if study.weights is None:
        return Weights(np.ones(table.rows))
    name = f"column {study.weights!r}" if isinstance(study.weights, str) else "sample_weight"
    values = table.measurements([table.column(study.weights)])[0] if isinstance(study.weights, str) else study.weights
    if values.shape != (table.rows,):
        raise InputError(f"{name} must hold one weight for each of the {table.rows:,} rows; got {values.shape}.")
    if len(bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))):
        what = "blank" if np.isnan(values[bad[0]]) else "negative" if values[bad[0]] < 0 else "infinite"
        why = blanked_by_codes([table.column(study.weights)]) if isinstance(study.weights, str) else ""
        raise InputError(f"The weight in row {bad[0] + 1:,} of {name} is {what}. Give 0 to leave a row out.{why}")
    if not values.any():
        raise InputError(f"All the weights in {name} are zero, so there is nothing to fit. Check that column.")
    are_whole = not (values % 1).any()
    if study.weight_kind == "counts" and not are_whole:
        raise InputError(f"Counts must be whole numbers, and those in {name} are not. Use --weight-kind sampling.")
    if are_whole and study.weight_kind != "sampling":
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
