"""Block models against graph-tool and Leiden, and the published experiment on choosing K."""

import time

import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.block_levels import nested
from benchmarks.block_peers import REAL, graph_tool, labelled_graph, leiden
from benchmarks.block_weights import weights
from benchmarks.harness import in_fresh_process, markdown_table, targets
from dnml import BlockModel
from dnml.datasets import make_blocks, make_mixed_blocks

RUNS = 3
HEADER = ["graph (true groups)", "dnml", "its model", "graph-tool", f"graph-tool, best of {RUNS}", "Leiden"]

_SCALING = """
import sys, time
from sklearn.metrics import adjusted_mutual_info_score
from dnml import BlockModel
from dnml.datasets import make_blocks
BlockModel(n_jobs=1).fit(make_blocks()[0])
adjacency, labels = make_blocks(int(sys.argv[1]) // 10, 20, degree=20.1, mixing=0.3)
start = time.process_time()
model = BlockModel(n_jobs=1).fit(adjacency)
result = [time.process_time() - start, model.n_components_, adjusted_mutual_info_score(labels, model.labels_)]
"""


def _compare(bench, graphs):
    """The table, and for each graph and method the number of blocks and the AMI."""
    peers = graph_tool(bench, [adjacency for adjacency, _ in graphs.values()], RUNS, seconds=900)
    if peers is None:
        raise TimeoutError("graph-tool ran out of time")
    rows, scores = [], []
    for (name, (adjacency, truth)), runs in zip(graphs.items(), peers, strict=True):
        model = BlockModel(n_jobs=1).fit(adjacency)
        found = [model.labels_, runs[0][2], min(runs)[2], leiden(adjacency)]
        scores.append([(len(set(labels)), adjusted_mutual_info_score(truth, labels)) for labels in found])
        ours, *others = (f"{k} / {ami:.2f}" if len(set(truth)) > 1 else k for k, ami in scores[-1])
        rows.append([f"{name} ({len(set(truth))})", ours, model.model_, *others])
    return rows, np.array(scores)


def real(bench):
    rows, scores = _compare(bench, {name: labelled_graph(bench, name) for name in REAL})
    ours, *others = scores[:, :, 1].mean(axis=0).tolist()
    rest = scores[1:, :, 1].mean(axis=0).tolist()
    rows += [["mean AMI", ours, "", *others], ["without karate", rest[0], "", *rest[1:]]]
    return "\n\n".join(
        [
            "## Blocks: labelled networks",
            "Undirected, without loops, at default settings. Each cell is blocks / adjusted mutual information (AMI) "
            "with the labels. graph-tool runs `minimize_blockmodel_dl`; Leiden is igraph's, on modularity. The rule "
            "that chooses the model was developed with these graphs in view; on karate, `dnml-simple` decides.",
            markdown_table(HEADER, rows),
            targets(("mean AMI", ">= 0.60", f"{ours:.2f}", ours >= 0.60)),
        ]
    )


def _lfr(mixing):
    graph = nx.LFR_benchmark_graph(
        1000,
        2.5,
        1.5,
        mixing,
        min_degree=8,
        max_degree=100,
        min_community=30,
        max_community=200,
        max_iters=5000,
        seed=1,
    )
    graph.remove_edges_from(nx.selfloop_edges(graph))
    return nx.to_scipy_sparse_array(graph), [min(graph.nodes[node]["community"]) for node in graph]


