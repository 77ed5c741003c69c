"""Passes of the mixed-membership model over all pairs of nodes. None stores anything per pair."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dnml.arrays import Floats, Ints
from dnml.codes.blocks import Length, mixed_length
from dnml.numerics.kernel import kernel
from dnml.numerics.stop import Stop

LEAST = 1e-9
_CHUNK = 1 << 16


class Expectation(NamedTuple):
    loss: float
    """Minus the log-likelihood, before the step."""
    shares: Floats
    rates: Floats
    trials: Floats
    """The expected ordered pairs of nodes in each pair of roles."""


def expect(sides: Sequence[Any], shares: Floats, rates: Floats, partners: Ints, stop: Stop) -> Expectation:
    """One step uphill. `sides` holds the adjacency matrix and, if it is directed, its transpose.

    Sums over absent edges are exact to first order in their probability. The rest is estimated from each node's
    pairs with `partners`, and is exact too when those are all the nodes.
    """
    n = len(shares)
    rise, fall = np.zeros_like(shares), np.zeros_like(shares)
    for adjacency, facing in reversed(list(zip(sides, (rates, rates.T), strict=False))):
        pulls, rows = shares @ facing, np.repeat(np.arange(n), np.diff(adjacency.indptr))
        chances = np.einsum("ij,ij->i", pulls[rows], shares[adjacency.indices])
        linked = sparse.csr_array((1 / chances, adjacency.indices, adjacency.indptr), (n, n)) @ shares
        unlinked = np.maximum(shares.sum(axis=0) - shares - adjacency @ shares, 0)
        loss = float((pulls * unlinked).sum() - np.log(chances).sum())
        masked = sparse.csr_array((adjacency + sparse.eye_array(n))[:, partners])
        others, scale, step = shares[partners], n / len(partners), max(1, _CHUNK // len(partners))
        for first in range(0, n, step):
            if stop[0]:
                break
            bounds = masked.indptr[first : first + step + 1]
            block = pulls[first : first + step] @ others.T
            block[np.repeat(np.arange(len(block)), np.diff(bounds)), masked.indices[bounds[0] : bounds[-1]]] = 0
            rest = 1 - block
            loss -= scale * float(block.sum() + np.log(rest).sum())
            unlinked[first : first + step] += scale * (np.divide(block, rest, out=block) @ others)
        rise += linked @ facing.T
        fall += unlinked @ facing.T
    links = rates * (shares.T @ linked)
    trials = links + (1 - rates) * (shares.T @ unlinked)
    if len(sides) == 1:
        loss, links, trials = loss / 2, (links + links.T) / 2, (trials + trials.T) / 2
    # EM would move a sparse graph's shares by degree / nodes a step. This rule has the same fixed points.
    above, below = (LEAST + a + (shares * b).sum(axis=1, keepdims=True) for a, b in ((rise, fall), (fall, rise)))
    moved = np.maximum(shares * above / below, LEAST)
    new_rates = (links / (trials + LEAST)).clip(LEAST, 1 - LEAST)
    return Expectation(loss, moved / moved.sum(axis=1, keepdims=True), new_rates, trials)


def hard_length(adjacency: Any, directed: bool, shares: Floats, rates: Floats, stop: Stop) -> Length:
    """DNML, with the most probable pair of roles for each pair of nodes."""
    n, k = shares.shape
    replies, weights = np.empty((2, n, k), np.int64), np.empty((2, n, k))
    for outcome, chances in enumerate((1 - rates, rates)):
        for role in range(k):
            joint = shares * chances[role]
            replies[outcome, :, role], weights[outcome, :, role] = joint.argmax(axis=1), joint.max(axis=1)
    roles, outcomes = np.zeros((n, k), np.int64), np.zeros((2, k, k), np.int64)
    lists = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)
    _count_roles(*lists, directed, np.ascontiguousarray(shares), replies, weights, roles, outcomes, stop)
    return mixed_length(roles, outcomes, directed)


@kernel
def _count_roles(
    bounds: Ints, neighbours: Ints, directed: bool, shares: Floats, replies: Ints, weights: Floats, roles: Ints,
    outcomes: Ints, stop: Stop,
) -> None:  # fmt: skip
    n, k = shares.shape
    linked_to = np.zeros(n, np.int64)
    for i in range(n):
        if stop[0]:
            return
        for entry in range(bounds[i], bounds[i + 1]):
            linked_to[neighbours[entry]] = i + 1
        for j in range(0 if directed else i + 1, n):
            if j != i:
                outcome, own, most = int(linked_to[j] == i + 1), 0, -1.0
                for role in range(k):
                    weight = shares[i, role] * weights[outcome, j, role]
                    if weight > most:
                        own, most = role, weight
                reply = replies[outcome, j, own]
                roles[i, own] += 1
                roles[j, reply] += 1
                outcomes[outcome, own, reply] += 1
