"""Columns as the search sees them, and the law of each one's noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from dnml.arrays import Floats, Ints
from dnml.families.changes.model import segments as seg
from dnml.families.changes.model.segments import CATEGORICAL, GAUSSIAN, OVERDISPERSED, OWN, POISSON, SHARED, Sums
from dnml.mixture.model.gaussian.data import recording_step

RHOS = (0.0, 0.2, 0.4, 0.6, 0.75, 0.85, 0.92, 0.99, 0.999)
"""The autocorrelations on offer."""
WANDERING = 0.99
_HAZES = tuple((rho, rho * share) for rho in (0.75, 0.85, 0.92) for share in (0.4, 0.6, 0.8))
"""For a column in one segment: the coefficients of an ARMA(1, 1), which is slow noise under a haze of fast noise."""
_SHAPES = (0.3, 1.0, 3.0, 10.0)
"""Of negative binomial counts."""
COARSE_SHARE = 0.05
"""The coarse code overlooks detail below this share of a column's variance."""
_MOST_CHAINED_LEVELS, _LEAST_SWITCHES = 6, 10
"""With fewer switches of category, a chain that seldom moves could not be told from changes."""
_SETTINGS_LENGTH = math.log(len(RHOS) * 2 * 256)


class Noise(NamedTuple):
    kind: int = GAUSSIAN
    rho: float = 0.0
    """For categories, 1 if each depends on the one before it."""
    nu: int = OWN
    variance: float = 1.0
    shape: float = 0.0
    haze: tuple[float, ...] = ()
    is_coarse: bool = False
    is_steady: bool = False
    """The column takes no part in the changes: it is one segment."""


@dataclass(frozen=True, eq=False)
class Signal:
    values: Floats
    """NaN for a blank or an outlier. Categories are numbered from 0."""
    levels: int = 0
    """Of categories."""
    shown: Floats | None = None
    """The values in the data's own units, if they were transformed."""
    extra: float = 0.0
    """The nats that lead from these values back to the data."""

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
        step = min(recording_step(self.present) / self.unit, max(0.5, self.is_count / self.unit))
        return max(step**2 / 12, 1e-13 * len(self.values))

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

    @cached_property
    def noises(self) -> list[Noise]:
        """Those on offer, but for their variances."""
        if not self.levels:
            shapes = [shape for shape in _SHAPES if self.unit**2 > self.centre * (1 + self.centre / shape / 3)]
            counts = [Noise(POISSON), *(Noise(OVERDISPERSED, shape=shape) for shape in shapes)]
            return [Noise(GAUSSIAN, rho) for rho in RHOS] + counts * self.is_count
        may_chain = self.levels <= _MOST_CHAINED_LEVELS and np.count_nonzero(np.diff(self.present)) >= _LEAST_SWITCHES
        return [Noise(CATEGORICAL, rho) for rho in (0.0, 1.0)[: 1 + int(may_chain)]]

    def settings_length(self, noise: Noise) -> float:
        return (
            _SETTINGS_LENGTH + self.is_count * math.log(2)
            if noise.kind == GAUSSIAN
            else math.log(2 if self.levels else 2 + 2 * len(_SHAPES))
        )

    def offset(self, noise: Noise) -> float:
        """What the length gains from stating the noise, and from going back to the data's units."""
        units = (noise.kind == GAUSSIAN) * len(self.present) * math.log(self.unit)
        return self.settings_length(noise) + units + self.extra

    def fill(self, noise: Noise, running: Floats, place: int) -> None:
        if noise.kind == GAUSSIAN:
            return seg.fill_gaussian(self.standard, noise.rho, running, place)
        rows = np.flatnonzero(~np.isnan(self.values)) + 1
        own = running[:, place : place + self.width(noise)]
        own[rows, 0] = 1
        if noise.kind == POISSON:
            own[rows, 1], own[rows, 2] = self.present, gammaln(self.present + 1)
        elif noise.kind == OVERDISPERSED:
            own[rows, 1] = self.present
            own[rows, 2] = gammaln(self.present + 1) - gammaln(self.present + noise.shape) + gammaln(noise.shape)
        else:
            codes = self.present.astype(np.int64)
            own[rows, 1 + codes + int(noise.rho) * self.levels * np.append(0, codes[:-1])] = 1
        np.cumsum(own, axis=0, out=own)

    def law(self, noise: Noise, place: int) -> Floats:
        law = np.zeros(seg.FIELDS)
        law[: seg.PRIOR] = noise.kind, place, noise.rho, noise.nu
        if noise.kind != GAUSSIAN:
            law[seg.LEVELS], law[seg.CONTEXTS] = self.levels, self.levels ** int(noise.rho)
            law[seg.PRIOR], law[seg.NU] = 0 if self.levels else 1 / self.centre, noise.shape
            return law
        seg.set_variance(law[None], 0, float(noise.nu), noise.variance)
        law[seg.FLOOR] = max(self.floor * (1 + noise.rho**2), COARSE_SHARE * noise.is_coarse)
        law[seg.LEVEL] = math.log(2 * self.span) - math.log(1 - noise.rho**2) / 2
        law[seg.SLOPE], law[seg.HAS_BLANKS] = math.log(self.span * 2**0.5), len(self.present) < len(self.values)
        return law


class Segmentation(NamedTuple):
    length: float
    bounds: Ints
    """0, the changes, and the number of rows."""
    noises: tuple[Noise, ...]

    @property
    def k(self) -> int:
        return len(self.bounds) - 2


