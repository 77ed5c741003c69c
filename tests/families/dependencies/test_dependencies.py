import math
import time
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import stats
from sklearn.covariance import graphical_lasso
from sklearn.utils.estimator_checks import parametrize_with_checks

import dnml
from dnml.datasets import make_ring
from dnml.families.dependencies import search
from dnml.families.dependencies.model.blanks import expected_moments
from dnml.families.dependencies.model.gradient import CorrelationSampler
from dnml.families.dependencies.model.solver import Penalty, SparsePrecision, bent_costs, solve


def test_the_bent_cost_is_the_minimum_over_ridge_penalties():
    penalties = np.geomspace(1e-3, 1e4, 100_000)
    least = np.min(penalties * 0.3**2 + np.log1p(50 / penalties)) / 2
    assert bent_costs(np.array(0.3), 50) == pytest.approx(least) == pytest.approx(1.344788)


def test_the_lasso_is_scikit_learns():
    correlations = np.corrcoef(make_ring(100, 12)[0].T)
    graph = solve(correlations, 100, Penalty(1.0, bends=False), SparsePrecision.empty(12), 1e-6)
    assert graph.precision == pytest.approx(graphical_lasso(correlations, 0.1, tol=1e-9, enet_tol=1e-10)[1], abs=1e-5)
    assert graph.precision @ graph.covariance == pytest.approx(np.eye(12), abs=1e-9)


def test_the_objective_never_rises():
    correlations, graph, lengths = np.corrcoef(make_ring(30, 40)[0].cumsum(axis=1).T), SparsePrecision.empty(40), []
    for tolerance in (3, 1, 0.3, 0.1, 0.01):
        graph = solve(correlations, 29, Penalty(2.0), graph, tolerance)
        lengths.append(graph.loss(correlations, 29) + bent_costs(graph.edges(), 29 * 4).sum())
    assert lengths == sorted(lengths, reverse=True)
    assert lengths[-1] < lengths[0]


def test_the_chain_matches_quadrature_for_two_variables():
    chain = CorrelationSampler(np.eye(2), 20, default_rng(0))
    chain.mean_sizes(5 / math.sqrt(20), 200)
    assert chain.mean_sizes(5 / math.sqrt(20), 12_000, adapts=False)[0, 1] == pytest.approx(0.052136, rel=0.15)


def test_the_double_ring_is_found_in_any_units():
    X, truth = make_ring(400, 100)
    units = 10 ** default_rng(0).uniform(-8, 8, 100)
    plain, scaled = dnml.GraphicalModel().fit(X), dnml.GraphicalModel().fit(X * units + units)
    found, true = np.triu(plain.precision_, 1) != 0, np.triu(truth, 1) != 0
    assert 2 * (found & true).sum() / (found.sum() + true.sum()) > 0.9
    assert scaled.edges_ == plain.edges_
    assert scaled.precision_ * np.outer(units, units) == pytest.approx(plain.precision_, abs=1e-6)


@pytest.mark.parametrize("method", ["two-part", "lnml-pairwise", "ulnml", "lnml-lasso"])
def test_wide_data_give_a_positive_definite_answer(method):
    X = make_ring(6, 8)[0].cumsum(axis=1)
    model = dnml.GraphicalModel(method=method).fit(X)
    assert np.linalg.eigvalsh(model.precision_).min() > 0
    assert model.score_samples(X) == pytest.approx(
        stats.multivariate_normal(model.location_, model.covariance_).logpdf(X)
    )


def test_strong_correlations_leave_few_false_edges():
    edges = set(dnml.GraphicalModel().fit(default_rng(0).normal(size=(1_000, 40)).cumsum(axis=1)).edges_)
    assert len(edges ^ {(f"x{j}", f"x{j + 1}") for j in range(39)}) <= 1


def test_blanks_are_fitted_and_scored_on_the_observed_cells():
    X = default_rng(0).normal(size=(1_000, 6)).cumsum(axis=1)
    model = dnml.GraphicalModel().fit(np.where(default_rng(1).random(X.shape) < 0.1, np.nan, X))
    assert sorted(model.edges_) == [(f"x{j}", f"x{j + 1}") for j in range(5)]
    marginal = stats.multivariate_normal(model.location_[2:], model.covariance_[2:, 2:])
    assert model.score([[np.nan, np.nan, *X[0, 2:]]]) == pytest.approx(marginal.logpdf(X[0, 2:]))


