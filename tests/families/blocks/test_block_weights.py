"""Weights on the edges, and graphs with two sides."""

import tracemalloc

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import sparse, stats
from sklearn.metrics import adjusted_rand_score
from support import answer, refusal, write_csv

import dnml
from dnml import BlockModel
from dnml.codes.blocks import means_length
from dnml.datasets import make_blocks
from dnml.families.blocks.model.weights import standard_scores

TRUTH = np.arange(90) % 3
STRENGTHS = default_rng(1).lognormal(0, 1, 90)
LAWS = {
    "counts": lambda rng, level, both: 1 + rng.poisson(both * (1 + 9 * level)),
    "heavy tails": lambda rng, level, both: both * (1 + 9 * level) * (1 + rng.pareto(1.5, len(level))),
    "fractions": lambda rng, level, _: rng.beta(2 + 6 * level, 8 - 6 * level),
    "signed": lambda rng, level, _: 2 * level - 1 + 0.3 * rng.standard_t(2, len(level)),
}


def weighted(adjacency, law, signal=True):
    first, second = sparse.triu(adjacency, 1).nonzero()
    level, both = signal * (TRUTH[first] == TRUTH[second]), STRENGTHS[first] * STRENGTHS[second]
    upper = sparse.csr_array((LAWS[law](default_rng(0), level, both), (first, second)), (90, 90))
    return upper + upper.T


def test_the_means_code_is_the_normal_marginal():
    scores, cells = default_rng(0).normal(1, 1, 7), np.array([0, 0, 0, 0, 2, 2, 3])
    marginal = stats.multivariate_normal(cov=np.eye(7) + (cells[:, None] == cells)).logpdf(scores)
    length = means_length(np.bincount(cells), np.bincount(cells, scores))
    assert sum(length) == pytest.approx(stats.norm.logpdf(scores).sum() - marginal)


@pytest.mark.parametrize("law", LAWS)
def test_scores_have_no_unit_and_no_outlier_outgrows_its_rank(law):
    listed = sparse.triu(weighted(np.ones((90, 90)), law)).tocoo()
    ends = [own.astype(np.int64) for own in listed.coords]
    first, *others = (standard_scores(*ends, listed.data * unit, 90, False)[0] for unit in (1.0, 1e-9, 3.7e12))
    assert all(np.allclose(own, first, atol=1e-6) for own in others)
    assert np.abs(first).max() < 1.02 * np.sqrt(2 * np.log(len(first)))


@pytest.mark.parametrize("law", LAWS)
def test_groups_that_show_only_in_the_weights_are_found(law):
    fitted = BlockModel(weights=True, n_init=2).fit(weighted(make_blocks(90, 1, degree=40)[0], law))
    assert fitted.n_components_ == 3
    assert adjusted_rand_score(TRUTH, fitted.labels_) > 0.9
    assert fitted.selection_.keys["patterns"] == ["community"] * 3


@pytest.mark.parametrize("law", LAWS)
def test_weights_without_signal_leave_the_unweighted_answer(law):
    adjacency = make_blocks(90, 2, degree=30, mixing=0.3)[0]
    bare = BlockModel(model="assortative", n_init=1).fit(adjacency)
    noise = weighted(adjacency, law, signal=False)
    fitted = BlockModel(model="assortative", weights=True, n_init=1).fit(noise)
    assert fitted.code_length(noise, TRUTH) == bare.code_length(adjacency, TRUTH)
    assert np.array_equal(fitted.labels_, bare.labels_)
    assert fitted.selection_.table == bare.selection_.table


def test_a_matrix_of_correlations_is_read_with_its_weights_unless_told_not_to():
    rng = default_rng(0)
    matrix = np.corrcoef(rng.normal(size=(3, 200))[TRUTH[:30]] + rng.normal(size=(30, 200)))
    fitted = BlockModel(n_init=1).fit(matrix)
    assert adjusted_rand_score(TRUTH[:30], fitted.labels_) == 1
    assert not fitted.selection_.keys["directed"]
    assert fitted.weight_matrix_ == pytest.approx(0.5 * np.eye(3), abs=0.1)
    assert fitted.code_length(matrix, fitted.labels_) == pytest.approx(
        min(r.scores["dnml"] for r in fitted.selection_.table)
    )
    assert BlockModel(weights=False, n_init=1).fit(np.abs(matrix)).n_components_ == 1


