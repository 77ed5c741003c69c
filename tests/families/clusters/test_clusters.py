import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.random import default_rng
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture as Peer
from support import answer, refusal, write_csv

import dnml
from dnml.datasets import make_clusters, penguins_path
from dnml.mixture.model.gaussian.forms import FORMS

X, LABELS = make_clusters(300, 3, 3)
HOLED = np.where(default_rng(0).random(X.shape) < [0, 0.15, 0.15], np.nan, X)


def fit(X, k=None, **parameters):
    return dnml.GaussianMixture(k, **parameters).fit(X)


def test_the_penguins_as_they_come():
    result = answer("clusters", penguins_path())
    assert result["k"] == 3
    assert len(result["selected"]) == 4
    assert result["labels"].count(-1) == 2
    assert adjusted_rand_score(pd.read_csv(penguins_path()).species, result["labels"]) > 0.9
    assert any("year" in note and "island" in note for note in result["notes"])


@pytest.mark.parametrize("form", ["full", "tied", "diag", "spherical"])
def test_likelihood_and_bic_equal_scikit_learns(form):
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    peer = Peer(3, covariance_type=form, n_init=3, tol=1e-8, reg_covar=1e-9, random_state=0).fit(standard)
    (row,) = fit(standard, 3, covariance=form).selection_.table
    assert row.scores["bic"] == pytest.approx(peer.bic(standard), abs=0.05)


@pytest.mark.parametrize("form", FORMS)
def test_blank_cells_are_integrated_out(form):
    model = fit(HOLED, 3, covariance=form)
    covariances = [np.diag(c) if c.ndim == 1 else c for c in model.covariances_]
    joint = [
        [
            np.log(share) + multivariate_normal(mean[seen], covariance[np.ix_(seen, seen)]).logpdf(row[seen])
            for share, mean, covariance in zip(model.weights_, model.means_, covariances, strict=True)
        ]
        for row, seen in zip(HOLED[:60], ~np.isnan(HOLED), strict=False)
    ]
    assert model.score_samples(HOLED[:60]) == pytest.approx(logsumexp(joint, axis=1))
    assert model.selection_.table[0].log_likelihood == pytest.approx(model.score(HOLED) * len(X))


def test_units_origin_and_idle_columns_change_nothing():
    plain = fit(X)
    moved = X * [1e-6, 1, 1e6] + [5, -1e3, 0]
    other = fit(np.column_stack([moved, np.full(len(X), 0.1), moved[:, 0] * 1e6 + moved[:, 1]]))
    assert other.labels_.tolist() == plain.labels_.tolist()
    assert other.columns_ == ["x0", "x1", "x2"]
    assert other.selection_.table[2].scores["dnml"] == pytest.approx(plain.selection_.table[2].scores["dnml"], abs=0.01)


def test_a_heap_of_equal_values_is_one_cluster_with_a_finite_score():
    model = fit(np.r_[default_rng(0).normal(size=100), [3.0] * 10][:, None])
    assert model.n_components_ == 2
    assert model.labels_[-10:].tolist() == [1] * 10
    assert model.covariances_.min() > 0


@pytest.mark.parametrize("columns", [[0, 1], [2, 3], [1, 3]])
def test_rounding_makes_no_clusters(columns):
    assert fit(load_iris().data[:, columns]).n_components_ in (2, 3)


def test_more_columns_than_rows():
    rng = default_rng(0)
    noise, groups = rng.normal(size=(40, 300)), np.arange(40) % 2
    assert fit(noise).n_components_ == 1
    assert adjusted_rand_score(groups, fit(noise + groups[:, None] * rng.normal(size=300)).labels_) == 1


def test_a_candidate_that_cannot_be_fitted_is_marked_and_the_rest_go_on():
    table = fit(X[:20], range(1, 8), covariance="full").selection_.table
    assert [row.status for row in table] == ["ok"] * 5 + ["failed"] * 2
    assert "at least 24 rows" in table[5].reason


def test_many_rows_are_raced_on_a_sample_and_scored_on_all():
    rows, labels = make_clusters(20_000, 3, 3)
    model = fit(rows, range(2, 5), covariance="full")
    assert adjusted_rand_score(labels, model.labels_) > 0.99
    assert model.selection_.table[1].log_likelihood == pytest.approx(model.score(rows) * len(rows))


def test_the_published_bound_is_offered_under_its_own_name():
    assert fit(X, range(1, 5), criterion="dnml-published").selection_.choices["dnml-published"] == 3


def test_code_length_of_the_fitted_labels_is_the_tables():
    model = fit(X, 3)
    assert model.code_length(X, model.labels_) == pytest.approx(model.selection_.table[0].scores["dnml"], abs=0.01)
    assert model.code_length(X, np.arange(len(X)) % 3) > model.code_length(X, np.zeros(len(X)))


def test_arrays_and_both_kinds_of_frame_agree():
    expected = fit(HOLED, 3).predict_proba(HOLED)
    for frame in (pd.DataFrame(HOLED, columns=list("abc")), pl.DataFrame(HOLED, list("abc")), pd.DataFrame(HOLED)):
        model = fit(frame, 3)
        assert model.predict_proba(frame) == pytest.approx(expected)
    named = pd.DataFrame(HOLED, columns=list("abc"))
    assert fit(named, 3).predict_proba(named[["c", "a", "b"]]) == pytest.approx(expected)


def test_samples_follow_the_fitted_components():
    model = fit(X, 3, covariance="full")
    rows, groups = model.sample(60_000)
    assert np.cov(rows[groups == 1].T) == pytest.approx(model.covariances_[1], abs=0.05)
    assert rows[groups == 1].mean(axis=0) == pytest.approx(model.means_[1], abs=0.05)


def test_text_among_numbers_and_binary_tables_are_refused_with_the_remedy(tmp_path):
    rows = X.tolist()
    rows[4][1] = "haemolysed"
    message = refusal("clusters", write_csv(tmp_path / "x.csv", "abc", rows))
    assert all(part in message for part in ("'b'", "'haemolysed'", "row 5", "--missing"))
    assert answer("clusters", tmp_path / "x.csv", "--missing", "haemolysed")["k"] == 3
    assert "dnml classes" in refusal("clusters", write_csv(tmp_path / "x.csv", "abc", (X > 0).astype(int)))


@pytest.mark.parametrize("criterion", ["dnml", "dnml-robust", "lsc"])
def test_the_forms_are_drawn_whichever_criterion_decides(criterion):
    selection = dnml.GaussianMixture(range(1, 4), criterion=criterion).fit(make_clusters(100, 2, 2)[0]).selection_
    assert len(selection.plot(figure="variants").get_legend().get_texts()) == 8
