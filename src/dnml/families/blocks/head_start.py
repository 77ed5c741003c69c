"""Compiles the merging of blocks for a first run, while its own process compiles the moving of nodes."""

import numpy as np
from scipy import sparse

from dnml.families.blocks.model.lengths import PLAIN
from dnml.families.blocks.model.merges import plan_merges
from dnml.families.blocks.model.network import Network

if __name__ == "__main__":
    plan_merges(Network(sparse.csr_array([[0, 1], [1, 0]]), False), PLAIN, np.arange(2, dtype=np.int32), 1)
