"""Graphs for the benchmarks of block models, and the peers that run on them."""

import json
import random
import tempfile
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from scipy import sparse

_GRAPH_TOOL = """
import json, sys, time
import graph_tool.all as graph_tool, numpy as np
results = []
for file in sys.argv[2:]:
    saved = np.load(file)
    graph = graph_tool.Graph(directed=False)
    graph.add_vertex(int(saved["nodes"]))
    graph.add_edge_list(saved["edges"])
    runs = []
    for seed in range(int(sys.argv[1])):
        graph_tool.seed_rng(seed + 1), np.random.seed(seed)
        start = time.perf_counter()
        state = graph_tool.minimize_blockmodel_dl(graph)
        runs.append([state.entropy(), time.perf_counter() - start, state.get_blocks().a.tolist()])
    results.append(runs)
print(json.dumps(results))
"""


def labelled_graph(bench, name):
    """Undirected and without loops, with its known labels."""
    edges, nodes = (pd.read_csv(bench.data / f"graphs/{name}.{part}.csv") for part in ("edges", "labels"))
    edges = edges[edges.source != edges.target]
    ends = [pd.Index(nodes.node).get_indexer(edges[end]) for end in ("source", "target")]
    listed = sparse.csr_array((np.ones(len(edges)), ends), (len(nodes),) * 2)
    return (listed + listed.T > 0).astype(np.int64), nodes.label.astype(str).to_numpy()


def graph_tool(bench, graphs, runs, seconds):
    """For each graph, each run's description length, seconds and labels; None if time ran out."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"{number}.npz" for number in range(len(graphs))]
        for file, adjacency in zip(files, graphs, strict=True):
            np.savez(file, nodes=adjacency.shape[0], edges=_edges(adjacency))
        printed = bench.peer("graph-tool", _GRAPH_TOOL, runs, *files, seconds=seconds)
    return printed and json.loads(printed)


def leiden(adjacency):
    random.seed(0)
    graph = igraph.Graph(adjacency.shape[0], _edges(adjacency).tolist())
    return graph.community_leiden("modularity", n_iterations=10).membership


def _edges(adjacency):
    return np.column_stack(sparse.triu(adjacency).nonzero())
