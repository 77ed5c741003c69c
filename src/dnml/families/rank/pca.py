"""The rank by probabilistic PCA."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError, counted, listing
from dnml.families.rank.fitted import Finding, fitted_to
from dnml.families.rank.model.correlations import MOST_STEPS, Moments
from dnml.families.rank.model.fit import MAJOR
from dnml.families.rank.model.principal import EQUAL, UNEQUAL, Rank
from dnml.families.rank.model.totals import rounded_totals
from dnml.families.rank.options import PCAOptions
from dnml.families.rank.ranks import POLYCHORIC, Curves, Ranks
from dnml.families.rank.report import pattern_exhibits, scree_chart
from dnml.io.matrices.matrix import Matrix
from dnml.limits import require_memory
from dnml.mixture.weights import Weights
from dnml.numerics.rotation import oriented_turn
from dnml.report.exhibits import Cell, Exhibit, ReportTable
from dnml.search.select import select
from dnml.search.settings import Settings

MOST_POLYCHORIC = 300

_METHODS = (
    "We fitted probabilistic PCA (Tipping and Bishop 1999) to {what}{n:,} rows of {d:,} columns, with {noise}. The "
    "criterion spectral is the length of a code for the singular values, derived for the dnml software, that sends the "
    "leading ones apart and the rest as noise."
)
_MAJOR = (
    " The criterion major, also derived there, codes the same factors as major ones with simple structure and small "
    "minor ones, after Tucker, Koopman and Linn (1969), and counts the former."
)
_NOISES = {EQUAL: "one noise level for all columns", UNEQUAL: "a noise level for each column, as in factor analysis"}
_TIPPING = (
    "Tipping, M. E. and Bishop, C. M. (1999). Probabilistic principal component analysis. "
    "Journal of the Royal Statistical Society B 61, 611-622."
)
_TUCKER = (
    "Tucker, L. R., Koopman, R. F. and Linn, R. L. (1969). Evaluation of factor analytic research procedures by means "
    "of simulated correlation matrices. Psychometrika 34, 421-459."
)


def find_pca(
    matrix: Matrix, used: Ints, options: PCAOptions, settings: Settings, weights: Weights | None, given: Moments | None
) -> Finding:
    """`given` stands in for the rows, if only their correlations are known."""
    values, is_polychoric = matrix.values[:, used], options.correlations == POLYCHORIC
    n, d = values.shape
    require_memory(8 * (4 * min(n, d) ** 2 + (3 * n * d if n <= d else 0)), "PCA", "Use fewer rows or columns.")
    if is_polychoric and d > MOST_POLYCHORIC:
        raise InputError(f"Polychoric correlations take at most {MOST_POLYCHORIC} columns. Name some with --columns.")
    derived = used[rounded_totals(values)].tolist() if isinstance(values, np.ndarray) and not given else []
    used = np.setdiff1d(used, derived)
    rows = replace(matrix, values=matrix.values[:, used] if derived else values)
    family = Ranks(rows, options.noise, weights.values if weights else None, is_polychoric, given)
    outcome = select(family, settings)
    curves, k = outcome.fit, outcome.k
    rank, derived = curves.by_noise[0][k], sorted([*derived, *used[list(curves.derived)]])
    used, minor = np.setdiff1d(used, derived), max(0, curves.paid - k) if outcome.criterion == MAJOR else 0
    minor *= len(outcome.table) > 1
    notes = _notes(curves, k, minor, [matrix.columns[j] for j in derived])
    if is_polychoric and (cut := [matrix.columns[j] for j in used if _values_in(matrix, j) > MOST_STEPS]):
        notes.append(f"For polychoric correlations, these were cut into {MOST_STEPS} equal parts: {listing(cut)}.")
    axes, fidelity = rank.axes(k), curves.moments.fidelity if curves.moments else 1.0
    loadings = axes.loadings() / np.sqrt(np.delete(fidelity, list(curves.derived)) if is_polychoric else 1.0)
    loadings = loadings / np.linalg.norm(loadings, axis=0).clip(1)
    turn = oriented_turn(loadings, options.rotation)
    pattern, correlations = turn @ loadings, np.linalg.inv(turn @ turn.T).astype(float)
    names = [matrix.columns[j] for j in used]
    what = "the polychoric correlations of " if is_polychoric else "the correlations of " if given else ""
    n = round(given.rows) if given else weights.respondents if weights else n
    methods = _METHODS.format(what=what, n=n, d=len(used), noise=_NOISES[rank.noise])
    methods += _MAJOR * (outcome.criterion == MAJOR) + (f" {weights.account}" if weights else "")
    methods += f" Loadings were rotated by {options.rotation}." * (k > 1 and options.rotation != "none")
    keys = {"noise": rank.noise, "minor": minor, "loadings": dict(zip(names, pattern.T, strict=True))}
    return Finding(
        outcome, fitted_to(matrix, "pca", used, axes), f"by PCA with {_NOISES[rank.noise].split(',')[0]}", methods,
        [_TIPPING, *[_TUCKER] * (outcome.criterion == MAJOR)],
        _exhibits(rank, pattern, correlations, names, options.rotation), notes,
        keys | {"factor_correlations": correlations}, score_turn=np.linalg.inv(turn) / np.sqrt(axes.variances)[:, None],
    )  # fmt: skip


def _values_in(matrix: Matrix, j: int) -> int:
    column = replace(matrix, values=matrix.values[:, [j]]).dense().values
    return len(np.unique(column[~np.isnan(column)]))


def _notes(curves: Curves, k: int, minor: int, derived: Sequence[str]) -> list[str]:
    notes = [f"Set aside, as a copy, sum or mean of other columns: {listing(derived)}."] if derived else []
    if minor:
        notes.append(
            f"The code also pays for {counted(minor, 'minor factor')}: small, and with no columns of their own. More "
            f"rows show more of them. --k {k + minor} fits them all."
        )
    if curves.moments and curves.moments.ridge:
        notes.append(f"The correlations were not positive definite, so {curves.moments.ridge:.2f} joined the diagonal.")
    if curves.is_exact:
        notes.append(f"The data have no noise: their rank, once centred, is exactly {len(curves.by_noise[0]) - 1}.")
    elif k == curves.by_noise[0][k].scatter.largest and k > 1:
        notes.append(f"{counted(k, 'factor')} is the most that these data can show, so there may be more.")
    return notes


def _exhibits(rank: Rank, pattern: Floats, correlations: Floats, names: list[str], rotation: str) -> list[Exhibit]:
    k, spectrum = len(pattern), np.maximum(rank.spectrum.values, 1e-16 * rank.spectrum.values[0])
    is_oblique = rotation in ("oblimin", "promax")
    caption = "Weights of the factors in the columns" if is_oblique else "Correlations of the columns with the factors"
    caption += (
        "."
        if rotation == "none"
        else f", after {rotation} rotation. Scores are rotated only under your names for the factors."
    )
    shares: list[list[Cell]] = [[r, s] for r, s in enumerate((correlations @ pattern * pattern).mean(axis=1).tolist())]
    among: list[list[Cell]] = [[r, *row] for r, row in enumerate(correlations.tolist())]
    header = ["factor", *(f"factor {r}" for r in range(k))]
    return [
        *pattern_exhibits(pattern, names, "loading", caption, title="Loadings"),
        scree_chart(spectrum / spectrum.sum(), k, "Spectrum", "share of the scaled variance", log_y=True),
        ReportTable("shares", "Variance explained", ["factor", "mean share of a column's variance"], shares, "", ".3f"),
        *[ReportTable("correlations", "Correlations of the factors", header, among, "", ".2f")]
        * (is_oblique and k > 1),
    ]
