"""Accelerated EM for a chain of states that emit through components, and the code lengths of a fit."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dnml.arrays import Flags, Floats
from dnml.codes.multinomial import code_length
from dnml.families.states.model.carrying import Carry
from dnml.families.states.model.chain import chances_of, moves_length, relative_densities, smooth
from dnml.families.states.model.data import Sequences
from dnml.families.states.model.emissions import Gathered, joined
from dnml.mixture.model.acceleration import CONVERGED, GOING, HISTORY, NOTES, steer
from dnml.numerics.simd import zeros
from dnml.numerics.stop import Stop
from dnml.records import stored
from dnml.search.contract import FitFailed, Size


@stored("state-fit")
@dataclass(frozen=True, eq=False)
class StateFit:
    """Expected statistics, in shares of all rows. The parameters follow from them."""

    size: Size
    moves: Floats
    components: Floats
    mixing: Floats | None = None
    """(states, components), exactly 0 where a state does not use one. Without it, each state has its own component."""
    losses: tuple[float, ...] = ()
    """-ln L, and the code length averaged over the paths."""
    converged: bool = False
    carry: Carry | None = None
    """Of the data that it was fitted to. It is noted once the search is over."""

    @property
    def length(self) -> float:
        return self.losses[1]


class Smoothed(NamedTuple):
    """What the rows say, in counts."""

    log_likelihood: float
    moves: Floats
    states: Floats
    """(rows, states) probabilities."""
    components: Floats
    """(rows, components) probabilities."""
    densities: Floats
    """(rows, components), up to a factor for each row."""
    mixing: Floats | None
    padded: Floats
    """`components` in C order, perhaps with further columns of 0. It saves a copy in each pass."""


def posterior_of(logs: Floats, is_first: Flags, chances: Floats, weights: Floats | None) -> Smoothed:
    """From the components' (rows, components) log-densities, and their (states, components) `weights`."""
    k, (densities, peaks) = chances.shape[1], relative_densities(logs)
    own = densities[:, : logs.shape[1]]
    if weights is None:
        shares, moves, log_likelihood = smooth(densities, is_first, chances)
        return Smoothed(log_likelihood + peaks, moves, shares[:, :k], shares[:, :k], own, None, shares)
    count, lanes = logs.shape[1], zeros(densities.shape[1], k, float)
    lanes[:count, :k] = weights.T
    emitted = densities @ lanes
    emitted += 1e-30
    shares, moves, log_likelihood = smooth(emitted, is_first, chances)
    ratios = np.divide(shares, emitted, out=emitted)
    padded, mixing = ratios @ lanes.T * densities, (ratios.T @ densities)[:k, :count] * weights
    return Smoothed(log_likelihood + peaks, moves, shares[:, :k], padded[:, :count], own, mixing, padded)


def weights_of(mixing: Floats) -> Floats:
    return mixing / np.maximum(mixing.sum(axis=1, keepdims=True), 1e-300)


def expect(data: Sequences, fit: StateFit) -> tuple[Smoothed, Floats]:
    """With the components' log-densities."""
    logs = data.emissions[fit.size.variant].log_densities(fit.components)
    weights = None if fit.mixing is None else weights_of(fit.mixing)
    return posterior_of(logs, data.is_first, chances_of(fit.moves), weights), logs


def improve(data: Sequences, start: StateFit, passes: int, tolerance: float, stop: Stop) -> StateFit:
    emissions, k, count = data.emissions[start.size.variant], start.size.k, len(start.components)
    parts = [start.components, start.moves, *([] if start.mixing is None else [start.mixing])]
    state, first, second = _flat(parts), start.components.size, start.components.size + start.moves.size
    # These are views of the state, and so follow it.
    fit = StateFit(
        start.size, state[0, first:second].reshape(k + 1, k), state[0, :first].reshape(count, -1),
        None if start.mixing is None else state[0, second:].reshape(k, count),
    )  # fmt: skip
    positive = np.ones(state.size, bool)
    positive[:first] = np.tile(emissions.positive, count)
    history, notes, ending = np.empty((HISTORY, *state.shape)), np.zeros(NOTES), GOING
    while ending == GOING:
        if stop[0]:
            raise FitFailed("interrupted")
        found, logs = expect(data, fit)
        gathered = emissions.gather(fit.components, found.padded)
        image = _flat([joined(gathered), found.moves, *([] if found.mixing is None else [found.mixing])])
        image[0, first:] /= data.rows
        ending = steer(passes, tolerance, found.log_likelihood, state, image, positive, history, notes)
    if not math.isfinite(found.log_likelihood):
        return replace(fit, losses=(math.inf, math.inf))
    length = sum(terms_of(data, fit.size, gathered, found.moves, found.mixing).values()) - entropy_of(fit, found, logs)
    return replace(fit, losses=(-found.log_likelihood - emissions.offset, length), converged=ending == CONVERGED)


def entropy_of(fit: StateFit, found: Smoothed, logs: Floats) -> float:
    """Of the states and components of all rows together, given the rows."""
    complete = np.vdot(found.components, logs) + np.vdot(found.moves, np.log(chances_of(fit.moves)))
    if fit.mixing is not None and found.mixing is not None:
        complete += np.vdot(found.mixing, np.log(weights_of(fit.mixing) + 1e-300))
    return max(0.0, found.log_likelihood - float(complete))


def terms_of(
    data: Sequences, size: Size, gathered: list[Gathered], moves: Floats, mixing: Floats | None
) -> dict[str, float]:
    """DNML at these counts. At expected counts it is at least its mean over the paths."""
    terms = {"emissions": data.emissions[size.variant].length(gathered), "transitions": moves_length(moves)}
    if mixing is not None:
        terms["emissions"] += mixing_length(mixing)
    return terms


def mixing_length(mixing: Floats) -> float:
    """Each state says how many components it uses and which, and then codes them by NML. Their names are free."""
    count, used = mixing.shape[1], [row[row > 0] for row in mixing]
    naming = sum(math.log(count * math.comb(count, len(row))) for row in used)
    alike = np.unique(mixing > 0, axis=1, return_counts=True)[1]
    renamings = math.lgamma(count + 1) - sum(math.lgamma(own + 1) for own in alike)
    return math.log(count * (count + 1)) + naming - renamings + sum(code_length(row) for row in used if len(row))


def _flat(parts: list[Floats]) -> Floats:
    return np.concatenate([part.ravel() for part in parts])[None]
