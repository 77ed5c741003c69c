"""Convolutive NMF: motifs of several rows that recur in time, over a constant background.

The factors are the motifs (k, width, columns), their onsets (k, rows + width - 1) and the background's height.
The first width - 1 onsets lie before the first row.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from dnml.arrays import Floats
from dnml.codes.subsets import count_length
from dnml.families.rank.model.cells import NOISE_FLOOR, Factors
from dnml.families.rank.model.fit import TWO_PART, FactorFit, assessment_of
from dnml.families.rank.model.quantised import COARSENESS, integers_length, regression_length
from dnml.families.rank.model.squares import lower_rows
from dnml.numerics.kernel import kernel
from dnml.numerics.stop import Stop
from dnml.records import stored
from dnml.search.contract import FitScores, Size, deviances, nats
from dnml.search.learner import IterativeLearner


@stored("rank-motifs")
@dataclass(frozen=True, eq=False)
class Motifs:
    patterns: Floats
    """(k, width, columns)"""
    offset: Floats

    def scores(self, values: Floats) -> Floats:
        """How strongly each motif starts at each row."""
        k, width, _ = (motifs := self.patterns.copy()).shape
        onsets, blanks = np.zeros((k, len(values) + width - 1)), np.isnan(values)
        left = np.ascontiguousarray(values - self.offset)
        for _ in range(100):
            left[blanks] = 0
            _lower_onsets(left, motifs, onsets)
        return onsets[:, width - 1 :].T

    def rebuild(self, scores: Floats) -> Floats:
        return convolved(self.patterns, np.pad(scores.T, ((0, 0), (self.patterns.shape[1] - 1, 0)))) + self.offset


def lagged(onsets: Floats, width: int) -> Floats:
    """A view, as (k, width, rows)."""
    return sliding_window_view(onsets, onsets.shape[1] - width + 1, axis=1)[:, ::-1]


def convolved(motifs: Floats, onsets: Floats) -> Floats:
    return np.tensordot(lagged(onsets, motifs.shape[1]), motifs, ((0, 1), (0, 1)))


class Convolutive(IterativeLearner[FactorFit]):
    """The search runs at the widest width. Finishing a fit narrows it for as long as the code shortens."""

    criteria = nats(TWO_PART) | deviances("bic", "aic")
    watched = (TWO_PART,)
    smallest = 0
    ceiling = 30
    survivors = (2,)

    def __init__(self, values: Floats, widest: int) -> None:
        self.unit, self.blanks = float(np.nanmax(values)), np.isnan(values)
        self.values, self.widest = np.ascontiguousarray(values / self.unit), widest
        seen = self.values[~self.blanks]
        self.mean, self.centred = float(seen.mean()), seen - seen.mean()
        self.least_variance = NOISE_FLOOR**2 * float(seen.var())
        self.largest = min(values.shape)
        self.tie = 0.01 * sum(values.shape)

    def starts(self, size: Size) -> int:
        return 3

    def start(self, size: Size, number: int, rng: Generator) -> FactorFit:
        """Each motif begins as a stretch of the data, under a window that favours its middle."""
        (n, d), width, k = self.values.shape, self.widest, size.k
        above = np.nan_to_num(self.values - self.mean).clip(0)
        energy = np.square(above).sum(axis=1) + 1e-12
        rows = rng.choice(n, k, p=energy / energy.sum())[:, None] + np.arange(width) - width // 2
        motifs = above[rows % n] * np.hanning(width + 2)[1:-1, None] + 1e-3 * rng.random((k, width, d))
        return FactorFit(size, [motifs, np.zeros((k, n + width - 1)), np.array([self.mean])])

    def adapt(self, fit: FactorFit, size: Size, rng: Generator) -> list[FactorFit]:
        motifs, onsets, height = fit.factors
        if size.k < fit.size.k:
            weakest = np.argsort(np.square(motifs).sum(axis=(1, 2)) * np.square(onsets).sum(axis=1))[:2]
            return [FactorFit(size, [np.delete(motifs, r, 0), np.delete(onsets, r, 0), height]) for r in weakest]
        new = self.start(Size(1), 0, rng).factors
        return [FactorFit(size, [np.vstack([new[0], motifs]), np.vstack([new[1], onsets]), height])]

    def improve(self, fit: FactorFit, round_: int, stop: Stop) -> FactorFit:
        factors = fit.factors
        for _ in range(0 if round_ else 3):
            factors = _centred(self._descend(factors, 8, stop)[0])
        factors, loss, converged = self._descend(factors, 300 if round_ else 8, stop)
        return FactorFit(fit.size, factors, (loss,), converged and round_ > 0)

    def finish(self, fit: FactorFit, stop: Stop) -> FactorFit:
        tried = [self._coded(fit, fit.factors, fit.losses[0])]
        while (factors := tried[-1].factors)[0].shape[1] > 1 and not stop[0]:
            tried.append(self._coded(fit, *self._descend(_narrowed(factors), 25, stop)[:2]))
        best = min(reversed(tried), key=lambda rival: sum(rival.terms.values()))
        motifs, onsets, height = best.factors
        return replace(best, factors=[motifs * self.unit, onsets, height * self.unit])

    def assess(self, fit: FactorFit, stop: Stop) -> FitScores:
        parameters = fit.factors[0].size + fit.factors[1].size - fit.size.k + 2
        return assessment_of(fit, TWO_PART, parameters, len(self.centred), fit.size.k)

    def subsample(self, rng: Generator) -> "Convolutive":
        """One unbroken stretch."""
        first = int(rng.integers((spare := len(self.values) // 5) + 1))
        return Convolutive(self.values[first : first + len(self.values) - spare], self.widest)

    def _descend(self, start: Factors, sweeps: int, stop: Stop) -> tuple[list[Floats], float, bool]:
        motifs, onsets, height = (factor.copy() for factor in start)
        flat, losses = motifs.reshape(-1, motifs.shape[2]), [math.inf]
        model, rows = convolved(motifs, onsets), np.ones((len(flat) + 1, len(self.values)))
        filled, residual, blanks = self.values.copy(), self.values - model - height, np.flatnonzero(self.blanks)
        residual.flat[blanks] = 0
        for _ in range(sweeps):
            filled.flat[blanks] = model.flat[blanks] + height
            _lower_onsets(residual, motifs, onsets)
            rows[:-1].reshape(*motifs.shape[:2], len(filled))[:] = lagged(onsets, motifs.shape[1])
            both = np.vstack([flat, np.full(flat.shape[1], height[0])])
            lower_rows(both, rows @ filled, rows @ rows.T, len(flat), 2)
            flat[:] = both[:-1]
            np.subtract(filled, np.matmul(rows[:-1].T, flat, out=model), out=residual)
            height[0] = max(0.0, float(residual.mean()))
            residual -= height[0]
            residual.flat[blanks] = 0
            error = np.vdot(residual, residual) / len(self.centred)
            losses.append(len(self.centred) / 2 * math.log(error + self.least_variance))
            if stop[0] or (len(losses) > 5 and losses[-5] - losses[-1] < self.tie):
                return [motifs, onsets, height], losses[-1], True
        return [motifs, onsets, height], losses[-1], False

    def _coded(self, fit: FactorFit, factors: Factors, loss: float) -> FactorFit:
        (motifs, onsets, _), cells = factors, len(self.centred)
        noise, (k, width, _) = math.exp(loss / cells), motifs.shape
        plain = cells / 2 * math.log(2 * math.pi * math.e * float(self.centred.var()) * self.unit**2)
        header = count_length(k) + (math.log(width * (width + 1)) if k else 0)
        sizes = [np.linalg.norm(self._pattern(a, b)) for a, b in zip(motifs, onsets, strict=True)]
        rivals = [] if k else [(plain, header)]
        for step in COARSENESS if k else ():
            whole = [
                [np.round(factor * size / (np.linalg.norm(factor) * step * noise + 1e-300)) for factor in pair]
                for *pair, size in zip(motifs, onsets, sizes, strict=True)
            ]
            saved = regression_length(np.array([self._pattern(*pair) for pair in whole]), self.centred, NOISE_FLOOR**2)
            rivals.append((plain + saved, header + sum(integers_length(part) for pair in whole for part in pair)))
        terms = dict(zip(("data", "factors"), min(rivals, key=sum), strict=True))
        likelihood = -cells / 2 * math.log(2 * math.pi * math.e * (noise * self.unit) ** 2)
        details = {"width": width, "residual_sd": noise * self.unit}
        return replace(fit, factors=factors, log_likelihood=likelihood, terms=terms, details=details)

    def _pattern(self, motif: Floats, onsets: Floats) -> Floats:
        return convolved(motif[None], onsets[None])[~self.blanks]


def _narrowed(factors: Factors) -> list[Floats]:
    """Without each motif's weaker end."""
    motifs, onsets, height = factors
    keeps_first = np.square(motifs[:, 0]).sum(axis=1) >= np.square(motifs[:, -1]).sum(axis=1)
    return [
        np.where(keeps_first[:, None, None], motifs[:, :-1], motifs[:, 1:]),
        np.where(keeps_first[:, None], onsets[:, 1:], onsets[:, :-1]),
        height,
    ]