def test_counts_are_repeated_edges_and_their_sum_takes_no_memory():
    counts = np.triu(1 + default_rng(0).poisson(1 + 6 * (TRUTH[:30, None] == TRUTH[:30])), 1)
    fitted = BlockModel(weights=True, weight_kind="counts", n_init=1).fit(counts + counts.T)
    assert adjusted_rand_score(TRUTH[:30], fitted.labels_) == 1
    assert f"{counts.sum():,} undirected edges" in fitted.selection_.reading[0]
    tracemalloc.start()
    BlockModel(weight_kind="counts", n_init=1).fit(60_000_000 * (1 - np.eye(3)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_a_model_without_a_law_of_weights_has_repeated_edges(tmp_path):
    """As release 0.2.0 saved it."""
    counts = 2 * make_blocks(40, 2)[0]
    fitted = BlockModel(weights=True, weight_kind="counts", n_init=1).fit(counts)
    length = fitted.code_length(counts, fitted.labels_)
    fitted.set_params(weight_kind=None).save(tmp_path / "model.dnml")
    assert dnml.load(tmp_path / "model.dnml").code_length(counts, fitted.labels_) == length


def test_a_new_node_is_placed_by_its_weights(tmp_path):
    listed = sparse.triu(weighted(np.ones((90, 90)), "heavy tails")).tocoo()
    rows = list(zip(*listed.coords, listed.data, strict=True))
    old = write_csv(tmp_path / "old.csv", ["source", "target", "tonnes"], [row for row in rows if row[1] < 45])
    result = answer("blocks", old, "--weights", "tonnes", "--starts", 1, "--model", "plain", "--out", tmp_path / "out")
    placed = answer("assign", tmp_path / "out", write_csv(tmp_path / "new.csv", ["source", "target", "tonnes"], rows))
    assert result["weight_kind"] == "amounts"
    assert adjusted_rand_score(TRUTH[list(map(int, placed["ids"]))], placed["labels"]) == 1


def test_a_weight_that_is_no_number_is_named(tmp_path):
    file = write_csv(tmp_path / "g.csv", ["source", "target", "w"], [("a", "b", 1), ("b", "c", "heavy")])
    assert "b, c of g.csv has the weight 'heavy'" in refusal("blocks", file, "--weights", "w")


def test_two_sides_with_hubs_are_not_sorted_by_degree():
    rng, rows, columns = default_rng(0), np.arange(120) % 3, np.arange(90) % 3
    rates = np.outer(rng.lognormal(0, 0.7, 120), rng.lognormal(0, 0.7, 90)) * (0.01 + 0.3 * (rows[:, None] == columns))
    cells = rng.poisson(rates) > 0
    fitted = BlockModel(bipartite=True, n_init=2).fit(cells)
    assert (fitted.model_, fitted.selection_.keys["blocks_per_kind"]) == ("degree-corrected", {"rows": 3, "columns": 3})
    assert adjusted_rand_score(rows, fitted.row_labels_) > 0.85
    assert fitted.code_length(cells, fitted.labels_) == pytest.approx(
        min(r.scores["dnml"] for r in fitted.selection_.table)
    )


def test_two_sides_may_differ_only_in_their_weights(tmp_path):
    rng = default_rng(0)
    rows = [(f"buyer{i}", f"item{j}", rng.lognormal(2 * (i % 3 == j % 3), 0.5)) for i in range(30) for j in range(24)]
    file = write_csv(tmp_path / "sales.csv", ["buyer", "item", "units"], rows)
    result = answer("blocks", file, "--bipartite", "--weights", "units", "--starts", 2)
    assert result["blocks_per_kind"] == {"rows": 3, "columns": 3}
    assert result["sizes"] == [10, 10, 10, 8, 8, 8]
