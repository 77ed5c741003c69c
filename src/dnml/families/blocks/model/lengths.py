"""The exact code length of a network with a partition, and the criteria that stand beside it."""

import math
from typing import NamedTuple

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


def terms_of(network: Network, model: int, blocks: Blocks) -> Terms:
    links, directed = blocks.links[0], network.directed
    labels = sum(codes.multinomial_length(blocks.sizes))
    if model == PLAIN:
        return Terms(*codes.plain_length(blocks.sizes, links, directed, network.lists.has_loops), labels, 0.0)
    pairs = (codes.corrected_length if model == CORRECTED else codes.assortative_length)(links, directed)
    fit = pairs.fit + codes.endpoint_length(links, blocks.volumes, directed) + network.ordering_length
    # The published code pays for how the blocks are numbered. Ours send the partition alone.
    return Terms(fit, pairs.complexity, labels - math.lgamma(len(links) + 1), network.degree_length)


def exact_length(network: Network, model: int, blocks: Blocks) -> float:
    return sum(terms_of(network, model, blocks))


def assess(network: Network, model: int, blocks: Blocks) -> FitScores:
    """The likelihood is that of the edges and the labels together: summing out the labels is intractable."""
    terms, k, n, sides = terms_of(network, model, blocks), len(blocks.sizes), network.nodes, 1 + network.directed
    loops = network.lists.has_loops
    loss = terms.edges + codes.multinomial_length(blocks.sizes).fit
    rates = k * k if network.directed else k * (k + 1) // 2
    if model == ASSORTATIVE and k > 2:
        rates = k + 1 + sides * (k - 1)
    elif model == ASSORTATIVE:
        rates = 2 * k - 1
    rates += 0 if model == PLAIN else sides * (n - k)
    pairs = n * (n - 1) * sides // 2 + n * loops
    scores = {"dnml": sum(terms)}
    if model == PLAIN and (normaliser := log_block_latent_complexity(n, k, network.directed, loops)) is not None:
        scores["lsc"] = loss + normaliser
    scores |= information_criteria(loss, rates, pairs, [(k - 1, n)])
    shown = {name: value for name, value in terms._asdict().items() if name != "degrees" or model != PLAIN}
    return FitScores(scores, -loss, rates + k - 1, k, shown, {"smallest_group": int(blocks.sizes.min())})


def information_criteria(loss: float, rates: int, pairs: int, shares: list[tuple[int, int]]) -> dict[str, float]:
    """ICL as in Daudin et al. (2008). `shares` lists numbers of free shares, each with its sample size."""
    parameters = rates + sum(count for count, _ in shares)
    return {
        "icl": 2 * loss + rates * math.log(pairs) + sum(count * math.log(size) for count, size in shares),
        **classical_scores(-loss, parameters, pairs),
    }
