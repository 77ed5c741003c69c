"""Weights as standard scores: how heavy each edge is, for the two nodes that it joins.

Like the degrees, the nodes' strengths and spreads are settled before any partition, so that sorting nodes by them gains
nothing. The scores' variance is never estimated again: a law that is a little wrong then earns no blocks.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from dnml.arrays import Floats, Ints
from dnml.families.blocks.model.network import Network
from dnml.records import stored

_ROUNDS = 30
_CURVE_ROUNDS = 6
_TWO_LEVELS = 0.85
"""The share of a variance that lies between two levels. A normal law has 0.64 of it there, and a uniform one 0.75."""
_DIGITS = 9
"""Of a standardised weight. Beyond them lies only the rounding of a change of unit."""
_LEAST_SPREAD = 0.2
"""Of all the weights' spread. Where the nodes explain more than the rest, what is left is mostly the law's error."""
_SPREAD_PRIOR = 10
"""A node's spread is estimated as if it had this many further edges of the usual spread."""


@stored("weight-law")
class WeightLaw(NamedTuple):
    """A weight, or its logarithm, is about `centre` + the two nodes' strengths + `spread` times its score."""

    is_logarithmic: bool
    centre: float
    spread: float
    strengths: Floats
    """(2, nodes): as a source and as a target."""


def scored(amounts: Any, directed: bool, kinds: Ints | None) -> tuple[Network, WeightLaw]:
    """From a CSR array of weights. A loop's weight is of another sort, like a correlation of 1, and scores 0."""
    network = Network(amounts.astype(bool).astype(np.int64), directed, kinds=kinds)
    sources, targets = np.repeat(np.arange(network.nodes), np.diff(amounts.indptr)), amounts.indices.astype(np.int64)
    once, scores = (sources != targets if directed else sources < targets), np.zeros(amounts.nnz)
    scores[once], law = standard_scores(sources[once], targets[once], amounts.data[once], network.nodes, directed)
    if not directed:
        scores += scores[np.lexsort((sources, targets))]
    return replace(network, scores=scores), law


def standard_scores(
    sources: Ints, targets: Ints, weights: Floats, nodes: int, directed: bool
) -> tuple[Floats, WeightLaw]:
    """Of edges that are listed once each, and are no loops."""
    is_logarithmic = bool((weights > 0).all())
    values = np.log(weights) if is_logarithmic else weights / np.abs(weights).max()
    unit = 1.0 if is_logarithmic else float(np.abs(weights).max())
    if not len(values) or np.ptp(values) < 10.0**-_DIGITS:
        return np.zeros(len(values)), WeightLaw(is_logarithmic, 0.0, 1.0, np.zeros((2, nodes)))
    if not is_logarithmic:
        scores, scale = _tamed(values)
        values = np.median(values) + scale * (scores - np.median(scores))
    centre, spread = float(values.mean()), float(values.std())
    values = ((values - centre) / spread).round(_DIGITS)
    ends, places = np.array([sources, targets + nodes * directed]), nodes * (1 + directed)
    strengths = _strengths(ends, values, places)
    left = values - strengths[ends].sum(axis=0)
    if left.var() < 0.5 and not _has_two_levels(strengths[np.unique(ends)]):
        left = _left_by_curve(ends, values, values - left, places)
    size = max(float(left.std()), _LEAST_SPREAD)
    scores = _tamed(left / _spreads(ends, left / size, places))[0] * left.std() / size
    both = np.resize(strengths, (2, nodes)) * spread * unit
    return scores, WeightLaw(is_logarithmic, centre * unit, size * spread * unit, both)


def _strengths(ends: Ints, values: Floats, places: int) -> Floats:
    """Random effects, one for each end of an edge. They vanish where nodes differ no more than by chance."""
    degrees, strengths = np.bincount(ends.ravel(), minlength=places), np.zeros(places)
    noise, variance = 1.0, 0.25
    for _ in range(_ROUNDS):
        left, precisions = values - strengths[ends].sum(axis=0), degrees + noise / variance
        pulls = np.bincount(ends.ravel(), np.tile(left, 2), places) + degrees * strengths
        # Both ends of an edge move at once, and whole steps would swing.
        strengths += 2 / 3 * (pulls / precisions - strengths)
        # MacKay's updates: each variance is a sum of squares over its effective number of terms.
        determined = float((degrees / precisions).sum())
        noise = max(float(left @ left) / max(len(left) - determined, 1), 1e-6)
        variance = max(float(strengths @ strengths) / determined, 1e-9)
    return strengths


def _left_by_curve(ends: Ints, values: Floats, joint: Floats, places: int) -> Floats:
    """Where strengths dominate, they seldom just add: counts, for one, cannot fall below 1. So any rising curve of
    their `joint` value is taken out."""
    left = values - joint
    for _ in range(_CURVE_ROUNDS):
        joint = _strengths(ends, joint + left, places)[ends].sum(axis=0)
        _, step, ties = np.unique(joint.round(_DIGITS - 3), return_inverse=True, return_counts=True)
        left = values - isotonic_regression(np.bincount(step, values) / ties, weights=ties).x[step]
    return left


def _has_two_levels(strengths: Floats) -> bool:
    """Such strengths are the mark of two groups, and a curve would take the groups out with them."""
    rising, below = np.sort(strengths - strengths.mean()), np.arange(1, len(strengths))
    return bool((rising.cumsum()[:-1] ** 2 / (below * below[::-1])).max() > _TWO_LEVELS * strengths.var())


def _spreads(ends: Ints, left: Floats, places: int) -> Floats:
    """Of each edge, as the product of a factor for each end."""
    degrees, factors = np.bincount(ends.ravel(), minlength=places), np.ones(places)
    for _ in range(_ROUNDS // 3):
        squares = np.bincount(ends.ravel(), (left**2 / factors[ends[::-1]]).ravel(), places)
        factors = np.sqrt(factors * (squares + _SPREAD_PRIOR) / (degrees + _SPREAD_PRIOR))
    return np.sqrt(factors[ends].prod(axis=0))


def _tamed(values: Floats) -> tuple[Floats, float]:
    """With mean 0 and variance at most 1, and the scale that gave it.

    A value that a share p of all reach is held within sqrt(2 ln 1/p) of the mean, so none claims more than its rank.
    """
    values = (values / (np.abs(values).max() or 1.0)).round(_DIGITS) * np.abs(values).max()
    _, rank, ties = np.unique(values, return_inverse=True, return_counts=True)
    low, high = np.sqrt(2 * np.log(len(values) / np.array([ties.cumsum(), ties[::-1].cumsum()[::-1]])))[:, rank]
    centre, scale = float(np.median(values)), float(values.std()) or 1.0
    for _ in range(_ROUNDS):
        scores = np.clip((values - centre) / scale, -low, high)
        centre, scale = centre + scale * float(scores.mean()), scale * max(float(scores.std()), 0.5)
    return (scores - scores.mean()) / max(float(scores.std()), 1.0), scale
