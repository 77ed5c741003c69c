"""Columns as the search sees them, and the law of each one's noise."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import gammaln

from dnml.arrays import Floats, Ints
from dnml.families.changes.model import segments as seg
from dnml.families.changes.model.segments import CATEGORICAL, GAUSSIAN, POISSON, Sums
from dnml.mixture.model.gaussian.data import recording_step

RHOS = (0.0, 0.2, 0.4, 0.6, 0.75, 0.85, 0.92, 0.99)
"""The autocorrelations on offer. The last stands for a series that wanders."""
OWN, SHARED = 2, 256
"""As many imagined values hold a segment's variance to the typical one."""
COARSE_SHARE = 0.05
"""The coarse code overlooks detail below this share of a column's variance."""
_MOST_CHAINED_LEVELS = 6
_SETTINGS_LENGTH = math.log(len(RHOS) * 2 * 128)


class Noise(NamedTuple):
    kind: int = GAUSSIAN
    rho: float = 0.0
    """For categories, 1 if each depends on the one before it."""
    nu: int = OWN
    variance: float = 1.0
    is_coarse: bool = False


@dataclass(frozen=True, eq=False)
class Signal:
    values: Floats
    """NaN for a blank or an outlier. Categories are numbered from 0."""
    levels: int = 0
    """Of categories."""

    @cached_property
    def present(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def centre(self) -> float:
        return float(self.present.mean())

    @cached_property
    def unit(self) -> float:
        return float(self.present.std()) or 1.0

    @cached_property
    def standard(self) -> Floats:
        return (self.values - self.centre) / self.unit

    @cached_property
    def floor(self) -> float:
        """The variance of rounding, in the record or in the running sums."""
        # Where a few levels recur exactly, the gaps between them are no rounding.
        step = recording_step(self.present) / self.unit
        return max(min(step, 1.0 if self.is_count else 0.5) ** 2 / 12, 1e-13 * len(self.values))

    @cached_property
    def span(self) -> float:
        return max(float(np.ptp(self.present)) / self.unit, 1.0)

    @cached_property
    def is_count(self) -> bool:
        values = self.present
        return bool(values.min() >= 0 and 0 < values.max() < 1e6 and (values == np.round(values)).all())

    def width(self, noise: Noise) -> int:
        if noise.kind == CATEGORICAL:
            return 1 + self.levels ** (1 + int(noise.rho))
        return seg.GAUSSIAN_WIDTH if noise.kind == GAUSSIAN else 3

    def offset(self, noise: Noise) -> float:
        """What the length gains from stating the noise, and from going back to the data's units."""
        if noise.kind == GAUSSIAN:
            return _SETTINGS_LENGTH + len(self.present) * math.log(self.unit) + self.is_count * math.log(2)
        return math.log(2)

    def fill(self, noise: Noise, running: Floats, place: int) -> None:
        if noise.kind == GAUSSIAN:
            return seg.fill_gaussian(self.standard, noise.rho, running, place)
        rows = np.flatnonzero(~np.isnan(self.values)) + 1
        own = running[:, place : place + self.width(noise)]
        own[rows, 0] = 1
        if noise.kind == POISSON:
            own[rows, 1], own[rows, 2] = self.present, gammaln(self.present + 1)
        else:
            codes = self.present.astype(np.int64)
            own[rows, 1 + codes + int(noise.rho) * self.levels * np.append(0, codes[:-1])] = 1
        np.cumsum(own, axis=0, out=own)

    def law(self, noise: Noise, place: int) -> Floats:
        law = np.zeros(seg.FIELDS)
        law[: seg.PRIOR] = noise.kind, place, noise.rho, noise.nu
        if noise.kind != GAUSSIAN:
            law[seg.LEVELS], law[seg.CONTEXTS] = self.levels, self.levels ** int(noise.rho)
            law[seg.PRIOR] = 1 / self.centre if noise.kind == POISSON else 0
            return law
        prior = law[seg.PRIOR] = noise.nu * noise.variance
        law[seg.FLOOR] = max(self.floor * (1 + noise.rho**2), COARSE_SHARE * noise.is_coarse)
        law[seg.LEVEL] = math.log(2 * self.span) - math.log(1 - noise.rho**2) / 2
        law[seg.LEVEL] += math.lgamma(noise.nu / 2) - noise.nu / 2 * math.log(math.pi * prior)
        law[seg.SLOPE], law[seg.HAS_BLANKS] = math.log(self.span * 2**0.5), len(self.present) < len(self.values)
        return law


class Signals:
    """Columns of equal length."""

    def __init__(self, columns: Sequence[Signal]) -> None:
        self.columns, self.rows = columns, len(columns[0].values)
        levels = max(column.levels for column in columns)
        self._log_gammas = gammaln(np.arange((2 if levels else 1) * self.rows + levels + SHARED + 3) / 2)

    def sums(self, noises: Sequence[Noise]) -> Sums:
        pairs = list(zip(self.columns, noises, strict=True))
        places = np.cumsum([0, *(column.width(noise) for column, noise in pairs)]).tolist()
        running, laws = np.zeros((self.rows + 1, places[-1])), []
        for (column, noise), place in zip(pairs, places, strict=False):
            column.fill(noise, running, place)
            laws.append(column.law(noise, place))
        return Sums(running, np.array(laws), self._log_gammas)

    def offset(self, noises: Sequence[Noise]) -> float:
        return sum(column.offset(noise) for column, noise in zip(self.columns, noises, strict=True))

    def best_noises(self, *segmentations: Ints) -> list[tuple[Noise, ...]]:
        """For each segmentation, the law of each column under which it is shortest."""
        by_column = [list(self._tried(column, segmentations)) for column in self.columns]
        return [
            tuple(min(own for number, *own in tried if number == wanted)[1] for tried in by_column)  # type: ignore[misc]
            for wanted in range(len(segmentations))
        ]

    def _tried(self, column: Signal, segmentations: Sequence[Ints]) -> Iterator[tuple[int, float, Noise]]:
        if column.levels:
            bases = [Noise(CATEGORICAL, rho) for rho in (0.0, 1.0)[: 1 + (column.levels <= _MOST_CHAINED_LEVELS)]]
        else:
            bases = [Noise(GAUSSIAN, rho) for rho in RHOS] + [Noise(POISSON)] * column.is_count
        running = np.zeros((self.rows + 1, seg.GAUSSIAN_WIDTH))
        for base in bases:
            if base.kind != GAUSSIAN:
                running = np.zeros((self.rows + 1, column.width(base)))
            column.fill(base, running, 0)
            for number, bounds in enumerate(segmentations):
                noises = [base]
                if base.kind == GAUSSIAN:
                    typical = seg.typical_variance(running, column.law(base, 0)[None], bounds)
                    variance = 2 ** (round(2 * math.log2(typical)) / 2)
                    noises = [base._replace(nu=nu, variance=variance) for nu in (OWN, SHARED)]
                for noise in noises:
                    length = seg.total_length(Sums(running, column.law(noise, 0)[None], self._log_gammas), bounds)
                    yield number, length + column.offset(noise), noise


def outliers_in(values: Floats) -> Ints:
    """One or two values in a row, so far from their neighbours that naming them is shorter than calling them noise."""
    rows = np.flatnonzero(~np.isnan(values))
    if len(present := values[rows]) < 10:
        return rows[:0]
    steps = np.abs(np.diff(present, prepend=present[1]))
    # The median step between Gaussian values is 0.954 of their deviation.
    usual = max(float(np.median(steps)), recording_step(present)) / 0.954
    gaps, reach = np.abs(present - median_filter(present, 5, mode="mirror")), math.sqrt(2 * math.log(10 * len(rows)))
    far = np.flatnonzero(gaps > reach * usual)
    nearby = steps[np.clip(far[:, None] + np.arange(-10, 11), 0, len(rows) - 1)]
    return rows[far[gaps[far] > reach * np.median(nearby, axis=1) / 0.954]]
