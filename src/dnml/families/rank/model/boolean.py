"""Boolean matrix factorisation: a union of tiles, with the errors inside and outside them coded apart."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from dnml.arrays import Flags, Floats
from dnml.codes.subsets import count_length
from dnml.families.rank.model.bits import bits_of, choose_members, count_cover, packed
from dnml.families.rank.model.fit import TWO_PART, FactorFit, assessment_of
from dnml.families.rank.model.quantised import subset_length
from dnml.numerics.stop import Stop
from dnml.records import stored
from dnml.search.contract import FitScores, Size, deviances, nats
from dnml.search.learner import IterativeLearner
from dnml.search.resampling import four_fifths

_SEEDS = 12


@stored("rank-tiles")
@dataclass(frozen=True, eq=False)
class Tiles:
    patterns: Floats
    offset: Floats
    inside: float
    outside: float
    """The shares of ones under the tiles, and elsewhere."""
    shares: Floats
    """Of the rows in each tile."""

    def scores(self, values: Any) -> Floats:
        bits, tiles = bits_of(values), packed(self.patterns > 0)
        members, weights = np.zeros((len(tiles), values.shape[0]), bool), _weights(self.inside, self.outside)
        for _ in range(10):
            for r, share in enumerate(self.shares):
                choose_members(bits, members, tiles, r, *weights, math.log((1 - share) / share))
        return members.T.astype(float)

    def rebuild(self, scores: Floats) -> Floats:
        return np.maximum((scores > 0.5) @ (self.patterns > 0), self.offset)


class Boolean(IterativeLearner[FactorFit]):
    criteria = nats(TWO_PART) | deviances("bic", "aic")
    watched = (TWO_PART,)
    smallest = 0
    survivors = (2,)

    def __init__(self, values: Any) -> None:
        self.values, self.sides = values, (bits_of(values), bits_of(values.T))
        self.ones, blanks = (int(np.bitwise_count(words).sum()) for words in self.sides[0])
        self.observed, self.largest = math.prod(values.shape) - blanks, min(values.shape)

    def starts(self, size: Size) -> int:
        return 0 if size.k > 12 else 4 if self.observed < 1e6 else 1

    def start(self, size: Size, number: int, rng: Generator) -> FactorFit:
        factors = [np.zeros((0, length), bool) for length in self.values.shape]
        for _ in range(size.k):
            factors = self._grown(factors, 4, rng, 0.85 if number % 2 else 0.5)
        return self._fit(factors)

    def adapt(self, fit: FactorFit, size: Size, rng: Generator) -> list[FactorFit]:
        factors, k = [factor > 0 for factor in fit.factors], fit.size.k
        if size.k < k:
            smaller = [self._fit([np.delete(factor, r, axis=0) for factor in factors]) for r in range(k)]
            return sorted(smaller, key=lambda rival: rival.losses)[:3]
        grown = [self._grown(factors, _SEEDS, rng) for _ in range(2)]
        # A tile that merged two covers many zeros, and has to make way for two purer ones.
        without = [[np.delete(factor, r, axis=0) for factor in factors] for r in range(k)]
        for rest in sorted(without, key=lambda rest: np.subtract(*self._count(rest, 0)[:2]))[:2]:
            grown.append(self._grown(self._grown(rest, _SEEDS // 2, rng, 0.85), _SEEDS // 2, rng, 0.85))
        return list(map(self._fit, grown))

    def improve(self, fit: FactorFit, round_: int, stop: Stop) -> FactorFit:
        best, factors = fit, [factor > 0 for factor in fit.factors]
        for _ in range(50 if round_ else 3):
            weights = _weights(fit.details["ones_inside"], fit.details["ones_outside"])
            changes = sum(self._renew(factors, r, side, weights) for r in range(fit.size.k) for side in (0, 1))
            fit = self._fit(factors, converged=not changes)
            if not changes or stop[0]:
                break
            best = min(best, fit, key=lambda rival: rival.losses)
        return self._fit([factor > 0 for factor in min(fit, best, key=lambda rival: rival.losses).factors], round_ > 0)

    def assess(self, fit: FactorFit, stop: Stop) -> FitScores:
        used = int((fit.factors[0].any(axis=1) & fit.factors[1].any(axis=1)).sum())
        return assessment_of(fit, TWO_PART, fit.size.k * sum(self.values.shape) + 2, self.observed, used)

    def subsample(self, rng: Generator) -> "Boolean":
        return Boolean(self.values[four_fifths(self.values.shape[0], rng)])

    def _renew(self, factors: list[Flags], r: int, side: int, weights: tuple[float, float], pays: bool = True) -> int:
        members = factors[side]
        inside = int(members[r].sum())
        cost = math.log((members.shape[1] - inside + 1) / (inside + 1)) if pays else 0.0
        return choose_members(self.sides[side], members, packed(factors[1 - side]), r, *weights, cost)

    def _grown(self, factors: list[Flags], seeds: int, rng: Generator, purity: float = 0.4) -> list[Flags]:
        """With the best of several new tiles, each grown from one row or column that has uncovered ones."""
        rivals, k = [], len(factors[0])
        missed = [self._count(factors, side)[2] + 1e-9 for side in (0, 1)]
        outside = self._fit(factors).details["ones_outside"]
        for seed in range(seeds):
            trial, side = [np.vstack([factor, np.zeros(factor.shape[1], bool)]) for factor in factors], seed % 2
            trial[side][k, rng.choice(len(missed[side]), p=missed[side] / missed[side].sum())] = True
            weights = _weights(outside + (1 - outside) * rng.uniform(purity, 0.98), outside)
            for step in range(1, 9):
                if not self._renew(trial, k, (side + step) % 2, weights, pays=step > 2):
                    break
            rivals.append((self._fit(trial).losses, seed, trial))
        return min(rivals)[2]

    def _count(self, factors: list[Flags], side: int) -> tuple[int, int, Floats]:
        missed = np.empty(self.values.shape[side])
        return *count_cover(self.sides[side], factors[side], packed(factors[1 - side]), missed), missed

    def _fit(self, factors: list[Flags], converged: bool = False) -> FactorFit:
        (cells, ones, _), k = self._count(factors, 0), len(factors[0])
        regions = (cells, ones), (self.observed - cells, self.ones - ones)
        tiles = sum(subset_length(factor.shape[1], size) for factor in factors for size in factor.sum(axis=1).tolist())
        terms = {"data": sum(subset_length(*region) for region in regions)}
        terms["factors"] = count_length(k) + tiles
        likelihood = sum(part * math.log(part / n) for n, s in regions for part in (s, n - s) if part)
        rates = {
            name: (s + 0.5) / (n + 1) for name, (n, s) in zip(("ones_inside", "ones_outside"), regions, strict=True)
        }
        kept = [factor.astype(float) for factor in factors]
        return FactorFit(Size(k), kept, (sum(terms.values()),), converged, float(likelihood), terms, rates)


def _weights(inside: float, outside: float) -> tuple[float, float]:
    """The nats that covering a one gains, and covering a zero loses."""
    return math.log(inside / outside), math.log((1 - outside) / (1 - inside))
