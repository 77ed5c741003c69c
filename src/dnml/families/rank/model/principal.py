"""Probabilistic PCA, with one noise level for all columns or one for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dnml.arrays import Floats
from dnml.families.rank.model.scatter import NoiseScaling, Scatter, Spectrum
from dnml.numerics.copies import combinations
from dnml.records import stored

EQUAL, UNEQUAL = "equal", "unequal"
_FEW_COLUMNS = 300
"""Up to here, the noise levels are fitted afresh at every rank near the best."""


@stored("rank-axes")
@dataclass(frozen=True, eq=False)
class Axes:
    mean: Floats
    scale: Floats
    patterns: Floats
    """Orthonormal, for the columns divided by `scale`."""
    variances: Floats
    noise: float

    def scores(self, values: Any) -> Floats:
        """A row's blanks take their expected values, given its other cells."""
        if sparse.issparse(values):
            return values @ (self.patterns / self.scale).T - (self.patterns / self.scale) @ self.mean
        rows = (values - self.mean) / self.scale
        blanks = np.isnan(rows)
        scores = np.where(blanks, 0, rows) @ self.patterns.T
        shrunk = self.patterns * np.maximum(1 - self.noise / self.variances, 0)[:, None]
        for i in np.flatnonzero(blanks.any(axis=1)):
            lost = self.patterns[:, blanks[i]] @ shrunk[:, blanks[i]].T
            scores[i] = np.linalg.solve((1 + 1e-12) * np.eye(len(lost)) - lost, scores[i])
        return scores

    def rebuild(self, scores: Floats) -> Floats:
        return scores @ self.patterns * self.scale + self.mean

    def loadings(self) -> Floats:
        """Each factor's correlation with each column, under the model."""
        common = self.patterns * np.sqrt(np.maximum(self.variances - self.noise, 0))[:, None]
        return common / np.sqrt(np.square(common).sum(axis=0) + self.noise)


class Rank(NamedTuple):
    noise: str
    length: float
    log_likelihood: float
    scatter: Scatter
    spectrum: Spectrum

    def parameters(self, k: int) -> int:
        d = self.scatter.width
        return d + d * k - k * (k - 1) // 2 + (d if self.noise == UNEQUAL else 1)

    def axes(self, k: int) -> Axes:
        scatter, (scales, values, _) = self.scatter, self.spectrum
        patterns, scale = scatter.axes(self.spectrum, k), scales * scatter.deviations
        patterns *= np.sign(patterns[np.arange(k), np.abs(patterns).argmax(axis=1)])[:, None]
        variances = np.maximum(values, 1e-16 * values[0]) / scatter.degrees
        noise = float(variances[k:].sum()) / (scatter.width - k)
        # Unequal scales are given as the noise's own standard deviations.
        unit = noise if self.noise == UNEQUAL else 1.0
        return Axes(scatter.mean, scale * math.sqrt(unit), patterns, variances[:k] / unit, noise / unit)


def ranks_under(scatter: Scatter, spectrum: Spectrum, noise: str) -> list[Rank]:
    lengths = scatter.lengths(spectrum, scatter.largest) + (_scales_length(scatter) if noise == UNEQUAL else 0)
    pairs = zip(lengths.tolist(), scatter.log_likelihoods(spectrum, scatter.largest).tolist(), strict=True)
    return [Rank(noise, length, likelihood, scatter, spectrum) for length, likelihood in pairs]


def shortest(ranks: Sequence[Rank]) -> int:
    return min(range(len(ranks)), key=lambda k: ranks[k].length)


def equal_ranks(scatter: Scatter) -> list[Rank]:
    return ranks_under(scatter, scatter.spectrum(1 / scatter.deviations), EQUAL)


