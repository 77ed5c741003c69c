"""Small fits that reach every kernel, for `dnml compile`."""

import numpy as np

from dnml.families.blocks.estimator import BlockModel
from dnml.families.blocks.simulate import make_blocks


def rehearse() -> None:
    network = make_blocks(100)[0]
    BlockModel().fit(network)
    BlockModel(model="mixed").fit(network)
    weighted = network.toarray() * np.arange(1.0, 101)
    BlockModel(weights=True).fit(weighted)
    BlockModel(bipartite=True).fit(weighted[:60] > 0)
    BlockModel(bipartite=True, model="plain").fit(weighted[:60] % 3)
