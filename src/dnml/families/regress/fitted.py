"""A fitted regression over named columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from dnml.arrays import Floats, Ints
from dnml.families.regress.encoding import Encoding
from dnml.families.regress.model.fit import Estimate
from dnml.interface.assigning import TableModel
from dnml.io.tables.choosing import matching_columns
from dnml.io.tables.columns import Column
from dnml.io.tables.recoding import recoded
from dnml.io.tables.table import Table
from dnml.online.predictor import Prediction
from dnml.records import stored
from dnml.report.assignment import Assignment


class Predictions(NamedTuple):
    """For a two-valued target, of the probability of the second value."""

    mean: Floats
    low: Floats
    high: Floats
    deviation: Floats
    linear: Floats
    """The log-odds, or the target in standard units."""


@stored("regression")
@dataclass(frozen=True, eq=False)
class FittedRegression(TableModel):
    encoding: Encoding
    estimate: Estimate
    centre: float
    unit: float
    classes: Sequence[Any]
    selected: Ints
    inclusion: Floats
    """By variable; NaN for a method that gives none."""

    @property
    def columns(self) -> Sequence[str]:
        return self.encoding.names

    def coefficients(self) -> tuple[dict[str, float], float]:
        """Of every term of every variable, and the intercept."""
        encoding, estimate = self.encoding, self.estimate
        terms, weights = encoding.terms(estimate.columns, self.unit * estimate.coefficients)
        every = [
            encoding.term(v, code)
            for v in range(len(encoding.names))
            for code in (range(1, len(encoding.levels[v])) if v in encoding.levels else [-1])
        ]
        values = dict.fromkeys(every, 0.0) | dict(zip((name for _, name in terms), weights.tolist(), strict=True))
        return values, self.centre + self.unit * float(estimate.mean(encoding.origin(estimate.columns)))

    def values_in(self, table: Table) -> tuple[Floats, list[str]]:
        """Only the variables that predict need be there."""
        encoding, needed = self.encoding, np.unique(self.encoding.owners[self.estimate.columns]).tolist()
        columns = dict(zip(needed, matching_columns(table, [encoding.names[v] for v in needed]), strict=True))
        coded, numeric = [v for v in needed if v in encoding.keys], [v for v in needed if v not in encoding.keys]
        values = np.zeros((len(encoding.names), table.rows))
        values[numeric] = table.measurements([columns[v] for v in numeric])
        known = ([own[v] for v in coded] for own in (encoding.keys, encoding.levels))
        codes, notes = recoded([columns[v] for v in coded], next(known), next(known), table.rows)
        values[coded] = np.where(codes < 0, np.nan, codes)
        return values, notes

    def predict(self, values: Floats, level: float = 0.95) -> Predictions:
        estimate, x = self.estimate, self.encoding.encode(values, self.estimate.columns)
        mean, variance = estimate.mean(x), estimate.variance(x) + estimate.noise**2
        reach = np.sqrt(variance) * Prediction(0, 1, estimate.degrees).interval(level)[1]
        if self.classes:
            chance = expit(mean)
            return Predictions(chance, expit(mean - reach), expit(mean + reach), np.sqrt(chance * (1 - chance)), mean)
        centre, reach = self.centre + self.unit * mean, self.unit * reach
        return Predictions(centre, centre - reach, centre + reach, self.unit * np.sqrt(variance), mean)

    def assign_table(self, table: Table, ids: Column | None) -> Assignment:
        return self.assignment(*self.values_in(table), ids)

    def assignment(self, values: Floats, notes: Sequence[str], ids: Column | None) -> Assignment:
        mean, low, high, *_ = self.predict(values)
        columns = {f"probability_{self.classes[1]}" if self.classes else "predicted": mean, "low": low, "high": high}
        return Assignment.of(values.shape[1], ids, columns, notes=notes)