def _centred(factors: list[Floats]) -> list[Floats]:
    """A motif that lies against the edge of its window cannot grow past it."""
    for motif, onsets in zip(factors[0], factors[1], strict=True):
        energy = np.square(motif).sum(axis=1) + 1e-300
        shift = int((len(motif) - 1) / 2 - np.average(np.arange(len(motif)), weights=energy))
        motif[:], onsets[:] = np.roll(motif, shift, axis=0), np.roll(onsets, -shift)
    return factors


@kernel
def _lower_onsets(residual: Floats, motifs: Floats, onsets: Floats) -> None:
    """One pass of coordinate descent, which keeps the residual up to date."""
    (n, d), width = residual.shape, motifs.shape[1]
    # The rows under a motif lie side by side, which makes one long loop of many short ones.
    cells, patterns = residual.reshape(n * d), motifs.reshape(len(motifs), width * d)
    for r in range(len(motifs)):
        norm = 1e-300
        for j in range(width * d):
            norm += patterns[r, j] ** 2
        for at in range(onsets.shape[1]):
            first, pull = at - width + 1, 0.0
            low, high = max(0, -first), min(width, n - first)
            cell, part, count = np.uint64((first + low) * d), np.uint64(low * d), np.uint64((high - low) * d)
            for j in range(count):
                pull += cells[cell + j] * patterns[r, part + j]
            step = max(pull / norm, -onsets[r, at])
            if step != 0:
                onsets[r, at] += step
                for j in range(count):
                    cells[cell + j] -= step * patterns[r, part + j]
