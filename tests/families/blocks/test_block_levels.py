"""Blocks within blocks."""

import math
from itertools import combinations_with_replacement, product

import networkx as nx
import numpy as np
import pytest
from numpy.random import default_rng
from scipy import sparse, stats
from sklearn.metrics import adjusted_rand_score

from dnml import BlockModel
from dnml.codes.block_levels import LinkedPairs, step_saving
from dnml.datasets import make_blocks


def two_levels(groups, each, size, inside, near, far):
    fine = np.arange(groups * each * size) // size
    rates = np.where(fine[:, None] == fine, inside, np.where(fine[:, None] // each == fine // each, near, far))
    upper = np.triu(default_rng(0).random(rates.shape) < rates, 1)
    return sparse.csr_array(upper | upper.T), fine // each, fine


@pytest.mark.parametrize(
    ("groups", "directed", "edges"),
    [
        ([0, 0, 0], False, 6),
        ([0, 0, 0, 0], False, 4),
        ([0, 0, 0], True, 4),
        ([0, 0, 1, 1], False, 4),
        ([0, 1, 1], True, 4),
    ],
)
def test_a_step_of_the_nested_code_keeps_the_kraft_inequality(groups, directed, edges):
    k, total = len(groups), 0.0
    volumes = np.array([np.arange(1.0, k + 1), np.arange(1.0, k + 1)[:: -1 if directed else 1]])
    pairs = np.array(list(product(range(k), repeat=2) if directed else combinations_with_replacement(range(k), 2)))
    chances = volumes[0, pairs[:, 0]] * volumes[1, pairs[:, 1]] * (1 + (not directed) * (pairs[:, 0] != pairs[:, 1]))
    for listed in combinations_with_replacement(range(len(pairs)), edges):
        used, counts = np.unique(listed, return_counts=True)
        saving = step_saving(
            LinkedPairs(*pairs[used].T, counts.astype(float), None, volumes, directed), np.array(groups)
        )
        orders = math.factorial(edges) / math.prod(map(math.factorial, counts))
        total += orders * ((chances[used] / chances.sum()) ** counts).prod() * math.exp(saving)
    assert 0.3 < total <= 1 + 1e-9


def test_a_step_codes_the_sums_of_scores_given_their_total():
    counts, sums = np.array([4.0, 9.0, 2.0]), np.array([5.0, -7.0, 1.0])
    bare = LinkedPairs(np.array([0, 1, 0]), np.array([0, 1, 1]), counts, None, np.array([[10.0, 20.0]] * 2), False)
    with_means, without = (
        stats.norm.logpdf(sums, 0, np.sqrt(variances)).sum() - stats.norm.logpdf(sums.sum(), 0, variances.sum() ** 0.5)
        for variances in (counts + counts**2, counts)
    )
    gain = step_saving(bare._replace(sums=sums), np.zeros(2)) - step_saving(bare, np.zeros(2))
    assert gain == pytest.approx(with_means - without)


def test_two_planted_levels_are_both_found_and_described():
    adjacency, coarse, fine = two_levels(3, 4, 15, 0.7, 0.06, 0.003)
    graph = nx.from_scipy_sparse_array(adjacency)
    nx.set_node_attributes(graph, dict(enumerate(np.array([*"xyz"])[coarse])), "region")
    fitted = BlockModel(n_init=2).fit(graph)
    assert [
        adjusted_rand_score(*pair)
        for pair in zip((coarse, fine), (own["labels"] for own in fitted.levels_), strict=True)
    ] == [1, 1]
    assert np.array_equal(fitted.levels_[1]["labels"], fitted.labels_)
    assert sorted(fitted.selection_.tables["level-3"]["commonest region"]) == ["x (100%)", "y (100%)", "z (100%)"]
    assert "levels" in fitted.selection_.figures


def test_flat_blocks_have_one_level():
    assert [own["k"] for own in BlockModel(n_init=1).fit(make_blocks(300, 6)[0]).levels_] == [6]


def test_the_nested_code_finds_blocks_that_one_level_merges():
    adjacency, _, fine = two_levels(4, 8, 12, 0.7, 0.06, 0.002)
    selection = BlockModel(model="degree-corrected", criterion="dnml-nested", n_init=1).fit(adjacency).selection_
    assert selection.choices["dnml"] < 25 < 30 <= selection.k == selection.choices["dnml-nested"]
    assert selection.hierarchy.sizes[0] == 4
    assert adjusted_rand_score(fine, selection.assignment.labels) > 0.9


def test_a_small_k_moves_whole_blocks_into_the_large_groups():
    graph = nx.Graph()
    for land in "ABC":
        graph.update(nx.relabel_nodes(nx.gnp_random_graph(40, 0.35, ord(land)), f"{land}{{}}".format))
        for isle in range(5):
            graph.update(nx.complete_graph([f"{land}{isle}-{node}" for node in range(7)]))
            graph.add_edges_from((f"{land}{isle}-{node}", f"{land}{5 * isle + node}") for node in range(2))
    graph.add_edges_from((f"{a}{node}", f"{b}{node}") for a, b in ("AB", "BC", "CA") for node in range(6))
    fitted, lands = BlockModel(3, n_init=2).fit(graph), [node[0] for node in graph]
    assert adjusted_rand_score(lands, fitted.labels_) == 1
    assert fitted.selection_.table[0].scores["dnml"] == pytest.approx(fitted.code_length(graph, lands))
