"""`dnml-simple`: the degree-corrected codes without their allowance for repeats and loops.

Those codes describe multigraphs. In a small, dense graph that has no repeats the unused allowance grows with the
contrast between blocks, and can hide them. Here the edges are scored by the chance 1 - exp(-rate) of at least one
edge, and the complexities stay. That is an approximation of ours, and not a code.
"""

import numpy as np
from scipy import sparse

from dnml.arrays import Codes
from dnml.families.blocks.model.lengths import ASSORTATIVE, terms_of
from dnml.families.blocks.model.network import Blocks, Network

_ROUNDS = 25


def simple_length(network: Network, model: int, blocks: Blocks) -> float:
    terms = terms_of(network, model, blocks)
    return sum(terms) - terms.edges + _loss(network, model, blocks)


def is_confirmed(network: Network, model: int, labels: Codes) -> bool:
    """Hubs cannot share the repeated edges that the exact codes expect, and that alone can pass for a block."""
    split, whole = (simple_length(network, model, network.count(own)) for own in (labels, 0 * labels))
    return split < whole


def _loss(network: Network, model: int, blocks: Blocks) -> float:
    """By EM over the hidden repeats, with a free weight for each node. An undirected edge counts in both ways."""
    labels, k, n = blocks.labels.astype(np.int64), len(blocks.sizes), network.nodes
    edges = sparse.coo_array(network.without_loops)
    rows, columns = edges.coords
    tied = np.diag(np.arange(1, k + 1)) if model == ASSORTATIVE else np.arange(k * k).reshape(k, k)
    cells = tied[labels[rows], labels[columns]]
    out, into = (np.bincount(ends, minlength=n) + 1e-12 for ends in (rows, columns))
    repeats = np.ones(len(rows))
    for _ in range(_ROUNDS):
        outs, intos = np.bincount(labels, out), np.bincount(labels, into)
        exposure = np.maximum(np.outer(outs, intos) - np.diag(np.bincount(labels, out * into)), 0)
        totals = np.bincount(tied.ravel(), exposure.ravel())
        rates = (np.bincount(cells, repeats, len(totals)) / (totals + 1e-300))[tied]
        means = out[rows] * into[columns] * rates[labels[rows], labels[columns]]
        chances = -np.expm1(-means)
        loss = (rates * exposure).sum() - (means + np.log(chances)).sum()
        repeats, own = means / chances, rates.diagonal()[labels]
        # All weights move at once, so each takes half a step.
        room_out, room_in = (rates @ intos)[labels] - own * into, (outs @ rates)[labels] - own * out
        out = np.sqrt(out * np.bincount(rows, repeats, n) / np.maximum(room_out, 1e-12)) + 1e-12
        into = np.sqrt(into * np.bincount(columns, repeats, n) / np.maximum(room_in, 1e-12)) + 1e-12
    return float(loss) / (1 if network.directed else 2)
