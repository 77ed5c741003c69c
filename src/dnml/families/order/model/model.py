"""A fitted autoregression."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.families.order.model.recursion import OrderRecursion
from dnml.families.order.model.scores import EXACT
from dnml.families.order.model.window import run_lengths
from dnml.records import stored


class Forecast(NamedTuple):
    mean: Floats
    low: Floats
    high: Floats


@stored("autoregression")
@dataclass(frozen=True, eq=False)
class LagModel:
    centre: float
    drift: float
    """The intercept of the series less `centre`. Keeping the two apart saves digits."""
    coefficients: Floats
    standard_errors: Floats
    deviation: float
    """Of the errors."""
    latest: Floats
    """The end of the series, from its last run of `order` values without a gap."""

    @property
    def intercept(self) -> float:
        return self.drift + self.centre * (1 - float(self.coefficients.sum()))

    def predictions(self, values: Floats) -> Floats:
        """Of each value from those before it; NaN where one of them is missing."""
        predicted = np.full(len(values), self.centre + self.drift)
        for lag, coefficient in enumerate(self.coefficients, start=1):
            predicted[lag:] += coefficient * (values[:-lag] - self.centre)
        predicted[: len(self.coefficients)] = np.nan
        return predicted

    def lengths(self, values: Floats) -> Floats:
        errors = (values - self.predictions(values)) / self.deviation
        return math.log(self.deviation) + (math.log(2 * math.pi) + errors**2) / 2

    def latest_of(self, values: Floats) -> Floats:
        """What `latest` would be for these values. The centre stands in before their start."""
        order = len(self.coefficients)
        padded = np.concatenate([np.full(order + 1, self.centre), values])
        return padded[np.flatnonzero(run_lengths(~np.isnan(padded)) >= order - 1)[-1] + 1 - order :]

    def forecast(self, steps: int, deviations: float) -> Forecast:
        """The interval reaches this many standard deviations. It takes the coefficients as known."""
        order, oldest_first = len(self.coefficients), self.coefficients[::-1]
        path = np.concatenate([self.latest - self.centre, np.full(steps, np.nan)])
        response = np.concatenate([np.zeros(order), np.ones(steps)])
        for t in np.flatnonzero(np.isnan(path)).tolist():
            path[t] = self.drift + oldest_first @ path[t - order : t]
        for t in range(order + 1, order + steps):
            response[t] = oldest_first @ response[t - order : t]
        mean, reach = (
            self.centre + path[-steps:],
            deviations * self.deviation * np.sqrt(np.cumsum(response[order:] ** 2)),
        )
        return Forecast(mean, mean - reach, mean + reach)


def fit_lags(series: Floats, order: int, centre: float, unit: float) -> LagModel:
    """Least squares on every row of the standardised series that this order can use."""
    rows, plain = np.flatnonzero(run_lengths(~np.isnan(series)) >= order), OrderRecursion(series, order)
    plain.absorb(rows)
    deviation = math.sqrt(max(plain.squares[order] / (len(rows) - order - 1), EXACT))
    fitted, errors = plain.coefficients(), deviation * np.linalg.norm(np.linalg.inv(plain.factor[:, :-1]), axis=1)
    latest = centre + unit * series[rows[-1] + 1 - order :]
    return LagModel(centre, unit * float(fitted[0]), fitted[1:], errors[1:], unit * deviation, latest)