class Signals:
    """Columns of equal length."""

    def __init__(self, columns: Sequence[Signal]) -> None:
        self.columns, self.rows = columns, len(columns[0].values)
        levels = max(column.levels for column in columns)
        self._log_gammas = gammaln(np.arange((2 if levels else 1) * self.rows + levels + SHARED + 3) / 2)
        whole = np.array([0, self.rows])
        blocks = np.linspace(0, self.rows, max(2, int(math.sqrt(self.rows) / 2)) + 1).astype(np.int64)
        steady, local = zip(*(self._best_noises(column, [whole, blocks]) for column in columns), strict=True)
        steady = tuple(min(own, self._hazy(column, own[1])) for column, own in zip(columns, steady, strict=True))
        self._steady_lengths = np.array([length for length, _ in steady])
        length = float(self._steady_lengths.sum()) + seg.places_length(self.rows, 0)
        self.unchanged = Segmentation(length, whole, tuple(noise for _, noise in steady))
        self.local_noises = tuple(noise for _, noise in local)
        """Within short blocks, where changes do not pass for autocorrelation."""
        self.grid = 1
        """The rows between the places that a search tries. It grows when a search takes too long."""

    def sums(self, noises: Sequence[Noise]) -> Sums:
        """Of the columns that are not steady."""
        return self.sums_of([pair for pair in zip(self.columns, noises, strict=True) if not pair[1].is_steady])

    def sums_of(self, pairs: Sequence[tuple[Signal, Noise]]) -> Sums:
        places = list(accumulate((column.width(noise) for column, noise in pairs), initial=0))
        running, laws = np.zeros((self.rows + 1, places[-1])), []
        for (column, noise), place in zip(pairs, places, strict=False):
            column.fill(noise, running, place)
            laws.append(column.law(noise, place))
        return Sums(running, np.array(laws), self._log_gammas)

    def scored(self, sums: Sums, noises: tuple[Noise, ...], bounds: Ints) -> Segmentation:
        length = seg.segments_length(sums, bounds) + seg.places_length(self.rows, len(bounds) - 2)
        for column, noise, steady in zip(self.columns, noises, self._steady_lengths.tolist(), strict=True):
            length += steady if noise.is_steady else column.offset(noise)
        moving = sum(not noise.is_steady for noise in noises)
        return Segmentation(length + (len(bounds) > 2) * self.subset_length(moving), bounds, noises)

    def refitted(self, segmentations: Sequence[Ints]) -> list[Segmentation]:
        """Each under the noise, and with the steady columns, that make it shortest."""
        fits, counts = [], range(1, len(self.columns) + 1)
        subsets = np.array([self.subset_length(count) for count in counts])
        by_column = [self._best_noises(column, segmentations) for column in self.columns]
        for bounds, *best in zip(segmentations, *by_column, strict=True):
            growths = np.array([length for length, _ in best]) - self._steady_lengths
            order = growths.argsort(kind="stable")
            totals = growths[order].cumsum() + subsets
            moving = set(order[: totals.argmin() + 1].tolist())
            noises = tuple(
                noise if j in moving else self.unchanged.noises[j]._replace(is_steady=True)
                for j, (_, noise) in enumerate(best)
            )
            length = float(self._steady_lengths.sum() + totals.min()) + seg.places_length(self.rows, len(bounds) - 2)
            fits.append(Segmentation(length, bounds, noises) if len(bounds) > 2 else self.unchanged)
        return fits

    def subset_length(self, moving: int) -> float:
        """To say how many columns change, and which."""
        return math.log(len(self.columns) * math.comb(len(self.columns), moving))

    def _hazy(self, column: Signal, plain: Noise) -> tuple[float, Noise]:
        """The column in one segment under the best of the hazes. `plain` stays the law for any search."""
        if plain.kind != GAUSSIAN or not 0 < plain.rho < WANDERING:
            return math.inf, plain
        values = np.empty(self.rows)
        haze = min(_HAZES, key=lambda own: seg.whiten(column.standard, own[0], own[1], values))
        seg.whiten(column.standard, haze[0], haze[1], values)
        seg.fill_gaussian(values, 0.0, running := np.zeros((self.rows + 1, seg.GAUSSIAN_WIDTH)), 0)
        laws, whole = column.law(Noise(), 0)[None], np.array([0, self.rows])
        length = min(seg.try_variances(running, laws, self._log_gammas, whole, 0)[1:])
        # Beyond its own name, it pays as much as the place of a change, since it can mimic any small shift.
        return length + column.offset(plain) + math.log(len(_HAZES) * self.rows), plain._replace(haze=haze)

    def _best_noises(self, column: Signal, segmentations: Sequence[Ints]) -> list[tuple[float, Noise]]:
        best = [(math.inf, Noise())] * len(segmentations)
        running = np.zeros((self.rows + 1, seg.GAUSSIAN_WIDTH))
        for base in column.noises:
            if base.kind != GAUSSIAN:
                running = np.zeros((self.rows + 1, column.width(base)))
            column.fill(base, running, 0)
            sums, offset = Sums(running, column.law(base, 0)[None], self._log_gammas), column.offset(base)
            for number, bounds in enumerate(segmentations):
                if base.kind == GAUSSIAN:
                    variance, own, shared = seg.try_variances(*sums, bounds, 0)
                    length, nu = min((own, OWN), (shared, SHARED))
                else:
                    length, nu, variance = seg.segments_length(sums, bounds), OWN, 1.0
                if length + offset < best[number][0]:
                    best[number] = length + offset, Noise(base.kind, base.rho, nu, variance, base.shape)
        return best
