"""The number of canonical correlations."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.codes.criteria import classical_scores
from dnml.codes.spectra import jacobi_lengths
from dnml.errors import InputError, counted
from dnml.families.rank.fitted import Finding, fitted_to
from dnml.families.rank.model.canonical import Canonical, canonical
from dnml.families.rank.model.fit import SPECTRAL
from dnml.families.rank.report import pattern_exhibits, scree_chart
from dnml.io.matrices.matrix import Matrix
from dnml.report.exhibits import Cell, Exhibit, ReportTable
from dnml.search.contract import Candidate, Explored, Family, FitScores, Size, deviances, nats
from dnml.search.path import along_path
from dnml.search.resampling import four_fifths
from dnml.search.select import select
from dnml.search.settings import Settings
from dnml.search.workers import Workers

_METHODS = (
    "We fitted probabilistic canonical correlation analysis to {n:,} rows of {p:,} and {q:,} columns. The criterion "
    "spectral is the length of a code for the canonical correlations, relative to independent views. It follows the "
    "idea of Nakamura, Iwata and Yamanishi (2017), but was derived for the dnml software and differs from their code."
)
_NAKAMURA = (
    "Nakamura, T., Iwata, T. and Yamanishi, K. (2017). Latent dimensionality estimation for probabilistic canonical "
    "correlation analysis using normalized maximum likelihood code-length. IEEE DSAA, 716-725."
)


def find_cca(first: Matrix, second: Matrix, settings: Settings) -> Finding:
    x, y = first.dense().values, second.dense().values
    if len(x) != len(y):
        raise InputError(f"The two views must have the same rows, and have {len(x):,} and {len(y):,}.")
    complete = ~(np.isnan(x).any(axis=1) | np.isnan(y).any(axis=1))
    x, y, blank = x[complete], y[complete], int((~complete).sum())
    outcome = select(Correlations(x, y), settings)
    found, k = outcome.fit, outcome.k
    pairs: list[list[Cell]] = [[r, value] for r, value in enumerate(found.correlations[:k].tolist())]
    exhibits: list[Exhibit] = [
        scree_chart(found.correlations, k, "Canonical correlations", "correlation"),
        ReportTable("correlations", "Canonical correlations", ["factor", "correlation"], pairs, "", ".3f"),
    ]
    views = []
    for matrix, view, name in zip((first, second), found.views, ("First", "Second"), strict=True):
        views.append(fitted_to(matrix, "cca", np.arange(len(matrix.columns)), view.leading(k)))
        caption, loadings = "Correlations of the columns with their view's variates.", view.loadings()[:k]
        exhibits += pattern_exhibits(
            loadings, matrix.columns, "loading", caption, f"{name.lower()}-view", f"{name} view"
        )
    return Finding(
        outcome, replace(views[0], second=views[1]), "shared by the two views",
        _METHODS.format(n=len(x), p=x.shape[1], q=y.shape[1]), [_NAKAMURA], exhibits,
        [f"Left out of the fit: {counted(blank, 'row')} with a blank."] if blank else [],
        {"correlations": found.correlations[:k], "second_view": list(second.columns)},
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Correlations(Family[Canonical]):
    x: Floats
    y: Floats

    criteria = nats(SPECTRAL) | deviances("bic", "aic")
    supports = frozenset({"resamples"})

    def subsample(self, rng: Generator) -> "Correlations":
        rows = four_fifths(len(self.x), rng)
        return Correlations(self.x[rows], self.y[rows])

    def explore(self, settings: Settings, workers: Workers) -> Explored[Canonical]:
        x, y, n = self.x, self.y, len(self.x)
        too_few = InputError(
            f"CCA needs more complete rows than the two views have columns ({x.shape[1]:,} and {y.shape[1]:,}), and "
            f"there are only {counted(n, 'row')} ({counted(n, 'sample')}). "
            "Use fewer columns, or reduce each view by PCA first."
        )
        if n < 3:
            raise too_few
        if not (np.ptp(x, axis=0).any() and np.ptp(y, axis=0).any()):
            raise InputError("Every column of one view is constant. Choose other columns with --second-view.")
        found = canonical(x, y)
        (p, q), squares = sorted(found.ranks), np.minimum(found.correlations**2, 1 - 1e-12)
        if n <= p + q:
            raise too_few
        likelihoods, candidates = np.append(0, -n / 2 * np.cumsum(np.log1p(-squares))).tolist(), []
        for k, length in enumerate(jacobi_lengths(squares, q, n - 1).tolist()):
            scores = {SPECTRAL: length, **classical_scores(likelihoods[k], parameters := k * (p + q - k), n)}
            candidates.append(Candidate(Size(k), found, FitScores(scores, likelihoods[k], parameters)))
        return along_path(self, candidates, settings)
