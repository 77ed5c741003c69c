"""States that emit mixtures, drawn from one pool of components. Our extension.

One component for each state is seldom right. Further states then stand in for a skew, a heavy tail or items that
depend on each other, and their number grows with the rows. Such stand-ins tell nothing about what comes next, so the
code is shorter if they are components of a state and pay for no transitions.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dnml.arrays import Floats
from dnml.families.states.model import em
from dnml.families.states.model.data import Sequences
from dnml.families.states.model.em import StateFit
from dnml.families.states.model.seeding import halves_of
from dnml.search.contract import FitFailed, Size
from dnml.search.workers import Workers, task_rng

MOST_COMPONENTS = 40
_TRIAL_PASSES, _PASSES = 7, 60
_PATIENCE = 2
_HOPELESS = 25.0
"""A trial that trails by more nats than this is not finished."""


@dataclass(frozen=True)
class StateDescent:
    """From the best plain fit to ever fewer states. Each inherits the components of the one before."""

    data: Sequences
    tolerance: float
    seed: int
    workers: Workers

    def fits(self, plain: StateFit, down_to: int | None) -> Iterator[StateFit]:
        """Until the code has grown twice running, or until `down_to` states."""
        fit = self._enriched(plain)
        shortest, failures = fit.length, 0
        if fit is not plain:
            yield fit
        while fit.size.k > (down_to or 1) and (down_to or failures < _PATIENCE):
            smaller = self._best_of(_with_fewer_states(fit, self.data.rows), math.inf)
            if not smaller:
                return
            yield (fit := self._enriched(smaller))
            shortest, failures = min(shortest, fit.length), 0 if fit.length < shortest else failures + 1

    def _enriched(self, fit: StateFit) -> StateFit:
        """Components are shared, added and dropped for as long as that shortens the code."""
        while True:
            starts = self.workers.map(self._neighbours, [fit])[0]
            better = self._best_of(starts, fit.length)
            if not better or better.length > fit.length - 1:
                return fit
            fit = better

    def _neighbours(self, fit: StateFit) -> list[StateFit]:
        (found, _), mixing, count = em.expect(self.data, fit), _mixing_of(fit), len(fit.components)
        emissions, starts = self.data.emissions[fit.size.variant], []
        if count < MOST_COMPONENTS:
            for shares in halves_of(self.data, found.components, 3, task_rng(self.seed, fit.size.k, count)):
                part = int((found.components - shares[:, :-1]).sum(axis=0).argmax())
                wider = np.column_stack([mixing, mixing[:, part] / 2])
                wider[:, part] /= 2
                starts.append(StateFit(fit.size, fit.moves, emissions.from_shares(shares), wider))
        if fit.mixing is None:
            return starts
        if not mixing.all():
            starts.append(replace(fit, mixing=mixing + 0.05 * np.outer(mixing.sum(axis=1), mixing.sum(axis=0))))
        spare = int(_missed(found.components).argmin())
        if (kept := np.delete(mixing, spare, axis=1)).any(axis=1).all():
            starts.append(StateFit(fit.size, fit.moves, np.delete(fit.components, spare, axis=0), kept))
        return starts

    def _best_of(self, starts: list[StateFit], rival: float) -> StateFit | None:
        tried = [fit for fit in self.workers.map(partial(self._settled, _TRIAL_PASSES), starts) if fit]
        leader = min(tried, key=lambda fit: fit.length, default=None)
        if not leader or leader.length > rival + _HOPELESS:
            return None
        return self.workers.map(partial(self._settled, _PASSES), [leader])[0]

    def _settled(self, passes: int, start: StateFit) -> StateFit | None:
        try:
            self.data.emissions[start.size.variant].parameters(len(start.components))
            fit = em.improve(self.data, start, passes, self.tolerance, self.workers.stop)
            if math.isfinite(fit.length) and (pruned := self._pruned(fit)):
                pruned = em.improve(self.data, pruned, passes // 2 + 1, self.tolerance, self.workers.stop)
                fit = min(fit, pruned, key=lambda own: own.length)
        except FitFailed:
            return None
        return fit if math.isfinite(fit.length) else None

    def _pruned(self, fit: StateFit) -> StateFit | None:
        """Without the uses of a component that a state would miss by less than they cost, if there are any."""
        found, mixing = em.expect(self.data, fit)[0], _mixing_of(fit)
        kept = mixing.copy()
        for state, weights in enumerate(em.weights_of(mixing)):
            used = np.flatnonzero(weights)
            joint = found.densities[:, used] * weights[used]
            shares = joint * (found.states[:, state] / (joint.sum(axis=1) + 1e-30))[:, None]
            price = math.log1p(shares.sum()) / 2
            is_spare = (_missed(shares) - shares.sum(axis=0) < price) & (weights[used] < weights.max())
            kept[state, used[is_spare & (mixing[state, used] < mixing[:, used].max(axis=0))]] = 0
        return replace(fit, mixing=kept) if (kept != mixing).any() else None


def unordered(fit: StateFit) -> StateFit:
    """A start with the same components in one state, so that the rows are independent."""
    return StateFit(Size(1, fit.size.variant), np.ones((2, 1)), fit.components, _mixing_of(fit).sum(axis=0)[None])


def _missed(shares: Floats) -> Floats:
    """The nats that the rows would lose without each column."""
    return -np.log(np.maximum(1 - shares, 1e-8)).sum(axis=0)


def _mixing_of(fit: StateFit) -> Floats:
    return np.diag(fit.moves.sum(axis=0)) if fit.mixing is None else fit.mixing


def _with_fewer_states(fit: StateFit, rows: int) -> list[StateFit]:
    """The two joins that lose least in the code of the moves, and two dissolvings of a state into its neighbours."""
    k, mixing, eye = fit.size.k, _mixing_of(fit), np.eye(fit.size.k)
    joins, dissolvings = [], []
    for gone in range(k):
        heirs = np.delete(fit.moves[gone] + fit.moves[:k, gone], gone) + 1e-12
        dissolvings.append(np.insert(eye[1:, 1:], gone, heirs / heirs.sum(), axis=0))
        joins += [np.insert(eye[1:, 1:], gone, eye[kept, :-1], axis=0) for kept in range(gone)]

    def moves_under(passed: Floats) -> Floats:
        return np.vstack([passed.T @ fit.moves[:k], fit.moves[k]]) @ passed

    def length(passed: Floats) -> float:
        within = (passed * fit.moves.sum(axis=0)[:, None]).T
        return sum(_entropy(rows * table) for table in (moves_under(passed), within))

    def lightest(passed: Floats) -> float:
        """A state that is left at once is the likeliest to belong to its neighbours."""
        gone = int(passed.max(axis=1).argmin())
        return float(fit.moves[gone, gone] * rows + fit.moves[gone].sum())

    chosen = [*sorted(joins, key=length)[:2], *sorted(dissolvings, key=lightest)[: min(2, k - 2)]]
    return [StateFit(Size(k - 1, fit.size.variant), moves_under(own), fit.components, own.T @ mixing) for own in chosen]


def _entropy(counts: Floats) -> float:
    return -float(np.vdot(counts, np.log(em.weights_of(counts) + 1e-300)))
