"""The rank of a non-negative matrix or tensor."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse

from dnml.arrays import Floats, Ints
from dnml.errors import counted
from dnml.families.rank.fitted import Finding, fitted_to
from dnml.families.rank.model.fit import BITS_BACK, MAJOR, SPECTRAL, FactorFit
from dnml.families.rank.model.major import gap_savings
from dnml.families.rank.model.mixing import FittedParts
from dnml.families.rank.model.parts import REACH_OF_PARTS, CountParts, Parts
from dnml.families.rank.report import pattern_exhibits, peak_table, profile_chart
from dnml.io.matrices.matrix import Matrix
from dnml.report.certainty import PLAUSIBLE_NATS, in_nats
from dnml.search.contract import Explored, best, nats
from dnml.search.multistart import Multistart
from dnml.search.outcome import Row
from dnml.search.select import select
from dnml.search.settings import Settings
from dnml.search.workers import Workers

GAUSSIAN, POISSON = "gaussian", "poisson"

_METHODS = (
    "We fitted non-negative {kind} factorisations with a constant background and {noise} noise to {shape} values. The "
    "criterion bits-back is the variational code length (Hinton and van Camp 1993) of the factors and the data. It "
    "follows the idea of {source}, but was derived for the dnml software and differs from their code."
)
_HINTON = (
    "Hinton, G. E. and van Camp, D. (1993). Keeping the neural networks simple by minimizing the description length "
    "of the weights. COLT, 5-13."
)
_ITO = (
    "Ito, Y., Oeda, S. and Yamanishi, K. (2016). Rank selection for non-negative matrix factorization with "
    "normalized maximum likelihood coding. SIAM Data Mining, 720-728."
)
_FU = (
    "Fu, Y., Matsushima, S. and Yamanishi, K. (2019). Model selection for non-negative tensor factorization with "
    "minimum description length. Entropy 21, 632."
)


def find_parts(matrix: Matrix, used: Ints, noise: str, settings: Settings) -> Finding:
    values = matrix.values if len(used) == len(matrix.columns) else matrix.values[:, used]
    noise, notes = _noise_of(matrix, values, noise)
    family = _MajorParts if values.ndim > 2 and noise == GAUSSIAN else Multistart
    outcome = select(family(CountParts(values) if noise == POISSON else Parts(values)), settings)
    minor = outcome.choices[BITS_BACK] - outcome.k if outcome.criterion == MAJOR else 0
    first, *modes = outcome.fit.factors
    peaks = [mode[:-1].max(axis=1, keepdims=True, initial=1e-300) for mode in modes]
    strength = reduce(np.multiply, (np.linalg.norm(factor[:-1], axis=1) for factor in outcome.fit.factors))
    order = np.argsort(-strength, kind="stable")
    height = np.prod([factor[-1, 0] for factor in outcome.fit.factors])
    scaled = [(mode[:-1] / peak)[order] for mode, peak in zip(modes, peaks, strict=True)]
    parts = FittedParts(scaled, np.full(np.prod(values.shape[1:]), height), noise == POISSON)
    caption = "Each factor is scaled so that its largest weight is 1. The strongest comes first."
    if is_tensor := len(modes) > 1:
        profiles = [(first[:-1] * reduce(np.multiply, peaks))[order], *scaled]
        exhibits = [c for m, p in enumerate(profiles) for c in profile_chart(f"mode-{m}", f"Mode {m}", p, "index")]
        exhibits += peak_table({f"mode {m}": profile for m, profile in enumerate(profiles)})
    else:
        exhibits = pattern_exhibits(scaled[0], [matrix.columns[j] for j in used], "weight", caption)
    notes += _faint_factors(outcome.table, outcome.k)
    if minor:
        notes.append(
            f"The code also pays for {counted(minor, 'minor factor')}, far fainter, that fade into the noise. They may "
            f"be artefacts of the instrument; --k {outcome.k + minor} fits them all."
        )
    methods = _METHODS.format(
        kind="tensor" if is_tensor else "matrix", noise=noise.title(), shape=" x ".join(map(str, values.shape)),
        source="Fu, Matsushima and Yamanishi (2019)" if is_tensor else "Ito, Oeda and Yamanishi (2016)",
    )  # fmt: skip
    if outcome.criterion == SPECTRAL:
        methods += " The criterion spectral, also derived there, is a code for the singular values."
    if minor:
        methods += " The criterion major, also derived there, codes the faint factors as a run of their own."
    reach = _reach(outcome.table, outcome.k, values.shape) if outcome.criterion == BITS_BACK else REACH_OF_PARTS
    return Finding(
        outcome, fitted_to(matrix, "tensor" if is_tensor else "nmf", used, parts),
        f"by {'tensor factorisation' if is_tensor else 'NMF'} with {noise.title()} noise", methods,
        [_HINTON, _FU if is_tensor else _ITO], exhibits, notes, {"noise": noise, "minor": minor}, reach,
    )  # fmt: skip


class _MajorParts(Multistart[FactorFit]):
    """Where the parts that bits-back pays for end in a run of faint ones, the others are counted."""

    def __init__(self, learner: Parts) -> None:
        super().__init__(learner)
        self.criteria = {**self.criteria, **nats(MAJOR)}

    def explore(self, settings: Settings, workers: Workers) -> Explored[FactorFit]:
        explored = super().explore(settings, workers)
        left: dict[int, float] = {}
        for candidate in explored.candidates:
            variance = candidate.scored.details["residual_sd"] ** 2
            left[candidate.size.k] = min(variance, left.get(candidate.size.k, variance))
        paid, lengths, first = best(explored.candidates, BITS_BACK), {}, min(left, default=0)
        if paid and max(left) - first < len(left):
            savings = gap_savings(-np.diff([left[k] for k in sorted(left)]), paid.size.k - first)
            lengths = {first + k: paid.score(BITS_BACK) - saved for k, saved in savings.items()}
        if not lengths and settings.criterion != MAJOR:
            return explored
        scored = [c.with_scores({MAJOR: lengths.get(c.size.k, c.score(BITS_BACK))}) for c in explored.candidates]
        return replace(explored, candidates=scored)

    def decide(self, winners: Mapping[str, FactorFit]) -> tuple[str, str]:
        return (MAJOR, "") if MAJOR in winners else super().decide(winners)

    def subsample(self, rng: Generator) -> "_MajorParts":
        assert isinstance(self.learner, Parts)
        return _MajorParts(self.learner.subsample(rng))


def _reach(table: Sequence[Row], k: int, shape: Sequence[int]) -> float:
    """As far as the singular values leave room for more factors. Without them, by what a weak part costs."""
    if not (spectral := in_nats(table, SPECTRAL)):
        return 0.4 * sum(shape)
    lengths, limit = in_nats(table, BITS_BACK), min(spectral.values()) + REACH_OF_PARTS
    open_sizes = [size for size, length in spectral.items() if size > k and length <= limit]
    return PLAUSIBLE_NATS + max((lengths[size] - lengths[k] for size in open_sizes), default=0)


def _faint_factors(table: Sequence[Row], k: int) -> list[str]:
    left = {row.k: row.details["residual_sd"] ** 2 for row in table if "residual_sd" in row.details}
    enough = [size for size, variance in left.items() if size < k and variance < 0.002 * left.get(0, 0)]
    return [
        f"{counted(size, 'factor')} already explain {1 - left[size] / left[0]:.2%} of the variance. The rest are "
        f"real but faint, and may be artefacts of the instrument; --k {size} gives the main ones."
        for size in enough[:1]
    ]


def _noise_of(matrix: Matrix, values: Any, asked: str) -> tuple[str, list[str]]:
    not_counts = (matrix.stored > np.floor(matrix.stored)) | (matrix.stored < 0) | (matrix.stored > 1e12)
    if asked == POISSON:
        matrix.refuse(not_counts, "Poisson noise takes counts", "Use --noise gaussian.")
    if asked != "auto" or not_counts.any():
        return GAUSSIAN if asked == "auto" else asked, []
    if _dispersion(values) < 0.7:
        return GAUSSIAN, ["The values are whole numbers, but vary less than counts do, so the noise is Gaussian."]
    return POISSON, ["The values are taken as counts. If they are rounded measurements, use --noise gaussian."]


def _dispersion(values: Any) -> float:
    """What the leading quarter of the singular values leave, over what they leave of true counts."""
    rng, flat = np.random.default_rng(0), values.reshape(values.shape[0], -1)
    if values.ndim > 2:
        flat = np.moveaxis(values, np.argmax(values.shape), 0).reshape(max(values.shape), -1)
    flat = flat if sparse.issparse(flat) else np.nan_to_num(flat)
    rows, columns = (np.argsort(-np.asarray(flat.sum(axis=axis)).ravel(), kind="stable")[:200] for axis in (1, 0))
    block = flat[rows][:, columns]
    block = block.toarray() if sparse.issparse(block) else block
    expected = np.minimum(np.outer(block.sum(axis=1), block.sum(axis=0)) / (block.sum() + 1e-300) + 1e-9, 1e15)

    def rest(counts: Floats) -> float:
        squares = np.linalg.svd(counts / np.sqrt(expected), compute_uv=False) ** 2
        return float(squares[1 + len(squares) // 4 :].sum())

    # Data of an exact rank are not counts, however high that rank is.
    distinct = np.unique(np.unique(block, axis=0), axis=1)
    is_exact = (
        min(distinct.shape) > 3 and block.max() > 1 and np.linalg.matrix_rank(distinct) < 0.8 * min(distinct.shape)
    )
    return 0.0 if is_exact and (block > 0).mean() > 0.2 else rest(block) / (rest(rng.poisson(expected)) + 1e-9)
