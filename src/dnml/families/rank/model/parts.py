"""Non-negative matrix and tensor factorisation as a family: a sum of rank-one parts over a constant background."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import sparse

from dnml.arrays import Floats, Ints
from dnml.families.rank.model.cells import Cells, Factors, cells_of, leading
from dnml.families.rank.model.fit import BITS_BACK, SPECTRAL, FactorFit, assessment_of
from dnml.families.rank.model.gaussian import FactorLength, gaussian_length, noise_length
from dnml.families.rank.model.poisson import counts_of, fit_counts
from dnml.families.rank.model.principal import plain_noise_lengths
from dnml.families.rank.model.priors import header_length
from dnml.families.rank.model.squares import descend
from dnml.numerics.stop import Stop
from dnml.search.contract import FitScores, Size, deviances, nats
from dnml.search.learner import IterativeLearner
from dnml.search.resampling import four_fifths

SMALL = 100_000
"""Stored cells up to which more starts cost little."""
REACH_OF_PARTS = 11.0
"""Nats of `spectral` within which a rank is plausible. Parts overlap, so more hide under the noise than for PCA."""
_LEAST_SKETCH = 32


class Effort(NamedTuple):
    starts: int
    first_sweeps: int
    fitting_slack: float
    coding_slack: float
    """Multiples of the tolerance."""


_THOROUGH, _USUAL, _HASTY = Effort(3, 20, 1, 1), Effort(1, 12, 1, 10), Effort(0, 6, 50, 50)


class Parts(IterativeLearner[FactorFit]):
    """Gaussian noise. The search runs on `cells`: the data, divided by `unit`."""

    smallest = 0
    ceiling = 50
    has_even_noise = True
    """Only then do the singular values say how many parts there are."""

    def __init__(self, values: Any) -> None:
        self.values = values
        self.cells, self.backgrounds = self._prepare(values)
        shape = self.cells.shape
        self.largest = math.prod(shape) // max(shape)
        self.is_small = self.cells.stored <= SMALL
        self.survivors = (2,) if self.is_small else (1,)
        self.tolerance = 0.002 * sum(shape)
        self.tie = 5 * self.tolerance
        first = self.cells.sketched(_LEAST_SKETCH)
        spectrum = first.spectrum()
        self.cells = self.cells.with_exact_floor(spectrum)
        self._sketches = {_LEAST_SKETCH: replace(self.cells, sketch=first.sketch)}
        # A clear gap needs no second opinion, which is slow for a large matrix.
        side = 500 if len(_gaps(spectrum)) else 2_000
        self.spectral = plain_noise_lengths(values, side) if self.has_even_noise else []
        limit = min(self.spectral, default=0) + REACH_OF_PARTS
        plausible = (k for k, length in enumerate(self.spectral) if length <= limit)
        self.least_top = max(plausible, default=0)
        self.watched = (SPECTRAL, BITS_BACK) if self.spectral else (BITS_BACK,)
        self.criteria = nats(*self.watched[::-1]) | deviances("bic", "aic")

    def _prepare(self, values: Any) -> tuple[Cells, list[Floats]]:
        flat = values.data if sparse.issparse(values) else values
        self.unit = float(max(np.nanmax(flat), -np.nanmin(flat)))
        return cells_of(values / self.unit), [np.ones(size) for size in values.shape]

    def starts(self, size: Size) -> int:
        return self._effort(size.k).starts

    def start(self, size: Size, number: int, rng: Generator) -> FactorFit:
        height = (math.sqrt(self.cells.squares / self.cells.observed) / (size.k + 1)) ** (1 / len(self.backgrounds))
        factors = [np.vstack([rng.exponential(height, (size.k, len(b))), b]) for b in self.backgrounds]
        factors[-1][-1] *= max(0.0, self.cells.values.min()) / math.prod(b.max() for b in self.backgrounds)
        return FactorFit(size, factors)

    def adapt(self, fit: FactorFit, size: Size, rng: Generator) -> list[FactorFit]:
        k = fit.size.k
        if size.k < k:
            gram = reduce(np.multiply, (f[:-1] @ f[:-1].T for f in fit.factors))
            # The others can best stand in for the component with the least length outside their span.
            spare = np.argsort(-np.diag(np.linalg.inv(gram + 1e-10 * gram.max() * np.eye(k))))[: self.survivors[0]]
            return [FactorFit(size, [np.delete(f, r, axis=0) for f in fit.factors]) for r in spare]
        fresh = self.start(size, 0, rng).factors
        grown = [[np.vstack([0.3 * new[:1], f]) for new, f in zip(fresh, fit.factors, strict=True)]]
        if k:
            grown.append(_split(fit.factors, rng))
        return [FactorFit(size, factors) for factors in grown]

    def improve(self, fit: FactorFit, round_: int, stop: Stop) -> FactorFit:
        effort = self._effort(fit.size.k)
        sweeps, tolerance = 1000 if round_ else effort.first_sweeps, self.tolerance * effort.fitting_slack
        found = descend(self._quick(fit.size.k), fit.factors, self.backgrounds[-1], sweeps, tolerance, stop)
        return FactorFit(fit.size, found.factors, (found.loss,), found.converged)

    def finish(self, fit: FactorFit, stop: Stop) -> FactorFit:
        cells, quick, factors, loss = self.cells, self._quick(fit.size.k), fit.factors, fit.losses[0]
        if quick.sketch:
            factors, loss, _ = descend(cells, factors, self.backgrounds[-1], 1, self.tolerance, stop)
        error = cells.observed * max(0.0, math.exp(2 * loss / cells.observed) - cells.least_variance)
        tolerance = self.tolerance * self._effort(fit.size.k).coding_slack
        length = gaussian_length(cells, quick, factors, error, tolerance, stop)
        units = cells.observed * math.log(self.unit)
        likelihood, length = -noise_length(cells, error).data - units, length._replace(data=length.data + units)
        details = {"residual_sd": self.unit * math.sqrt(error / cells.observed)}
        return self._finished(fit, [*factors[:-1], factors[-1] * self.unit], likelihood, length, details)

    def assess(self, fit: FactorFit, stop: Stop) -> FitScores:
        k, shape = fit.size.k, self.cells.shape
        found = assessment_of(fit, BITS_BACK, k * (sum(shape) - len(shape) + 1) + 2, self.cells.observed, k)
        return replace(found, scores={**found.scores, SPECTRAL: self.spectral[k]}) if k < len(self.spectral) else found

    def decide(self, winners: Mapping[str, FactorFit]) -> tuple[str, str]:
        """There are at least as many parts as linear factors, and bits-back misses weak ones that overlap."""
        if SPECTRAL not in winners or winners[SPECTRAL].size.k < winners[BITS_BACK].size.k + 2:
            return BITS_BACK, ""
        return SPECTRAL, (
            f"The singular values show {winners[SPECTRAL].size.k} factors, so they decide. The factors are weak and "
            "overlap, which makes their number surer than their shapes."
        )

    def subsample(self, rng: Generator) -> "Parts":
        return type(self)(self.values[four_fifths(self.values.shape[0], rng)])

    def _finished(
        self, fit: FactorFit, factors: Factors, likelihood: float, length: FactorLength, details: dict[str, float]
    ) -> FactorFit:
        terms = {"data": length.data, "factors": length.factors + header_length(fit.size.k, self.cells.shape)}
        return replace(fit, factors=factors, log_likelihood=likelihood, terms=terms, details=details)

    def _effort(self, k: int) -> Effort:
        """In a large matrix whose spectrum has a clear gap, only the sizes beside the gap need a close fit."""
        if self.is_small:
            return _THOROUGH
        if not self.has_even_noise or len(self.cells.shape) > 2 or len(spectrum := self._quick(k).spectrum()) < k + 3:
            return _USUAL
        # The background may add one to the rank, and an exact rank says too little of the non-negative one.
        gaps = _gaps(spectrum)
        return _HASTY if len(gaps) and spectrum[-1] > 1e-12 * spectrum[0] and abs(k - gaps[-1]) > 1 else _USUAL

    def _quick(self, k: int) -> Cells:
        """A sketch whose rank depends on k alone, so the range of the search never matters."""
        rank = max(_LEAST_SKETCH, 1 << (k + 7).bit_length())
        if rank not in self._sketches:
            self._sketches[rank] = self.cells.sketched(rank)
        return self._sketches[rank]


class CountParts(Parts):
    """Poisson noise. The search runs by least squares on counts scaled to about equal variance."""

    has_even_noise = False

    def _prepare(self, values: Any) -> tuple[Cells, list[Floats]]:
        raw = cells_of(values)
        self.counts = counts_of(raw.shape, raw.values, raw.blanks, raw.observed)
        grid, modes = raw.values.sum(axis=1).reshape(raw.shape[:-1]), range(len(raw.shape) - 1)
        totals = [*(grid.sum(axis=tuple(m for m in modes if m != mode)) for mode in modes), raw.values.sum(axis=0)]
        # The offset keeps nearly empty rows from being blown up.
        weights = [1 / np.sqrt(total / total.mean() + 0.1) for total in totals]
        by_row = leading([weight[None] for weight in weights])[0]
        if sparse.issparse(values):
            return cells_of(sparse.diags_array(by_row) @ values @ sparse.diags_array(weights[-1])), weights
        return cells_of(values * np.outer(by_row, weights[-1]).reshape(raw.shape)), weights

    def finish(self, fit: FactorFit, stop: Stop) -> FactorFit:
        rough = [factor / weight for factor, weight in zip(fit.factors, self.backgrounds, strict=True)]
        factors, likelihood, length = fit_counts(
            self.counts, rough, self.tolerance * (0.25 if self.is_small else 2), stop
        )
        return self._finished(fit, factors, likelihood, length, {"dispersion": length.noise})


def _gaps(spectrum: Floats) -> Ints:
    """The ranks after which it drops sharply. The drop after the first value, which holds the mean, says nothing."""
    return np.flatnonzero(spectrum[1:-1] > 3 * spectrum[2:]) + 2


def _split(factors: Factors, rng: Generator) -> list[Floats]:
    """Halve one component, a strong one by preference, in two different ways."""
    strength = reduce(np.multiply, (np.linalg.norm(f[:-1], axis=1) for f in factors)) ** 2 + 1e-300
    r = rng.choice(len(strength), p=strength / strength.sum())
    halves = []
    for factor in factors:
        share = rng.uniform(0.1, 0.9, factor.shape[1])
        pair = 2 * 0.5 ** (1 / len(factors)) * factor[r] * np.array([share, 1 - share])
        halves.append(np.vstack([pair, np.delete(factor, r, axis=0)]))
    return halves