def unequal_ranks(scatter: Scatter, start: Spectrum) -> list[Rank]:
    """The scales are paid for, so each rank may take the best of those fitted at any rank."""
    fitted: dict[int, NoiseScaling] = {0: scatter.plain()._replace(scales=start.scales)}
    ranks = ranks_under(scatter, start, UNEQUAL)
    reach = 2 if min(scatter.width, scatter.degrees) <= _FEW_COLUMNS else 0
    while True:
        best = shortest(ranks)
        near = [k for k in range(max(0, best - reach), min(len(ranks), best + reach + 1)) if k not in fitted]
        if not near:
            return ranks
        # Standardised columns overstate the rank, so the way down may be long.
        k = near[0]
        fitted[k] = scatter.rescaled(fitted[min(fitted, key=lambda known: abs(known - k))], k)
        rivals = ranks_under(scatter, scatter.spectrum(fitted[k].scales), UNEQUAL)
        ranks = [min(pair, key=lambda rank: rank.length) for pair in zip(ranks, rivals, strict=True)]


def plain_noise_lengths(values: Any, side: int) -> list[float]:
    """By rank, for a whole matrix with a `side` this short that is best coded with equal noise. Otherwise empty."""
    is_small = values.ndim == 2 and min(values.shape) <= side and math.prod(values.shape) <= 1e7
    if not is_small or np.isnan(values := values.toarray() if sparse.issparse(values) else values).any():
        return []
    if not np.ptp(values, axis=0).all():
        return []
    scatter = Scatter.of(values)
    if exact_rank(scatter.spectrum().values) is not None or not (equal := _plausibly_equal(scatter)):
        return []
    # Units count here, so the rival may start from them. Standardised columns can overstate the rank twentyfold.
    return [rank.length for rank in _if_shorter(equal, unequal_ranks(scatter, equal[0].spectrum))]


def equal_if_shorter(scatter: Scatter, unequal: list[Rank]) -> list[Rank]:
    """The ranks under equal noise if that wins, and otherwise none."""
    return _if_shorter(_plausibly_equal(scatter), unequal)


def _plausibly_equal(scatter: Scatter) -> list[Rank]:
    # Far apart, the columns' sizes would leave the small singular values no digits.
    if scatter.deviations.max() > 1e3 * scatter.deviations.min():
        return []
    equal = equal_ranks(scatter)
    # With more factors than this, some can stand in for unequal noise.
    return equal if 3 * shortest(equal) <= scatter.width else []


def _if_shorter(ranks: list[Rank], rivals: list[Rank]) -> list[Rank]:
    return ranks if ranks and ranks[shortest(ranks)].length <= rivals[shortest(rivals)].length else []


def exact_rank(standardised: Floats) -> int | None:
    """If some of the spectrum is 0 but for rounding."""
    is_singular = standardised[-1] < 1e-13 * standardised[0]
    return int(np.count_nonzero(standardised > 1e-10 * standardised[0])) if is_singular else None


def exact_ranks(scatter: Scatter, rank: int, noise: str) -> list[Rank]:
    """What is 0 is scored as faint noise, which keeps the lengths finite."""
    _, values, _ = spectrum = scatter.spectrum(1 / scatter.deviations if noise == EQUAL else None)
    values[rank:] = 1e-12 * values[rank - 1] * np.linspace(1, 0.5, len(values) - rank)
    return ranks_under(scatter, spectrum, noise)[: rank + 1]


def derived_columns(scatter: Scatter) -> list[int]:
    """Those that are a copy, sum, difference or mean of earlier ones."""
    found = {} if scatter.gram is None else combinations(scatter.gram / scatter.degrees)
    sizes = {j: np.abs(weights / scatter.deviations)[np.abs(weights) > 1e-6] for j, weights in found.items()}
    return [j for j, own in sizes.items() if np.ptp(own) < 1e-4 * own.max()]


def _scales_length(scatter: Scatter) -> float:
    """Each log scale to the precision that the rows allow, over the spread of the columns' own."""
    spread = 0.05 + float(np.log(scatter.deviations).var())
    return (scatter.width - 1) / 2 * (1 + math.log(1 + 2 * scatter.degrees * spread))
