"""Which of the three models to report.

The shortest code cannot decide alone. The plain code would win on any graph with hubs by sorting nodes by degree,
and the degree-corrected one on any large graph by cutting its communities into layers.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dnml.arrays import Flags
from dnml.families.blocks.model.learner import TIE, Partition
from dnml.families.blocks.model.lengths import ASSORTATIVE, CORRECTED, PLAIN
from dnml.families.blocks.model.network import Blocks, Network

_COHESIVE_SHARE = 0.8
_KEPT_SAVING = 0.5


class ModelChoice(NamedTuple):
    model: int
    reason: str


def has_even_degrees(network: Network, partition: Partition) -> bool:
    """Inside the blocks, degrees vary as Poisson counts do or less, within a tenth and three standard errors."""
    if not network.is_simple:
        return False
    blocks, sides = network.count(partition.labels), 1 + network.directed
    means = (blocks.volumes / blocks.sizes)[:sides, blocks.labels]
    spread = ((network.lists.degrees[:sides] - means) ** 2 / np.maximum(means, 1e-9)).sum()
    freedom = max(1, sides * (network.nodes - partition.k))
    return bool(spread / freedom <= 1.1 + 3 * np.sqrt(2 / freedom))


def choose(network: Network, best: Mapping[int, Partition], one_block: float) -> ModelChoice:
    """`one_block` is the length with a single block, which the two degree-corrected codes share."""
    general, communities = best[CORRECTED], best[ASSORTATIVE]
    are_communities = communities.k > 1 and _cohesion(network.count(communities.labels)) > 0.5
    are_shortest = are_communities and communities.length <= general.length + TIE
    if has_even_degrees(network, general):
        if are_shortest and communities.k >= best[PLAIN].k:
            return ModelChoice(
                ASSORTATIVE,
                "its code is shorter than the degree-corrected one, and the plain model finds no more blocks",
            )
        return ModelChoice(PLAIN, "degrees inside the blocks vary no more than by chance")
    if are_shortest:
        return ModelChoice(
            ASSORTATIVE, "degrees vary widely, and its code is the shorter of the two that allow for that"
        )
    kept = (one_block - communities.length) / max(one_block - general.length, TIE)
    if are_communities and kept >= _KEPT_SAVING and _cohesion(network.count(general.labels)) >= _COHESIVE_SHARE:
        return ModelChoice(
            ASSORTATIVE,
            f"degrees vary widely, and communities give {kept:.0%} of the degree-corrected model's saving. "
            f"That model's {general.k} blocks have the shorter code; --model degree-corrected reports that model",
        )
    return ModelChoice(CORRECTED, "degrees vary widely, and communities alone do not describe the graph")


def are_cohesive(blocks: Blocks) -> Flags:
    """Whether each block has more edges inside than the degrees would give."""
    out, into = blocks.volumes.astype(float)
    expected = out * into / out.sum() if len(blocks.links) == 2 else out * out / (2 * out.sum())
    return np.asarray(blocks.links[0].diagonal() > expected)


def _cohesion(blocks: Blocks) -> float:
    """The share of the ends of edges that lie in cohesive blocks."""
    return float(blocks.volumes[:, are_cohesive(blocks)].sum() / blocks.volumes.sum())
