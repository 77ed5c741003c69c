"""Nested blocks beside graph-tool's nested model."""

import networkx as nx
import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.block_peers import REAL, graph_tool, labelled_graph, leiden
from benchmarks.harness import markdown_table, targets
from dnml import BlockModel

PLANTED = {"clear": (0.6, 0.01), "close": (0.5, 0.03), "blurred": (0.4, 0.06)}
"""The chance of an edge inside one of 40 groups of 25 nodes, and inside one of the 5 above them."""


def _two_levels(inside, near):
    fine = np.arange(40)
    rates = np.where(fine[:, None] == fine, inside, np.where(fine[:, None] // 8 == fine // 8, near, 0.002))
    return nx.to_scipy_sparse_array(nx.stochastic_block_model([25] * 40, rates.tolist(), seed=7))


def _best(truth, levels, nodes):
    return max((adjusted_mutual_info_score(truth[nodes], np.array(own)[nodes]), -len(set(own))) for own in levels)


def nested(bench):
    graphs = {name: labelled_graph(bench, name) for name in REAL}
    graphs |= {name: (_two_levels(*rates), np.arange(1000) // 25) for name, rates in PLANTED.items()}
    peers = graph_tool(bench, [adjacency for adjacency, _ in graphs.values()], 1, seconds=900, nested=True)
    if peers is None:
        raise TimeoutError("graph-tool ran out of time")
    rows, scores = [], {}
    for (name, (adjacency, truth)), [(_, _, theirs)] in zip(graphs.items(), peers, strict=True):
        model, linked = BlockModel(n_jobs=1).fit(adjacency), adjacency.sum(axis=1) > 0
        found = [[model.labels_], [own["labels"] for own in model.levels_], theirs, [leiden(adjacency)]]
        cases = {name: (truth, linked)}
        if name in PLANTED:
            cases = {f"{name}, the 5": (truth // 8, linked), f"{name}, the 40": (truth, linked)}
        elif linked.mean() < 0.9:
            cases[f"{name}, all nodes"] = truth, slice(None)
        for title, (known, nodes) in cases.items():
            best = [_best(known, levels, nodes) for levels in found]
            scores[title], sizes = [ami for ami, _ in best], ", ".join(str(own["k"]) for own in model.levels_)
            rows.append([title, sizes, *(f"{-k} / {ami:.2f}" for ami, k in best)])
    means = np.mean([scores[name] for name in REAL], axis=0).tolist()
    rows.append(["mean of the eight", "", *means])
    camps, least = scores["polblogs"][1], min(own[1] for title, own in scores.items() if ", the " in title)
    return "\n\n".join(
        [
            "## Blocks: levels",
            "One run each. A cell is groups / AMI, over the nodes that have an edge; 266 of polblogs have none. The "
            "best level is picked with the labels, which a user cannot do. graph-tool runs "
            "`minimize_nested_blockmodel_dl`. The last three graphs have 5 groups above 40 planted in them. The "
            "nested code was designed with the eight labelled graphs, and planted ones like these, in view.",
            markdown_table(["graph", "dnml's levels", "default", "best level", "graph-tool's best", "Leiden"], rows),
            targets(
                ("polblogs, best level", ">= 0.65", f"{camps:.2f}", camps >= 0.65),
                ("the eight, best level", ">= 0.72", f"{means[1]:.3f}", means[1] >= 0.72),
                ("5 above 40, worst of the six", ">= 0.95", f"{least:.2f}", least >= 0.95),
            ),
        ]
    )