def planted(bench):
    structured = {
        "communities": make_blocks(1000, 8, mixing=0.4, random_state=1),
        "sparse communities": make_blocks(2000, 3, degree=8, mixing=0.3, random_state=2),
        "communities with hubs": make_blocks(1000, 5, mixing=0.3, tail=2.5, random_state=3),
        "disassortative": make_blocks(1000, 5, mixing=0.2, disassortative=True, random_state=4),
        "disassortative with hubs": make_blocks(1000, 6, tail=2.5, disassortative=True, random_state=5),
        "LFR, mixing 0.2": _lfr(0.2),
        "LFR, mixing 0.35": _lfr(0.35),
        "ring of cliques of 5": (nx.to_scipy_sparse_array(nx.ring_of_cliques(30, 5)), np.arange(150) // 5),
    }
    noise = {
        "random, 100 nodes": make_blocks(100, 1, degree=10),
        "random, sparse": make_blocks(1000, 1, degree=3),
        "random, tail 2.5": make_blocks(1000, 1, degree=8, tail=2.5),
        "random, tail 2.1": make_blocks(1000, 1, degree=8, tail=2.1),
        "preferential attachment": (
            nx.to_scipy_sparse_array(nx.barabasi_albert_graph(1000, 3, 0)),
            np.zeros(1000, int),
        ),
    }
    rows, scores = _compare(bench, structured | noise)
    count, true = len(structured), np.array([len(set(truth)) for _, truth in structured.values()])
    errors, amis = np.abs(scores[:count, :, 0] - true[:, None]), scores[:count, :, 1]
    level = int(((errors[:, 0] <= errors[:, 2]) | (amis[:, 0] >= amis[:, 2])).sum())
    ones = int((scores[count:, 0, 0] == 1).sum())
    return "\n\n".join(
        [
            "## Blocks: planted and random networks",
            "Each cell is blocks / AMI, or blocks alone where there is nothing to find.",
            markdown_table(HEADER, rows),
            targets(
                ("K or AMI no worse than graph-tool's best", "every graph", f"{level} of {count}", level == count),
                ("one block in a random graph", "every graph", f"{ones} of {len(noise)}", ones == len(noise)),
            ),
        ]
    )


def _published_graph(n, seed):
    rng = np.random.default_rng(seed)
    rates, labels = rng.random((5, 5)), rng.choice(5, n, p=rng.dirichlet(np.full(5, 4.0)))
    return sparse.csr_array((rng.random((n, n)) < rates[np.ix_(labels, labels)]) & ~np.eye(n, dtype=bool))


def published(bench):
    experiments = {
        "plain": ([10, 15, 20, 30, 50, 80, 120], 8, _published_graph),
        "mixed": ([30, 60, 100, 150, 250, 400], 4, lambda n, seed: make_mixed_blocks(n, 5, random_state=seed)[0]),
    }
    figure, tables = Figure(figsize=(10, 3.8), layout="constrained"), []
    for ax, (model, (sizes, trials, make)) in zip(figure.subplots(1, 2), experiments.items(), strict=True):
        estimator = BlockModel(range(1, 9), model=model, n_init=2)
        choices = [[estimator.fit(make(n, seed)).selection_.choices for seed in range(trials)] for n in sizes]
        means = {
            name: [float(np.mean([trial.get(name, np.nan) for trial in own])) for own in choices]
            for name in choices[0][0]
        }
        for (name, curve), marker in zip(means.items(), "os^Dv", strict=False):
            ax.plot(sizes, curve, marker=marker, fillstyle="none", label=name)
        ax.axhline(5, color="grey", linestyle=":")
        ax.set(xlabel="nodes", ylabel="mean K chosen", title=f"{model} model, {trials} graphs a point")
        ax.legend(frameon=False)
        rows = [[name, *("" if np.isnan(k) else k for k in curve)] for name, curve in means.items()]
        tables.append(markdown_table([f"{model}, nodes:", *map(str, sizes)], rows))
    return "\n\n".join(
        [
            "## Blocks: the number chosen against the number of nodes",
            "The true K is 5, and K from 1 to 8 is compared. Left, after Yamanishi et al. (2019): directed graphs, "
            "Dirichlet(4) block shares, uniform link rates. LSC ends where its exact sum is too long. Right: "
            "`make_mixed_blocks`. Every criterion scores the same fits. On the left those minimise DNML, which spares "
            "AIC the overfitted partitions that a search by likelihood would offer it.",
            bench.save_figure(figure, "blocks-published", "Mean K chosen against the number of nodes"),
            *tables,
        ]
    )


def speed(bench):
    adjacency, truth = labelled_graph(bench, "cora_full")
    BlockModel(n_jobs=1).fit(make_blocks()[0])
    start, model = time.process_time(), BlockModel(n_jobs=1).fit(adjacency)
    seconds, rows = time.process_time() - start, []
    ami = adjusted_mutual_info_score(truth, model.labels_)
    for name, factor in (("flat", 3), ("nested", 5)):
        title, target = f"cora_full, speed against graph-tool's {name} fit", f">= {factor}x"
        if not (peer := graph_tool(bench, [adjacency], 1, seconds=420, nested=name == "nested")):
            rows.append((title, target, f"{seconds:.1f} s; graph-tool passed 420 s on the clock", False))
            continue
        _, theirs, labels = peer[0][0]
        their_ami = max(adjusted_mutual_info_score(truth, level) for level in np.atleast_2d(labels))
        rows.append(
            (
                title,
                target,
                f"{theirs / seconds:.1f}x ({seconds:.1f} s against {theirs:.1f} s)",
                theirs >= factor * seconds,
            )
        )
        rows.append(("cora_full, AMI", f">= {their_ami:.3f}, that fit's best", f"{ami:.3f}", ami >= their_ami))
    small, large = (in_fresh_process(_SCALING, edges, seconds=300) for edges in (100_000, 1_000_000))
    if small and large:
        ((short, _, _), _), ((long, k, large_ami), memory) = small, large
        times = f"{long / short:.1f}x ({long:.1f} s against {short:.1f} s)"
        rows.append(("1,000,000 edges against 100,000, time", "<= 15x", times, long <= 15 * short))
        rows.append(("1,000,000 edges, memory", "< 2 GB", f"{memory:.2f} GB", memory < 2))
        rows.append(("1,000,000 edges, blocks", "20", f"{k}, AMI {large_ami:.2f}", k == 20))
    else:
        rows.append(("1,000,000 edges", "<= 15x the time of 100,000", "passed 300 s", False))
    text = (
        "One run each, in CPU time on one thread. cora_full has 23,166 nodes and 89,157 edges. dnml fits three models, "
        "the table and the levels, and lays out the picture; graph-tool fits one model, once."
    )
    return "\n\n".join(["## Blocks: speed", text, targets(*rows)])


SECTIONS = [real, planted, nested, weights, published, speed]
