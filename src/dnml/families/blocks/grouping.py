"""The fit that every kind of block model gives: a label for each node."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.families.blocks.model.learner import Partition
from dnml.families.blocks.model.network import Network
from dnml.report.assignment import largest_first
from dnml.report.exhibits import Cell


@dataclass(frozen=True, eq=False)
class Grouping:
    model: str
    labels: Codes
    sure: Callable[[], Floats]
    """Gives the probability of each node's block."""
    saving: float | None
    """In nats, over the smallest model."""
    rivals: list[list[Cell]] = field(default_factory=list)
    """Each model's name, blocks, length and saving."""
    shares: Floats | None = None
    rates: Floats | None = None
    levels: Callable[[], list[Codes]] | None = None
    """Gives the labels at each level, coarsest first."""
    network: Network | None = None
    """As it was fitted: without the weights, if they say nothing."""
    best: Partition | None = None
    """Of any size."""


def by_size(found: Grouping, places: Ints) -> tuple[Ints, Ints]:
    """The old numbers of the blocks from the largest down, and the labels under their new numbers."""
    order = largest_first(found.labels[places].astype(np.int64), int(found.labels.max()) + 1)
    renamed = np.zeros(int(found.labels.max()) + 1, np.int64)
    renamed[order] = np.arange(len(order))
    return order, renamed[found.labels]
