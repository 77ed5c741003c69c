"""Sequences laid end to end, and the ways of reading their columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dnml.arrays import Codes, Flags, Floats, Ints
from dnml.families.states.model.carrying import Carry, slope_price
from dnml.families.states.model.emissions import CategoryRows, CountRows, Emissions, GaussianRows
from dnml.mixture.model.gaussian.data import SKETCH_COLUMNS, Scaling
from dnml.records import stored

_STRETCH = 200
"""Long sequences are sampled in stretches of this many rows."""


@stored("state-reading")
class Roles(NamedTuple):
    """Which of the columns, by number, each kind of emission takes."""

    measured: Ints
    covariance: str
    items: Ints
    counted: Ints


@dataclass(frozen=True, eq=False)
class Sequences:
    numbers: Floats
    """(columns, rows), NaN for a blank or a column of words."""
    answers: Codes
    """The same columns as categories, -1 for a blank or a column that no variant reads so."""
    is_first: Flags
    levels: Ints
    scaling: Scaling
    variants: Mapping[str, Roles]
    """The first is the one that fresh starts use."""
    carry: Carry | None = None
    """Of the first variant's measurements."""

    @property
    def continuous(self) -> list[str]:
        """The variants that read the same columns as measurements as the first does, if it has any."""
        count = len(self.first.measured)
        return [name for name, roles in self.variants.items() if len(roles.measured) == count > 0]

    @property
    def first(self) -> Roles:
        return next(iter(self.variants.values()))

    def carrying(self, carry: Carry | None) -> "Sequences":
        if carry is None:
            return self
        variants = {name + carry.suffix: self.variants[name] for name in self.continuous}
        return replace(self, variants=variants, carry=carry)

    @cached_property
    def emitted(self) -> tuple[Floats, float]:
        """The numbers without what carries over, and the logarithm of that change's Jacobian."""
        if self.carry is None:
            return self.numbers, 0.0
        numbers, own = self.numbers.copy(), self.first.measured
        numbers[own], log_jacobian = self.carry.innovations(numbers[own], self.is_first, self.scaling.center[own])
        return numbers, log_jacobian

    @property
    def rows(self) -> int:
        return len(self.is_first)

    @cached_property
    def is_seen(self) -> Flags:
        return np.asarray(~np.isnan(self.numbers).all(axis=0) | (self.answers >= 0).any(axis=0))

    @cached_property
    def emissions(self) -> dict[str, Emissions]:
        found, points, (numbers, log_jacobian) = {}, {}, self.emitted
        lags = 0 if self.carry is None else len(self.carry.slopes)
        for name, (measured, covariance, items, counted) in self.variants.items():
            kinds: list[GaussianRows | CategoryRows | CountRows] = []
            if len(measured):
                if (key := measured.tobytes()) not in points:
                    scaling = Scaling(*(values[measured] for values in vars(self.scaling).values()))
                    points[key] = GaussianRows.points_of(numbers[measured], scaling)
                kinds.append(GaussianRows(points[key], covariance))
            if len(items):
                kinds.append(CategoryRows.of(self.answers[items], self.levels[items]))
            if len(counted):
                kinds.append(CountRows.of(self.numbers[counted], self.scaling.center[counted]))
            found[name] = Emissions(kinds, lags, lags * slope_price(self.rows), log_jacobian)
        return found

    @cached_property
    def sketch(self) -> Floats:
        """(rows, few columns) without blanks: enough to propose starts and splits from."""
        roles = self.first
        numeric = np.concatenate([roles.measured, roles.counted])
        columns = [*np.nan_to_num(self.scaling.apply(self.emitted[0])[numeric])]
        for j in roles.items:
            marks = self.answers[j] == np.arange(min(self.levels[j], SKETCH_COLUMNS))[:, None]
            columns += [*(marks - marks.mean(axis=1, keepdims=True)) * (self.answers[j] >= 0) * 1.5]
        rows = np.array(columns).T
        if rows.shape[1] > SKETCH_COLUMNS:
            thinned = rows[:: -(-len(rows) // 2_000)]
            rows = rows @ np.linalg.svd(thinned, full_matrices=False)[2][:SKETCH_COLUMNS].T
        return np.ascontiguousarray(rows)

    def smoothed(self, values: Floats, reach: int) -> Floats:
        """The mean of each row of `values` and its neighbours in the same sequence."""
        at, opens = np.arange(self.rows), np.append(np.flatnonzero(self.is_first), self.rows)
        own, totals = np.cumsum(self.is_first), np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
        low, high = np.maximum(at - reach, opens[own - 1]), np.minimum(at + reach + 1, opens[own])
        return ((totals[high] - totals[low]).T / (high - low)).T

    def drawn(self, share: float, rng: np.random.Generator) -> tuple["Sequences", Ints]:
        """That share of the short sequences and of the stretches of long ones, and the rows that it holds."""
        at, stretch = np.arange(self.rows), min(_STRETCH, max(10, self.rows // 20))
        pieces = np.cumsum((at - np.maximum.accumulate(at * self.is_first)) % stretch == 0) - 1
        rows = np.flatnonzero((rng.permutation(pieces[-1] + 1) < share * (pieces[-1] + 1))[pieces])
        is_first = self.is_first[rows] | (np.diff(rows, prepend=-2) > 1)
        part = replace(self, numbers=self.numbers[:, rows], answers=self.answers[:, rows], is_first=is_first)
        if self.carry and self.carry.levels is not None:
            part = replace(part, carry=self.carry._replace(levels=self.carry.levels[:, rows]))
        return part, rows
