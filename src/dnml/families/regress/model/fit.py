"""What every method of regression takes and gives, in standard units."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.codes.subsets import sparse_subset_length
from dnml.records import stored

MOST_COLUMNS = 1_000
"""Of the design, in one subset."""


@dataclass(frozen=True, eq=False)
class Design:
    """Centred predictors. A variable is a run of columns whose variances add up to 1."""

    x: Floats
    """(columns, rows)"""
    starts: Ints
    """Each variable's first column, then the number of columns."""

    @property
    def variables(self) -> int:
        return len(self.starts) - 1

    @property
    def rows(self) -> int:
        return self.x.shape[1]

    @property
    def most(self) -> int:
        """The largest subset. Where some subset could fit anything, half the degrees of freedom."""
        degrees = self.rows - 1
        return min(self.variables, MOST_COLUMNS, degrees if len(self.x) < degrees else max(1, degrees // 2))

    def columns(self, variables: Iterable[int]) -> Ints:
        return np.array([j for v in variables for j in range(self.starts[v], self.starts[v + 1])], np.int64)

    def runs(self, variables: Iterable[int]) -> list[slice]:
        """Where each variable lies among `columns(variables)`."""
        widths = np.diff(self.starts)[list(variables)]
        return [slice(end - width, end) for width, end in zip(widths.tolist(), widths.cumsum().tolist(), strict=True)]


@stored("regression estimate")
@dataclass(frozen=True, eq=False)
class Estimate:
    columns: Ints
    """Of the design; all others have a coefficient of 0."""
    coefficients: Floats
    spread: Floats
    """The covariance of the intercept and the coefficients is spread' spread."""
    intercept: float = 0.0
    noise: float = 0.0
    """The errors' standard deviation."""
    degrees: float = math.inf

    def mean(self, x: Floats) -> Floats:
        """`x` holds this estimate's columns, as rows."""
        return self.intercept + self.coefficients @ x

    def variance(self, x: Floats) -> Floats:
        """Of `mean`."""
        return np.square(self.spread[:, :1] + self.spread[:, 1:] @ x).sum(axis=0)


def linear_estimate(columns: Ints, coefficients: Floats, spread: Floats, noise: float, rows: int) -> Estimate:
    """With centred predictors the intercept is 0, and independent of the coefficients."""
    bordered = np.zeros((len(spread) + 1, len(columns) + 1))
    bordered[0, 0], bordered[1:, 1:] = noise / math.sqrt(rows), spread
    return Estimate(columns, coefficients, bordered, 0.0, noise, rows - 1)


class Subset(NamedTuple):
    variables: tuple[int, ...]
    length: float
    log_likelihood: float
    parameters: int
    variance: float = 1.0
    """The prior variance of a coefficient that suits it best."""


class Penalised(NamedTuple):
    """The one fit of a published method."""

    subset: Subset
    estimate: Estimate
    savings: Floats | None = None


def subset_costs(items: int, sizes: Ints) -> Floats:
    return np.vectorize(sparse_subset_length)(items, sizes)


def exponent_costs(exponents: Ints, centre: float, width: float) -> Floats:
    """A complete code for a grid of powers, flat near its centre and with heavy tails."""
    costs = np.log1p(((exponents - centre) / width) ** 2)
    return costs + np.log(np.exp(-costs).sum())


def mixed_length(lengths: Floats) -> float:
    least = float(lengths.min())
    return least - math.log(np.exp(least - lengths).sum())


def weights_of(lengths: Floats) -> Floats:
    weights = np.exp(lengths.min() - lengths)
    return weights / weights.sum()