def test_constants_copies_and_totals_are_named_and_set_aside():
    X = make_ring(500, 8)[0]
    model = dnml.GraphicalModel().fit(np.column_stack([X, np.ones(500), 3 - 2 * X[:, 1], X.sum(axis=1)]))
    assert model.edges_ == dnml.GraphicalModel().fit(X).edges_
    assert [note.split(": ")[1] for note in model.selection_.notes] == ["x8.", "x9 (of x1).", "x10."]
    assert model.precision_.shape == (11, 11)


def test_too_many_columns_for_the_sampler_are_refused():
    with pytest.raises(dnml.InputError, match="lnml-pairwise"):
        dnml.GraphicalModel(method="lnml-lasso").fit(make_ring(50, 60)[0])


@parametrize_with_checks([dnml.GraphicalModel()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_a_time_limit_between_rounds_of_filling_keeps_the_last_whole_graph(monkeypatch):
    X = make_ring(500, 8)[0]
    X[::7, 0] = np.nan
    monkeypatch.setattr(search, "_FILLING_ROUNDS", 1)
    once, rounds = dnml.GraphicalModel().fit(X), []
    monkeypatch.undo()
    monkeypatch.setattr(search, "expected_moments", lambda *given: rounds.append(1) or expected_moments(*given))
    monkeypatch.setattr(search, "monotonic", lambda: math.inf if len(rounds) > 1 else 0)
    cut = dnml.GraphicalModel(time_limit=1000).fit(X)
    assert (cut.n_components_, cut.selection_.is_partial, len(rounds)) == (once.n_components_, True, 2)
    assert cut.precision_ == pytest.approx(once.precision_)


def test_a_resample_that_the_time_limit_cut_short_does_not_count(monkeypatch):
    fits = []
    monkeypatch.setattr(
        search, "expected_moments", lambda *given: fits.append(1) or time.sleep(0.2) or expected_moments(*given)
    )
    clock = SimpleNamespace(monotonic=lambda: math.inf if len(fits) > 2 else 0)
    monkeypatch.setattr("dnml.search.workers.time", clock)
    selection = dnml.GraphicalModel(time_limit=1000, resamples=5, n_jobs=1).fit(make_ring(500, 8)[0]).selection_
    assert (selection.resampling.resamples, selection.is_partial) == (1, True)


def test_the_ring_keeps_both_import_paths():
    paths = ("dnml.datasets.regress", "dnml.datasets.dependencies")
    assert {import_module(path).make_ring for path in paths} == {make_ring}


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_rows_and_columns_changes_no_edge(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(150, 4)) @ rng.normal(size=(4, 12)) + rng.normal(size=(150, 12))
    X = np.column_stack([X, X[:, :3].sum(axis=1)])
    order = rng.permutation(13)
    plain, mixed = dnml.GraphicalModel().fit(X), dnml.GraphicalModel().fit(X[rng.permutation(150)][:, order])
    np.testing.assert_allclose(mixed.precision_, plain.precision_[np.ix_(order, order)], atol=1e-6)


def test_the_lasso_with_a_penalty_per_pair_meets_its_optimality_conditions():
    correlations, slopes = np.corrcoef(make_ring(100, 8)[0].T), default_rng(0).uniform(0.1, 1.5, (8, 8))
    slopes += slopes.T
    graph = solve(correlations, 100, Penalty(slopes, bends=False), SparsePrecision.empty(8), 1e-7)
    upper = np.triu_indices(8, 1)
    pulls, signs = 10 * (graph.covariance - correlations)[upper] / slopes[upper], np.sign(graph.precision[upper])
    assert 0 < np.count_nonzero(signs) < len(signs)
    assert pulls[signs != 0] == pytest.approx(signs[signs != 0], abs=1e-4)
    assert np.abs(pulls[signs == 0]).max() < 1


def test_a_penalty_per_pair_keeps_the_ring_and_the_paragraph_tells_which_was_run():
    X, truth = make_ring(1000, 7)
    one, each = (dnml.GraphicalModel(method="lnml-lasso", penalties=p).fit(X) for p in ("one", "each"))
    assert (each.precision_[np.abs(truth) > 1e-12] != 0).all()
    # Strong edges get light penalties, so they shrink less.
    assert each.precision_[truth > 1e-12].sum() > one.precision_[truth > 1e-12].sum()
    assert "with a penalty for each pair" in each.selection_.methods_paragraph
    assert "with one penalty for all pairs" in one.selection_.methods_paragraph
    assert any("overfits" in note for note in each.selection_.notes)
