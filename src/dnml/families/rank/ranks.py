"""Probabilistic PCA as the search sees it: every rank at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.codes.criteria import classical_scores
from dnml.errors import InputError
from dnml.families.rank.model import principal
from dnml.families.rank.model.correlations import Moments, pearson, polychoric
from dnml.families.rank.model.filling import filled_ranks
from dnml.families.rank.model.fit import MAJOR, SPECTRAL
from dnml.families.rank.model.major import major_lengths
from dnml.families.rank.model.principal import EQUAL, UNEQUAL, Rank, shortest
from dnml.families.rank.model.scatter import Scatter
from dnml.io.matrices.matrix import Matrix
from dnml.search.contract import Candidate, Criteria, Explored, Family, FitScores, Size, deviances, nats
from dnml.search.path import along_path, followed
from dnml.search.resampling import four_fifths
from dnml.search.settings import Settings
from dnml.search.workers import Workers, task_rng

POLYCHORIC = "polychoric"
_MOST_REPEATED_CELLS = 2_000_000


class Curves(NamedTuple):
    by_noise: Sequence[Sequence[Rank]]
    """The first is reported. Unless the noise was named as equal, the last has unequal noise."""
    derived: Sequence[int] = ()
    is_exact: bool = False
    moments: Moments | None = None

    @property
    def paid(self) -> int:
        """How many factors the spectral code pays for, whatever the units."""
        return shortest(self.by_noise[-1])


@dataclass(frozen=True, eq=False)
class Ranks(Family[Curves]):
    matrix: Matrix
    """Every column varies."""
    noise: str
    weights: Floats | None = None
    is_polychoric: bool = False
    given: Moments | None = None
    """In place of the matrix."""

    @property
    def criteria(self) -> Criteria:  # type: ignore[override]
        return nats(*[MAJOR] * (self.noise != EQUAL), SPECTRAL) | deviances("bic", "aic")

    @property
    def supports(self) -> frozenset[str]:  # type: ignore[override]
        return frozenset() if self.given else frozenset({"resamples"})

    def explore(self, settings: Settings, workers: Workers) -> Explored[Curves]:
        curves, major = self._curves(settings), np.zeros(0)
        if self.noise != EQUAL:
            last = curves.by_noise[-1]
            major = np.array([rank.length for rank in last]) if curves.is_exact else major_lengths(last)
        is_choosing = followed(self, settings) == MAJOR and len(settings.sizes or ()) != 1
        if is_choosing and not shortest(curves.by_noise[0]) == curves.paid == major.argmin():
            # Equal noise depends on the units, so it is reported only where it makes no difference to the answer.
            curves = curves._replace(by_noise=curves.by_noise[-1:])
        reported, *others = curves.by_noise
        candidates = [_candidate(k, rank, curves, major) for k, rank in enumerate(reported)]
        # The table goes on past the minor factors.
        has_minor = is_choosing and curves.paid > major.argmin()
        explored = along_path(self, candidates, replace(settings, criterion=SPECTRAL) if has_minor else settings)
        shown = [candidate.size.k for candidate in explored.candidates]
        beside = [_candidate(k, curve[k], curves, major) for curve in others for k in shown if k < len(curve)]
        return replace(explored, beside=beside)

    def subsample(self, rng: Generator) -> "Ranks | int":
        rows = four_fifths(self.matrix.values.shape[0], rng)
        part, weights = self.matrix.values[rows], None if self.weights is None else self.weights[rows]
        varying = np.flatnonzero(replace(self.matrix, values=part).varies())
        matrix = replace(self.matrix, values=part[:, varying])
        return replace(self, matrix=matrix, weights=weights) if len(varying) > 1 else 0

    def _curves(self, settings: Settings) -> Curves:
        values, weights = self.matrix.values, self.weights
        if self.given:
            return self._of_moments(self.given)
        weights = np.ones(values.shape[0]) if weights is None and self.is_polychoric else weights
        if weights is None:
            return _of_rows(values, self.noise, settings)
        if not (self.is_polychoric or (weights % 1).any() or weights.sum() * values.shape[1] > _MOST_REPEATED_CELLS):
            return _of_rows(values[np.repeat(np.arange(len(weights)), weights.astype(int))], self.noise, settings)
        moments = (polychoric if self.is_polychoric else pearson)(self.matrix.dense().values, weights)
        if round(moments.rows) <= values.shape[1]:
            raise InputError(
                f"Weighted and polychoric correlations need more rows than columns. {self.matrix.name} has in effect "
                f"{moments.rows:,.0f} for each pair of its {values.shape[1]:,} columns. Use fewer columns."
            )
        return self._of_moments(moments)

    def _of_moments(self, moments: Moments) -> Curves:
        """Correlations have no units for equal noise to refer to, unless that is asked for."""
        return _of_scatter(moments.scatter(), UNEQUAL if self.noise == "auto" else self.noise)._replace(moments=moments)


def _of_rows(values: Any, noise: str, settings: Settings) -> Curves:
    if isinstance(values, np.ndarray):
        if (blanks := np.isnan(values)).any():
            return Curves(_filled(values[~blanks.all(axis=1)], noise, settings))
        # In a wide table, a repeated row would pass for a direction with no noise.
        if len(values) <= values.shape[1] and 2 < len({hash((row + 0.0).tobytes()) for row in values}) < len(values):
            values = np.unique(values, axis=0)
    return _of_scatter(Scatter.of(values), noise)


def _of_scatter(scatter: Scatter, noise: str) -> Curves:
    standardised = scatter.spectrum()
    if (rank := principal.exact_rank(standardised.values)) is not None:
        derived = principal.derived_columns(scatter) if 3 * rank > len(standardised.values) else []
        if len(derived) == len(standardised.values) - rank:
            return _of_scatter(scatter.without(derived), noise)._replace(derived=derived)
        return Curves([principal.exact_ranks(scatter, rank, UNEQUAL if noise == "auto" else noise)], is_exact=True)
    if noise == EQUAL:
        return Curves([principal.equal_ranks(scatter)])
    unequal = principal.unequal_ranks(scatter, standardised)
    equal = principal.equal_if_shorter(scatter, unequal) if noise == "auto" else []
    return Curves([equal, unequal] if equal else [unequal])


def _filled(values: Floats, noise: str, settings: Settings) -> list[list[Rank]]:
    """The noise is chosen on the table that the best fit with unequal noise completes."""
    least = max(settings.sizes or [0])
    ranks = filled_ranks(values, UNEQUAL if noise == "auto" else noise, least, task_rng(settings.seed))
    if noise == "auto":
        scatter = ranks[shortest(ranks)].scatter
        unequal = principal.unequal_ranks(scatter, scatter.spectrum())
        if principal.equal_if_shorter(scatter, unequal):
            return [filled_ranks(values, EQUAL, least, task_rng(settings.seed)), ranks]
    return [ranks]


def _candidate(k: int, rank: Rank, curves: Curves, major: Floats) -> Candidate[Curves]:
    likelihood, parameters = rank.log_likelihood, rank.parameters(k)
    scores = {SPECTRAL: rank.length, **classical_scores(likelihood, parameters, rank.scatter.degrees + 1)}
    scores |= {MAJOR: float(major[k])} if k < len(major) else {}
    return Candidate(Size(k, rank.noise), curves, FitScores(scores, likelihood, parameters))
