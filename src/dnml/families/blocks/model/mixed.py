"""The mixed-membership block model (Airoldi et al. 2008): a node takes a role anew for each pair that it is in."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator, default_rng
from scipy import sparse

from dnml.arrays import Floats
from dnml.codes.blocks import bernoulli_length, cells_of
from dnml.codes.multinomial import log_complexity
from dnml.families.blocks.model import seeding
from dnml.families.blocks.model.learner import Learner
from dnml.families.blocks.model.lengths import CORRECTED, PLAIN, information_criteria
from dnml.families.blocks.model.network import Network
from dnml.families.blocks.model.roles import LEAST, expect, hard_length
from dnml.numerics.stop import Stop, never_stop
from dnml.records import stored
from dnml.search.contract import FitScores, Size, deviances, nats
from dnml.search.learner import IterativeLearner

MOST_NODES = 25_000

_PARTNERS = 600
_STEPS = (8, 120)


@stored("mixed-blocks-fit")
@dataclass(frozen=True, eq=False)
class MixedFit:
    shares: Floats
    """(nodes, roles)."""
    rates: Floats
    loss: float = np.inf
    converged: bool = False

    @property
    def size(self) -> Size:
        return Size(len(self.rates))

    @property
    def losses(self) -> tuple[float, ...]:
        return (self.loss,)


class MixedBlocks(IterativeLearner[MixedFit]):
    criteria = nats("dnml-soft", "dnml") | deviances("icl", "bic", "aic")
    fit_criteria = ("bic", "aic")
    watched = ("dnml-soft",)
    survivors = (1,)
    ceiling = 30
    tie = 0.5

    def __init__(self, network: Network) -> None:
        self.network, self.largest = network, min(network.nodes, 100)
        bare = sparse.csr_array(network.without_loops, dtype=float)
        self._sides = [bare, sparse.csr_array(bare.T)] if network.directed else [bare]
        self._points = seeding.positions(network, default_rng(0))
        self._partners = np.sort(default_rng(0).permutation(network.nodes)[:_PARTNERS])

    def starts(self, size: Size) -> int:
        return 2

    def start(self, size: Size, number: int, rng: Generator) -> MixedFit:
        learner = Learner(self.network, CORRECTED if number % 2 else PLAIN, self._points, rng, never_stop())
        labels = learner.resize(seeding.k_means(self._points, 2 * size.k, rng), size.k, 1).labels
        return self.from_shares(np.eye(size.k)[labels], 0.2)

    def adapt(self, fit: MixedFit, size: Size, rng: Generator) -> list[MixedFit]:
        shares = fit.shares
        while shares.shape[1] < size.k:
            largest, cut = int(shares.sum(axis=0).argmax()), self._points @ rng.standard_normal(self._points.shape[1])
            moved = shares[:, largest] * (cut > np.average(cut, weights=shares[:, largest]))
            shares = np.column_stack([shares, moved])
            shares[:, largest] -= moved
        while shares.shape[1] > size.k:
            profiles = seeding.directions(self.from_shares(shares, 0.0).rates)
            likeness = profiles @ profiles.T - 2 * np.eye(len(profiles))
            kept, gone = sorted(np.unravel_index(likeness.argmax(), likeness.shape))
            shares = np.delete(shares + np.outer(shares[:, gone], np.arange(len(profiles)) == kept), gone, axis=1)
        return [self.from_shares(shares, 0.1)]

    def from_shares(self, shares: Floats, blur: float) -> MixedFit:
        totals = shares.sum(axis=0)
        rates = shares.T @ (self._sides[0] @ shares) / (np.outer(totals, totals) - shares.T @ shares + LEAST)
        return MixedFit((1 - blur) * shares + blur / shares.shape[1], rates.clip(LEAST, 1 - LEAST))

    def improve(self, fit: MixedFit, round_: int, stop: Stop) -> MixedFit:
        """All nodes move at once, which can overshoot. A step that loses is tried again at half its length."""
        here, pace = expect(self._sides, fit.shares, fit.rates, self._partners, stop), 1.0
        for _ in range(_STEPS[round_]):
            shares, rates = (
                old + pace * (new - old) for old, new in ((fit.shares, here.shares), (fit.rates, here.rates))
            )
            there = expect(self._sides, shares, rates, self._partners, stop)
            is_settled = abs(here.loss - there.loss) < 1e-3 * self.network.nodes * pace or pace < 0.01
            if there.loss <= here.loss:
                fit, here, pace = MixedFit(shares, rates), there, min(1.0, 1.25 * pace)
            else:
                pace /= 2
            if is_settled or stop[0]:
                break
        return MixedFit(fit.shares, fit.rates, here.loss, is_settled)

    def assess(self, fit: MixedFit, stop: Stop) -> FitScores:
        n, k, directed = self.network.nodes, fit.size.k, self.network.directed
        loss, _, _, trials = expect(self._sides, fit.shares, fit.rates, np.arange(n), stop)
        cells = cells_of(trials if directed else trials - np.diag(trials.diagonal() / 2), directed)
        terms = {
            "edges": loss,
            "complexity": bernoulli_length(0 * cells, cells).complexity,
            "shares": n * log_complexity(float((n - 1) * len(self._sides)), float(k)),
        }
        # Any roles give a valid length, and keeping each node to its main one is often the shorter.
        choices = fit.shares, np.eye(k)[fit.shares.argmax(axis=1)]
        hard = min((hard_length(self._sides[0], directed, own, fit.rates, stop) for own in choices), key=sum)
        pairs, shares = n * (n - 1) * len(self._sides) // 2, [(n * (k - 1), (n - 1) * len(self._sides))]
        scores = {"dnml-soft": sum(terms.values()), "dnml": sum(hard)}
        scores |= information_criteria(loss, len(cells), pairs, shares)
        scores["icl"] += 2 * (hard.fit - loss)
        return FitScores(scores, -loss, len(cells) + n * (k - 1), len(np.unique(fit.shares.argmax(axis=1))), terms)
