"""Graphs for the benchmarks of block models, and the peers that run on them."""

import json
import random
import tempfile
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from scipy import sparse

REAL = ["karate", "dolphins", "football", "polbooks", "primary_school", "polblogs", "email_eu_core", "cora"]

_GRAPH_TOOL = """
import json, sys, time
import graph_tool.all as graph_tool, numpy as np
graph_tool.openmp_set_num_threads(1)
results = []
for file in sys.argv[3:]:
    saved = np.load(file)
    graph, options = graph_tool.Graph(directed=False), {}
    graph.add_vertex(int(saved["nodes"]))
    graph.add_edge_list(saved["edges"])
    if (weights := saved["weights"]).std():
        values = graph.new_edge_property("double", vals=np.log(weights) if weights.min() > 0 else weights)
        options = {"state_args": {"recs": [values], "rec_types": ["real-normal"]}}
    runs = []
    for seed in range(int(sys.argv[1])):
        graph_tool.seed_rng(seed + 1), np.random.seed(seed)
        start = time.process_time()
        if sys.argv[2] == "nested":
            state = graph_tool.minimize_nested_blockmodel_dl(graph, **options)
            seconds, labels = time.process_time() - start, [np.arange(graph.num_vertices())]
            for level in state.get_bs():
                labels.append(np.asarray(level)[labels[-1]])
            labels = np.array(labels[1:])
        else:
            state = graph_tool.minimize_blockmodel_dl(graph, **options)
            seconds, labels = time.process_time() - start, state.get_blocks().a
        runs.append([state.entropy(), seconds, labels.tolist()])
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


def graph_tool(bench, graphs, runs, seconds, nested=False):
    """For each graph, each run's description length, CPU seconds and labels; None if time ran out.

    A nested fit has labels for each level, finest first. Weights get the normal law, in logarithms if all are positive.
    """
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"{number}.npz" for number in range(len(graphs))]
        for file, adjacency in zip(files, graphs, strict=True):
            np.savez(file, nodes=adjacency.shape[0], edges=_edges(adjacency), weights=_weights(adjacency))
        printed = bench.peer("graph-tool", _GRAPH_TOOL, runs, "nested" if nested else "flat", *files, seconds=seconds)
    return printed and json.loads(printed)


def leiden(adjacency):
    random.seed(0)
    graph = igraph.Graph(adjacency.shape[0], _edges(adjacency).tolist())
    weights = np.maximum(_weights(adjacency), 0).tolist()
    return graph.community_leiden("modularity", weights, n_iterations=10).membership


def _weights(adjacency):
    upper = sparse.triu(adjacency)
    return upper.data[upper.data != 0].astype(float)


def _edges(adjacency):
    return np.column_stack(sparse.triu(adjacency).nonzero())
