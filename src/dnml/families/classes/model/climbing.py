"""Fitting a graded model by limited-memory BFGS, scaled by the information that complete data would hold.

EM crawls here, since the rows' traits are missing data that say much about the slopes.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.families.classes.model.graded import Graded, Lattice
from dnml.mixture.model.categorical.data import Patterns
from dnml.mixture.model.categorical.em import expected_counts
from dnml.numerics.stop import Stop

SLOPE_SPREAD = 2.0
"""The standard deviation of the slopes' normal prior. A slope of 2 is a loading of 0.76."""
SHIFT_SPREAD = 1.0
"""Likewise for a class's shift of an item's log-odds, which takes an even chance to 73%."""
_PRIOR_COUNT = 0.01
"""Keeps thresholds finite where a class never gives an answer."""
_MEMORY = 12
_LONGEST_STEP = 2.0


class Climbed(NamedTuple):
    model: Graded
    loss: float
    """Minus the log-likelihood, plus the priors' penalties."""
    converged: bool


class _Point(NamedTuple):
    model: Graded
    loss: float
    gradient: Floats
    scales: Floats


def climb(
    start: Graded, data: Patterns, lattice: Lattice, steps: int, tolerance: float, stop: Stop, goal: float = math.inf
) -> Climbed:
    """Until three steps gain less than `tolerance` nats, or too little ever to bring the loss down to `goal`."""
    here, history = _evaluate(start, data, lattice, stop), list[tuple[Floats, Floats]]()
    losses = [here.loss]
    for _ in range(steps):
        step = _direction(here, history)
        step *= min(1, _LONGEST_STEP / max(np.abs(step).max(), 1e-300))
        for _ in range(6):
            there = _evaluate(_moved(here.model, step), data, lattice, stop)
            if there.loss <= here.loss or stop[0]:
                break
            step *= 0.3
        if not there.loss <= here.loss:
            return Climbed(here.model, here.loss, not stop[0])
        if (change := there.gradient - here.gradient) @ step > 1e-12:
            history = [*history[1 - _MEMORY :], (step, change)]
        here = there
        losses.append(here.loss)
        if len(losses) > 3 and (gain := losses[-4] - here.loss) < max(tolerance, (here.loss - goal) / 10):
            return Climbed(here.model, here.loss, gain < tolerance)
    return Climbed(here.model, here.loss, False)


def _moved(model: Graded, step: Floats) -> Graded:
    logits, slopes, shifts = np.split(step, np.cumsum([model.logits.size, model.slopes.size]))
    return replace(
        model,
        logits=model.logits + logits.reshape(model.logits.shape),
        slopes=model.slopes + slopes.reshape(model.slopes.shape),
        shifts=None if model.shifts is None else model.shifts + shifts.reshape(model.shifts.shape),
    )


def _evaluate(model: Graded, data: Patterns, lattice: Lattice, stop: Stop) -> _Point:
    curves, order = model.curves(lattice), model.order
    counts, log_likelihood = expected_counts(data.cells, data.weights, curves.table, stop)
    by_logit, by_slope, by_shift = model.gradient(lattice, curves, counts)
    by_logit[:, 1:] += _PRIOR_COUNT * (1 - curves.margins.T * order.levels[order.items])
    by_slope -= model.slopes / SLOPE_SPREAD**2
    penalty = np.square(model.slopes / SLOPE_SPREAD).sum() / 2 - _PRIOR_COUNT * np.log(curves.margins).sum()
    seen = counts.reshape(len(counts), len(model.logits), -1).sum(axis=2)
    answers = np.maximum(seen[1:-1], order.same_item @ seen[1:-1] * curves.margins)
    per_logit = np.column_stack([np.maximum(seen[-1], seen[-1].sum() * model.shares), answers.T]) + 0.3
    per_slope = 0.6 * np.bincount(order.items, seen[1:-1].sum(axis=1)) * model.information / model.stretch**2 + 0.3
    gradients, curvatures = [by_logit, by_slope], [per_logit, per_slope.repeat(model.slopes.shape[1])]
    if model.shifts is not None:
        # Logits that are equal in all classes stay so, as they get the same gradient and scale.
        shared = np.append(False, order.is_ordered[order.items])
        for table in (by_logit, per_logit):
            table[:, shared] = table[:, shared].mean(axis=0)
        penalty += np.square(model.shifts / SHIFT_SPREAD).sum() / 2
        gradients.append(by_shift - model.shifts / SHIFT_SPREAD**2)
        curvatures.append(np.outer(seen[-1], model.information) + 1 / SHIFT_SPREAD**2)
    gradient, curvature = (np.concatenate([part.ravel() for part in parts]) for parts in (gradients, curvatures))
    return _Point(model, penalty - log_likelihood, -gradient, 1 / curvature)


def _direction(here: _Point, history: list[tuple[Floats, Floats]]) -> Floats:
    """Nocedal's (1980) two loops."""
    direction, amounts = -here.gradient, []
    for step, change in reversed(history):
        amounts.append(step @ direction / (step @ change))
        direction -= amounts[-1] * change
    direction *= here.scales
    if history:
        step, change = history[-1]
        direction *= step @ change / (change @ (here.scales * change))
    for (step, change), amount in zip(history, reversed(amounts), strict=True):
        direction += (amount - change @ direction / (step @ change)) * step
    return direction
