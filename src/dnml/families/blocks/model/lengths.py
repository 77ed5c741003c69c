"""The exact code length of a network with a partition, and the criteria that stand beside it."""

import math
from typing import NamedTuple

import numpy as np

from dnml.arrays import Ints
from dnml.codes import blocks as codes
from dnml.codes.block_complexities import log_block_latent_complexity
from dnml.codes.criteria import classical_scores
from dnml.families.blocks.model.network import Blocks, Network
from dnml.search.contract import FitScores

MODELS = ("plain", "degree-corrected", "assortative")
PLAIN, CORRECTED, ASSORTATIVE = range(3)


class Terms(NamedTuple):
    edges: float
    complexity: float
    labels: float
    degrees: float
    weights: float


def terms_of(network: Network, model: int, blocks: Blocks) -> Terms:
    links, directed, weights = blocks.links[0], network.directed, weights_length(network, model, blocks)
    labels = sum(sum(codes.multinomial_length(sizes)) for sizes in _by_kind(blocks))
    if model == PLAIN:
        fit, complexity = codes.plain_length(blocks.sizes, links, directed, network.lists.has_loops)
        return Terms(fit, complexity + weights.complexity, labels, 0.0, weights.fit)
    if model == ASSORTATIVE:
        pairs = codes.assortative_length(links, directed)
    elif network.kinds is None:
        pairs = codes.corrected_length(links, directed)
    else:
        pairs = codes.multinomial_length(_cells(network, model, blocks, links))
    fit = pairs.fit + codes.endpoint_length(links, blocks.volumes, directed) + network.ordering_length
    # The published code pays for how the blocks are numbered. Ours send the partition alone.
    labels -= sum(math.lgamma(len(sizes) + 1) for sizes in _by_kind(blocks))
    return Terms(fit, pairs.complexity + weights.complexity, labels, network.degree_length, weights.fit)


def weights_length(network: Network, model: int, blocks: Blocks) -> codes.Length:
    """Of the weights' scores, given the edges and the blocks."""
    if network.scores is None:
        return codes.Length(0.0, 0.0)
    means = codes.means_length(*(_cells(network, model, blocks, own[0]) for own in (blocks.links, blocks.sums)))
    return codes.Length(network.score_length + means.fit, means.complexity)


def _cells(network: Network, model: int, blocks: Blocks, matrix: np.ndarray) -> np.ndarray:
    """The totals of the sets of edges that the model tells apart."""
    if network.kinds is not None:
        return matrix[np.ix_(blocks.kinds == 0, blocks.kinds == 1)].ravel()
    cells = codes.cells_of(matrix, network.directed)
    return np.append(matrix.diagonal(), cells.sum() - matrix.trace()) if model == ASSORTATIVE else cells


def _by_kind(blocks: Blocks) -> list[Ints]:
    return [blocks.sizes[blocks.kinds == kind] for kind in range(blocks.kinds.max() + 1)]


def exact_length(network: Network, model: int, blocks: Blocks) -> float:
    return sum(terms_of(network, model, blocks))


def assess(network: Network, model: int, blocks: Blocks) -> FitScores:
    """The likelihood is that of the edges and the labels together: summing out the labels is intractable."""
    terms, k, n, sides = terms_of(network, model, blocks), len(blocks.sizes), network.nodes, 1 + network.directed
    loops, kinds, is_weighted = network.lists.has_loops, _by_kind(blocks), network.scores is not None
    loss = terms.edges + terms.weights + sum(codes.multinomial_length(sizes).fit for sizes in kinds)
    rates = cells = len(_cells(network, model, blocks, blocks.links[0]))
    if model == ASSORTATIVE and k > 2:
        rates = k + 1 + sides * (k - 1)
    elif model == ASSORTATIVE:
        rates = 2 * k - 1
    rates += 0 if model == PLAIN else sides * (n - k)
    rates += cells * is_weighted
    pairs = n * (n - 1) * sides // 2 + n * loops if len(kinds) == 1 else int(kinds[0].sum() * kinds[1].sum())
    scores = {"dnml": sum(terms)}
    has_lsc = model == PLAIN and not is_weighted
    if has_lsc and (normaliser := log_block_latent_complexity(n, k, network.directed, loops)) is not None:
        scores["lsc"] = loss + normaliser
    scores |= information_criteria(loss, rates, pairs, [(len(sizes) - 1, int(sizes.sum())) for sizes in kinds])
    absent = {"degrees": model == PLAIN, "weights": not is_weighted}
    shown = {name: value for name, value in terms._asdict().items() if not absent.get(name)}
    return FitScores(scores, -loss, rates + k - len(kinds), k, shown, {"smallest_group": int(blocks.sizes.min())})


def information_criteria(loss: float, rates: int, pairs: int, shares: list[tuple[int, int]]) -> dict[str, float]:
    """ICL as in Daudin et al. (2008). `shares` lists numbers of free shares, each with its sample size."""
    parameters = rates + sum(count for count, _ in shares)
    return {
        "icl": 2 * loss + rates * math.log(pairs) + sum(count * math.log(size) for count, size in shares),
        **classical_scores(-loss, parameters, pairs),
    }
