"""The rank by probabilistic PCA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats, Ints
from dnml.codes.criteria import classical_scores
from dnml.errors import counted, listing
from dnml.families.rank.fitted import Finding, fitted_to
from dnml.families.rank.model import principal
from dnml.families.rank.model.filling import filled_ranks
from dnml.families.rank.model.fit import SPECTRAL
from dnml.families.rank.model.principal import EQUAL, UNEQUAL, Rank
from dnml.families.rank.model.rotation import varimax
from dnml.families.rank.model.scatter import Scatter
from dnml.families.rank.report import pattern_exhibits, scree_chart
from dnml.io.matrices.matrix import Matrix
from dnml.limits import require_memory
from dnml.report.exhibits import Cell, ReportTable
from dnml.search.contract import Candidate, Explored, Family, FitScores, Size, deviances, nats
from dnml.search.path import along_path
from dnml.search.resampling import four_fifths
from dnml.search.select import select
from dnml.search.settings import Settings
from dnml.search.workers import Workers, task_rng

_METHODS = (
    "We fitted probabilistic PCA (Tipping and Bishop 1999) to {n:,} rows of {d:,} columns, with {noise}. The criterion "
    "spectral is the length of a code for the singular values, derived for the dnml software, that sends the leading "
    "ones apart and the rest as noise."
)
_NOISES = {EQUAL: "one noise level for all columns", UNEQUAL: "a noise level for each column, as in factor analysis"}
_TIPPING = (
    "Tipping, M. E. and Bishop, C. M. (1999). Probabilistic principal component analysis. "
    "Journal of the Royal Statistical Society B 61, 611-622."
)


class Curves(NamedTuple):
    by_noise: Sequence[Sequence[Rank]]
    """The first decides."""
    derived: Sequence[int] = ()
    is_exact: bool = False


def find_pca(matrix: Matrix, used: Ints, noise: str, settings: Settings) -> Finding:
    values, notes = matrix.values[:, used], []
    n, d = values.shape
    require_memory(8 * (4 * min(n, d) ** 2 + (3 * n * d if n <= d else 0)), "PCA", "Use fewer rows or columns.")
    outcome = select(Ranks(replace(matrix, values=values), noise), settings)
    curves, k = outcome.fit, outcome.k
    rank = curves.by_noise[0][k]
    if curves.derived:
        derived = listing(matrix.columns[used[j]] for j in curves.derived)
        notes.append(f"Set aside, as a copy, sum or mean of other columns: {derived}.")
        used = np.delete(used, curves.derived)
    if curves.is_exact:
        notes.append(f"The data have no noise: their rank, once centred, is exactly {len(curves.by_noise[0]) - 1}.")
    elif k == rank.scatter.largest and k > 1:
        notes.append(f"{counted(k, 'factor')} is the most that these data can show, so there may be more.")
    axes, names = rank.axes(k), [matrix.columns[j] for j in used]
    loadings, spectrum = varimax(axes.loadings()), np.maximum(rank.spectrum, 1e-16 * rank.spectrum[0])
    caption = "Correlations of the columns with the factors, after varimax rotation. The scores are not rotated."
    shares: list[list[Cell]] = [[r, share] for r, share in enumerate(np.square(loadings).mean(axis=1).tolist())]
    exhibits = [
        scree_chart(spectrum / spectrum.sum(), k, "Spectrum", "share of the scaled variance", log_y=True),
        *pattern_exhibits(loadings, names, "loading", caption, title="Loadings"),
        ReportTable("shares", "Variance explained", ["factor", "mean share of a column's variance"], shares, "", ".3f"),
    ]
    return Finding(
        outcome, fitted_to(matrix, "pca", used, axes), f"by PCA with {_NOISES[rank.noise].split(',')[0]}",
        _METHODS.format(n=n, d=len(used), noise=_NOISES[rank.noise]), [_TIPPING], exhibits, notes,
        {"noise": rank.noise},
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Ranks(Family[Curves]):
    matrix: Matrix
    """Every column varies."""
    noise: str

    criteria = nats(SPECTRAL) | deviances("bic", "aic")
    supports = frozenset({"resamples"})

    def explore(self, settings: Settings, workers: Workers) -> Explored[Curves]:
        curves = _curves(self.matrix.values, self.noise, settings)
        deciding, *others = curves.by_noise
        explored = along_path(self, [_candidate(k, rank, curves) for k, rank in enumerate(deciding)], settings)
        shown = [candidate.size.k for candidate in explored.candidates]
        return replace(explored, beside=[_candidate(k, curve[k], curves) for curve in others for k in shown])

    def subsample(self, rng: Generator) -> "Ranks | int":
        part = self.matrix.values[four_fifths(self.matrix.values.shape[0], rng)]
        varying = np.flatnonzero(replace(self.matrix, values=part).varies())
        return Ranks(replace(self.matrix, values=part[:, varying]), self.noise) if len(varying) > 1 else 0


def _curves(values: Any, noise: str, settings: Settings) -> Curves:
    if isinstance(values, np.ndarray):
        if (blanks := np.isnan(values)).any():
            return Curves([_filled(values[~blanks.all(axis=1)], noise, settings)])
        if len(values) <= values.shape[1] and len(distinct := np.unique(values, axis=0)) > 2:
            # In a wide table, a repeated row would pass for a direction with no noise.
            values = distinct if len(distinct) < len(values) else values
    scatter = Scatter.of(values)
    standardised = scatter.spectrum(scatter.plain().scales)
    if (rank := principal.exact_rank(standardised)) is not None:
        derived = principal.derived_columns(scatter) if 3 * rank > len(standardised) else []
        if len(derived) == len(standardised) - rank:
            kept = np.delete(np.arange(scatter.width), derived)
            return _curves(values[:, kept], noise, settings)._replace(derived=derived)
        return Curves([principal.exact_ranks(scatter, rank, UNEQUAL if noise == "auto" else noise)], is_exact=True)
    if noise == EQUAL:
        return Curves([principal.equal_ranks(scatter)])
    unequal = principal.unequal_ranks(scatter, standardised)
    equal = principal.equal_if_shorter(scatter, unequal) if noise == "auto" else []
    return Curves([equal, unequal] if equal else [unequal])


def _filled(values: Floats, noise: str, settings: Settings) -> list[Rank]:
    """The noise is chosen on the table that the best fit with unequal noise completes."""
    least = max(settings.sizes or [0])
    if noise == "auto":
        ranks = filled_ranks(values, UNEQUAL, 0, task_rng(settings.seed))
        scatter = min(ranks, key=lambda rank: rank.length).scatter
        unequal = principal.unequal_ranks(scatter, scatter.spectrum(scatter.plain().scales))
        noise = EQUAL if principal.equal_if_shorter(scatter, unequal) else UNEQUAL
        if noise == UNEQUAL and len(ranks) > least:
            return ranks
    return filled_ranks(values, noise, least, task_rng(settings.seed))


def _candidate(k: int, rank: Rank, curves: Curves) -> Candidate[Curves]:
    likelihood, parameters = rank.log_likelihood, rank.parameters(k)
    scores = {SPECTRAL: rank.length, **classical_scores(likelihood, parameters, rank.scatter.degrees + 1)}
    return Candidate(Size(k, rank.noise), curves, FitScores(scores, likelihood, parameters))
