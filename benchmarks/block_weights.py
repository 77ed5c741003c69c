"""Weighted networks beside graph-tool's weighted model and Leiden."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.block_peers import graph_tool, leiden
from benchmarks.harness import markdown_table, targets
from dnml import BlockModel
from dnml.datasets import make_blocks

LAWS = {
    "counts": lambda rng, level, strength: 1 + rng.poisson(strength * (1 + 8 * level)),
    "heavy tails": lambda rng, level, strength: strength * (1 + 9 * level) * (1 + rng.pareto(1.5, len(level))),
    "fractions": lambda rng, level, _: rng.beta(2 + 6 * level, 8 - 6 * level),
    "signed": lambda rng, level, _: rng.normal(2 * level - 1, 0.6),
}


def _from_file(bench, name):
    """The two directions of an edge are added."""
    edges = pd.read_csv(bench.data / f"graphs/{name}.edges.csv", keep_default_na=False).query("source != target")
    nodes, ends = np.unique([edges.source, edges.target], return_inverse=True)
    listed = sparse.csr_array((edges.weight.to_numpy(float), tuple(ends.reshape(2, -1))), (len(nodes),) * 2)
    return listed + listed.T, nodes


def _weighed(adjacency, groups, law, rng):
    """Edges inside `groups` are heavy."""
    (first, second), strengths = sparse.triu(adjacency, 1).nonzero(), rng.lognormal(0, 0.7, len(groups))
    values = law(rng, 1 * (groups[first] == groups[second]), strengths[first] * strengths[second])
    upper = sparse.csr_array((values.astype(float), (first, second)), adjacency.shape)
    return upper + upper.T


def weights(bench):
    rng, (faculty, people), airports = (
        np.random.default_rng(11),
        _from_file(bench, "uk_faculty"),
        _from_file(bench, "us_airports")[0],
    )
    schools = pd.read_csv(bench.data / "graphs/uk_faculty.labels.csv").set_index("node").label[people].to_numpy()
    graphs = {
        "uk_faculty": (faculty, schools),
        "us_airports": (airports, None),
        "us_airports, in thousands": (airports / 1000, None),
    }
    random, (grouped, truth) = (
        make_blocks(240, 1, degree=20, random_state=12)[0],
        make_blocks(240, 4, mixing=0.4, random_state=13),
    )
    for name, law in LAWS.items():
        graphs[f"signal: {name}"] = _weighed(random, truth, law, rng), truth
        graphs[f"noise: {name}"] = _weighed(grouped, np.arange(240), law, rng), truth
    graphs["signal: fractions, every pair"] = (
        _weighed(np.ones((80, 80)), truth[::3], LAWS["fractions"], rng),
        truth[::3],
    )
    peers = graph_tool(bench, [adjacency for adjacency, _ in graphs.values()], 1, seconds=600)
    if peers is None:
        raise TimeoutError("graph-tool ran out of time")
    rows, found, amis = [], {}, {}
    for (name, (adjacency, known)), [(_, _, theirs)] in zip(graphs.items(), peers, strict=True):
        ours = (
            BlockModel(weights=True, n_jobs=1).fit_predict(adjacency),
            BlockModel(n_jobs=1).fit_predict(adjacency != 0),
        )
        found[name] = [*ours, theirs, leiden(adjacency)]
        cells = [str(len(set(labels))) for labels in found[name]]
        if known is not None:
            amis[name] = [adjusted_mutual_info_score(known, labels) for labels in found[name]]
            cells = [f"{k} / {ami:.2f}" for k, ami in zip(cells, amis[name], strict=True)]
        rows.append([name, *cells])
    with_weights, without = (len(set(labels)) for labels in found["us_airports"][:2])
    is_same = np.array_equal(found["us_airports"][0], found["us_airports, in thousands"][0])
    least = min(own[0] for name, own in amis.items() if name.startswith("signal"))
    unmoved = sum(np.array_equal(*own[:2]) for name, own in found.items() if name.startswith("noise"))
    return "\n\n".join(
        [
            "## Blocks: weights",
            "Undirected, one run each. A cell is blocks / AMI. *Signal*: 4 groups that show only in the weights. "
            "*Noise*: 4 groups that show only in the edges. Counts and heavy tails have strong and weak nodes. "
            "graph-tool runs `minimize_blockmodel_dl` with a normal law for the weights' logarithms, or for signed "
            "weights themselves; Leiden takes negative weights as 0. The two real graphs, and laws like these, were in "
            "view while the model was designed.",
            markdown_table(["graph", "dnml", "dnml without weights", "graph-tool", "Leiden"], rows),
            targets(
                ("uk_faculty, AMI", ">= 0.78", f"{amis['uk_faculty'][0]:.2f}", amis["uk_faculty"][0] >= 0.78),
                ("us_airports, blocks", f"<= {2 * without}", str(with_weights), with_weights <= 2 * without),
                ("us_airports, in another unit", "the same labels", "the same" if is_same else "others", is_same),
                ("signal, least AMI", ">= 0.90", f"{least:.2f}", least >= 0.9),
                ("noise leaves every label", f"{len(LAWS)} laws", str(unmoved), unmoved == len(LAWS)),
            ),
        ]
    )
