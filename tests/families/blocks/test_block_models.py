"""What the models find, through the estimator."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import real_data

import dnml
from dnml import BlockModel, InputError
from dnml.datasets import make_blocks, make_mixed_blocks


@pytest.mark.parametrize(
    ("shape", "model"),
    [
        ({}, "assortative"),
        ({"tail": 2.5}, "assortative"),
        ({"disassortative": True}, "plain"),
        ({"disassortative": True, "tail": 2.5}, "degree-corrected"),
        ({"disassortative": True, "directed": True}, "plain"),
    ],
)
def test_the_rule_picks_the_model_that_made_the_graph(shape, model):
    adjacency, truth = make_blocks(250, 5, degree=20, **shape)
    fitted = BlockModel(n_init=2).fit(adjacency)
    assert (fitted.n_components_, fitted.model_) == (5, model)
    assert adjusted_rand_score(truth, fitted.labels_) > 0.9
    assert set(fitted.selection_.keys["models"]) == {"plain", "degree-corrected", "assortative"}


@pytest.mark.parametrize(
    "graph",
    [nx.gnp_random_graph(100, 0.1, 0), make_blocks(300, 1, degree=8, tail=2.3)[0], nx.star_graph(1), nx.cycle_graph(3)],
)
def test_no_structure_gives_one_block(graph):
    assert BlockModel(n_init=2).fit(graph).n_components_ == 1


def test_hubs_that_cannot_repeat_their_edges_are_not_a_block():
    weights = np.minimum(3 * (1 + default_rng(0).pareto(1.1, 600)), 400)
    graph = nx.expected_degree_graph(weights, 0, selfloops=False)
    assert BlockModel(model="degree-corrected", criterion="dnml", n_init=2).fit(graph).n_components_ > 1
    assert BlockModel(n_init=2).fit(graph).n_components_ == 1


def test_small_cliques_in_a_ring_are_not_merged():
    assert BlockModel(n_init=2).fit(nx.ring_of_cliques(30, 5)).n_components_ == 30


@pytest.mark.parametrize(("directed", "loops"), [(False, False), (True, False), (False, True), (True, True)])
def test_a_clique_has_probability_one(directed, loops):
    fitted = BlockModel(model="plain", directed=directed, n_init=1).fit(np.ones((8, 8)) - np.eye(8) * (not loops))
    assert fitted.block_matrix_.tolist() == [[1.0]]


def test_isolated_nodes_and_blocks_with_no_edge_between_them():
    graph = nx.disjoint_union_all([nx.complete_graph(12), nx.complete_graph(9), nx.empty_graph(2)])
    fitted = BlockModel(model="assortative").fit(graph)
    assert fitted.labels_.tolist() == [0] * 12 + [1] * 9 + [0] * 2
    assert fitted.probabilities_[:21].min() > 0.99 > 0.7 > fitted.probabilities_[-1]


def test_a_small_dense_graph_falls_back_on_dnml_simple_and_says_so():
    selection = BlockModel().fit(nx.karate_club_graph()).selection_
    assert (selection.criterion, selection.choices["dnml"]) == ("dnml-simple", 1)
    assert 2 <= selection.k <= 4
    assert "weak" in selection.notes[0]


@pytest.mark.parametrize("model", ["plain", "degree-corrected", "assortative"])
def test_code_length_scores_any_partition_as_the_table_does(model):
    graph = nx.from_scipy_sparse_array(make_blocks(90, 3)[0])
    fitted = BlockModel(model=model, n_init=2).fit(graph)
    best = next(row.scores["dnml"] for row in fitted.selection_.table if row.k == 3)
    communities = [set(np.flatnonzero(fitted.labels_ == block).tolist()) for block in (2, 0, 1)]
    for labels in (fitted.labels_, communities, dict(enumerate(fitted.labels_))):
        assert BlockModel(model=model).code_length(graph, labels) == pytest.approx(best)
    assert fitted.code_length(graph, np.arange(90) % 3) > best
    with pytest.raises(InputError, match="90 nodes"):
        fitted.code_length(graph, [0, 1])


def test_every_kind_of_object_gives_one_answer():
    adjacency = make_blocks(60, 2)[0]
    graph, estimator = nx.from_scipy_sparse_array(adjacency), BlockModel(model="plain", n_init=1)
    objects = [adjacency, sparse.coo_matrix(adjacency), adjacency.toarray() > 0, graph, nx.to_pandas_adjacency(graph)]
    tables = [estimator.fit(X).selection_.table for X in [*objects, nx.to_pandas_edgelist(graph)]]
    assert all(table == tables[0] for table in tables)
    assert estimator.fit(pytest.importorskip("igraph").Graph.from_networkx(graph)).selection_.table == tables[0]


def test_mixed_membership_recovers_the_shares(tmp_path):
    adjacency, shares = make_mixed_blocks(120, 3, concentration=0.2)
    fitted = BlockModel(range(1, 5), model="mixed").fit(adjacency)
    assert fitted.n_components_ == 3
    assert np.abs(fitted.shares_[:, (shares.T @ fitted.shares_).argmax(axis=1)] - shares).mean() < 0.06
    fitted.save(tmp_path / "model.dnml")
    assert np.array_equal(dnml.load(tmp_path / "model.dnml").shares_, fitted.shares_)
    assert BlockModel(range(1, 4), model="mixed").fit(nx.gnp_random_graph(60, 0.2, 0)).n_components_ == 1
    with pytest.raises(InputError, match="25,000 nodes"):
        BlockModel(model="mixed").fit(sparse.eye_array(30_000, k=1))


@pytest.mark.parametrize("model", [None, "mixed"])
def test_a_time_limit_gives_the_best_so_far(model):
    selection = BlockModel(model=model, time_limit=1e-6).fit(make_blocks()[0]).selection_
    assert selection.is_partial
    assert len(selection.assignment.labels) == 300


@pytest.mark.parametrize("categories", [2, 3])
def test_rows_and_columns_are_co_clustered(categories):
    rng, rows, columns = default_rng(0), np.arange(80) % 4, np.arange(60) % 3
    pattern = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 2], [2, 1, 1]]).clip(0, categories - 1)[np.ix_(rows, columns)]
    noise = rng.integers(categories, size=(80, 60))
    cells = np.where(rng.random((80, 60)) < 0.05, np.nan, np.where(rng.random((80, 60)) < 0.3, noise, pattern))
    fitted = BlockModel(bipartite=True, n_init=2).fit(cells)
    assert fitted.selection_.keys["blocks_per_kind"] == {"rows": 4, "columns": 3}
    assert adjusted_rand_score(rows, fitted.row_labels_) == adjusted_rand_score(columns, fitted.column_labels_) == 1
    words = pd.DataFrame(np.array(["no", "yes", "maybe"])[noise])
    assert BlockModel(bipartite=True, n_init=1).fit(words).n_components_ == 2


def test_three_kinds_of_node():
    rates = np.kron([[1, 1, 0], [1, 0, 1], [0, 1, 0]], [[0.7, 0.1], [0.1, 0.7]])
    graph = nx.stochastic_block_model([15] * 6, rates.tolist(), seed=0)
    fitted = BlockModel(kinds=np.repeat(["person", "firm", "town"], 30), n_init=2).fit(graph)
    assert adjusted_rand_score(np.arange(90) // 15, fitted.labels_) == 1


@parametrize_with_checks([BlockModel(model="plain", n_init=1, n_jobs=1)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("options", [{}, {"model": "mixed", "n_components": range(1, 4)}, {"bipartite": True}])
def test_clear_blocks_come_back_in_every_resample(options):
    adjacency = make_blocks(120, 2, degree=24, mixing=0.05)[0]
    selection = dnml.BlockModel(resamples=2, **options).fit(adjacency).selection_
    assert selection.resampling.shares == {selection.k: 1.0}
    assert len(selection.resampling.stability) == selection.k
    assert min(selection.resampling.stability) > 0.9


def test_the_mixed_learner_does_not_swing_on_the_political_blogs():
    table = BlockModel(range(1, 4), model="mixed").fit(real_data("graphs/polblogs.edges.csv")).selection_.table
    assert table[2].converged
    assert table[2].log_likelihood > table[1].log_likelihood + 5_000


def test_blocks_are_tabulated_against_a_known_grouping():
    graph = nx.ring_of_cliques(3, 10)
    nx.set_node_attributes(graph, {node: "abc"[node // 10] for node in graph}, "team")
    table = BlockModel().fit(graph).selection_.tables["comparison-1"]
    assert table.pop("team") == [*"abc"]
    assert [sorted(column) for column in table.values()] == [[0, 0, 10]] * 3
