"""Weights, variable selection, mixed columns, skew, and what a paper reports."""

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from scipy.stats import lognorm, norm, poisson
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from support import answer, real_data, refusal

import dnml
from dnml.datasets import make_classes, make_clusters, penguins_path
from dnml.mixture.model.three_step import group_means, regress_groups

BOTH = pytest.mark.parametrize(
    ("estimator", "X"),
    [(dnml.LatentClassModel, make_classes(200, 8, 2)[0]), (dnml.GaussianMixture, make_clusters(120, 2, 2)[0])],
    ids=["classes", "clusters"],
)


def scores(model):
    return np.array([list(row.scores.values()) for row in model.selection_.table])


@BOTH
def test_counts_equal_repeated_rows(estimator, X):
    counts = default_rng(0).integers(0, 4, len(X))
    weighted = estimator(range(1, 4)).fit(X, sample_weight=counts)
    repeated = estimator(range(1, 4)).fit(X.repeat(counts, axis=0))
    assert scores(weighted) == pytest.approx(scores(repeated), abs=1e-9)
    assert weighted.labels_.tolist() == repeated.predict(X).tolist()


@BOTH
def test_rescaling_sampling_weights_changes_nothing(estimator, X):
    weights = default_rng(0).uniform(0.5, 2, len(X))
    first, second = (estimator().fit(X, sample_weight=weights * scale) for scale in (1, 12_345.6))
    assert first.n_components_ == 2
    assert scores(first) == pytest.approx(scores(second))
    assert any("sampling weights" in line for line in first.selection_.reading)


@pytest.mark.parametrize(("weight", "words"), [(-1, "row 3"), (np.nan, "blank"), (0, "zero")])
def test_bad_weights_are_refused(tmp_path, weight, words):
    frame = pd.DataFrame(make_classes(30, 4)[0], columns=list("abcd")).assign(w=[0, 0, weight] + [0] * 27)
    frame.to_csv(tmp_path / "x.csv", index=False)
    assert words in refusal("classes", tmp_path / "x.csv", "--weights", "w")


@BOTH
def test_resamples_find_clear_groups_again(estimator, X):
    resampling = estimator(range(1, 4), resamples=3).fit(X).selection_.resampling
    assert resampling.shares == {2: 1.0}
    assert min(resampling.stability) > 0.9


def test_the_relevant_items_are_selected():
    rng = default_rng(0)
    labels, X = rng.integers(2, size=500), rng.integers(3, size=(500, 12))
    X[:, [2, 5, 9]] = np.where(rng.random((500, 3)) < 0.8, labels[:, None], X[:, [2, 5, 9]])
    model = dnml.LatentClassModel(range(1, 4), select_variables=True, n_init=4).fit(X)
    assert (model.n_components_, model.columns_) == (2, ["x2", "x5", "x9"])


def test_the_relevant_measurements_are_selected_and_ranked_first():
    rng = default_rng(0)
    X = rng.normal(size=(200, 10))
    X[:, [1, 6]] += 4 * rng.integers(2, size=(200, 1))
    model = dnml.GaussianMixture(range(1, 4), covariance="tied,diagonal", select_variables=True).fit(X)
    assert (model.n_components_, model.columns_) == (2, ["x1", "x6"])
    assert {name for name, nats in model.selection_.keys["savings"].items() if nats > 0} == {"x1", "x6"}


def test_mixed_columns_have_the_likelihood_of_their_parts(tmp_path):
    rng = default_rng(0)
    labels = rng.integers(2, size=400)
    frame = pd.DataFrame({
        "size": rng.normal(2 * labels),
        "kind": np.where(rng.random(400) < np.where(labels, 0.9, 0.1), "wild", "tame"),
        "visits": rng.poisson(np.where(labels, 7, 1)),
    })  # fmt: skip
    model = dnml.GaussianMixture(columns=list(frame)).fit(frame)
    assert model.n_components_ == 2
    assert adjusted_rand_score(labels, model.labels_) > 0.9
    means = pd.DataFrame(model.selection_.tables["means"]).set_index("column")
    joint = model.weights_ * norm(model.means_[:, 0], model.covariances_[:, 0] ** 0.5).pdf(frame[["size"]])
    joint *= means.loc["kind: " + frame.kind].to_numpy() * poisson(means.loc["visits"]).pmf(frame[["visits"]])
    assert model.selection_.table[1].log_likelihood == pytest.approx(np.log(joint.sum(axis=1)).sum(), abs=0.01)
    assert model.code_length(frame, model.labels_) == pytest.approx(model.selection_.table[1].scores["dnml"], abs=0.01)
    assert set(model.sample(50)[0][:, 1]) == {"wild", "tame"}
    frame.to_csv(tmp_path / "x.csv", index=False)
    result = answer("classes", tmp_path / "x.csv", "--columns", "size,kind", "--k", "2", "--out", tmp_path / "out")
    assert answer("assign", tmp_path / "out", tmp_path / "x.csv")["labels"] == result["labels"]


def test_a_logarithm_is_chosen_with_its_jacobian():
    values = default_rng(0).lognormal(size=(400, 1))
    model = dnml.GaussianMixture(range(1, 4), transforms=True).fit(values)
    assert (model.n_components_, model.selection_.keys["powers"]) == (1, {"x0": 0})
    exact = lognorm(np.log(values).std(), scale=np.exp(np.log(values).mean())).logpdf(values).sum()
    assert model.selection_.table[0].log_likelihood == pytest.approx(exact) == model.score(values) * 400


def test_a_background_takes_the_outliers_and_only_where_there_are_some():
    X, _ = make_clusters(300, 3, 2)
    model = dnml.GaussianMixture(range(1, 4), covariance="full", outliers=True)
    assert model.fit(X).selection_.keys["background"] == 0
    model.fit(np.vstack([X, default_rng(0).uniform(-25, 25, (30, 3))]))
    assert model.n_components_ == 2
    assert (model.labels_[300:] < 0).sum() >= 28
    assert (model.labels_[:300] < 0).sum() <= 2


def test_standard_errors_of_one_class_are_binomial():
    X = default_rng(0).integers(2, size=(4000, 3))
    keys = dnml.LatentClassModel(1).fit(X).selection_.keys
    assert keys["standard_errors"]["probabilities"]["x1"]["0"] == pytest.approx([X[:, 1].std() / 4000**0.5], rel=0.005)


def test_standard_errors_of_the_cheating_classes_are_polcas():
    result = answer("classes", real_data("categorical/cheating.csv"), "--ignore", "GPA", "--k", 2)
    assert result["standard_errors"]["shares"] == pytest.approx([0.0791, 0.0791], abs=0.001)


def test_the_bootstrap_test_rejects_too_few_classes_and_not_enough():
    table = dnml.LatentClassModel(range(1, 4), blrt=39).fit(make_classes(200, 6, 2)[0]).selection_.table
    assert table[1].details["blrt_p"] == 1 / 40
    assert table[2].details["blrt_p"] > 0.05


def test_with_certain_labels_the_third_step_is_a_logistic_regression():
    rng = default_rng(0)
    covariates = rng.normal(5, [1, 30], (500, 2))
    labels = (rng.logistic(size=500) < covariates[:, 0] - 5).astype(int)
    found, peer = regress_groups(covariates, labels, np.eye(2), np.ones(500)), LogisticRegression(C=1e9, tol=1e-10)
    peer.fit(covariates, labels)
    assert found.values[0] == pytest.approx([*peer.intercept_, *peer.coef_[0]], abs=1e-3)
    design, p = np.column_stack([np.ones(500), covariates]), peer.predict_proba(covariates).prod(axis=1)
    assert found.covariance == pytest.approx(np.linalg.inv((design.T * p) @ design), rel=0.01)


def test_the_correction_undoes_misclassification():
    rng, errors = default_rng(0), np.array([[0.8, 0.2], [0.3, 0.7]])
    covariate = rng.normal(size=40_000)
    groups = (rng.logistic(size=40_000) < 1.5 * covariate).astype(int)
    labels, weights = (rng.random(40_000) < errors[groups, 1]).astype(int), np.ones(40_000)
    assert regress_groups(covariate[:, None], labels, errors, weights).values[0] == pytest.approx([0, 1.5], abs=0.12)
    assert group_means(rng.normal(3 * groups), labels, errors, weights).values == pytest.approx([0, 3], abs=0.08)


def test_known_columns_stay_out_of_the_fit():
    result = answer("clusters", penguins_path(), "--k", 3, "--compare", "species", "--covariates", "sex,body_mass_g")
    species, labels = pd.read_csv(penguins_path()).species, np.array(result["labels"])
    expected = adjusted_rand_score(species[labels >= 0], labels[labels >= 0])
    assert result["comparison"]["adjusted_rand_index"] == pytest.approx(expected)
    assert "body_mass_g" not in result["selected"]
    assert len(result["covariates"]) == 2 * 3
    assert any("9 rows with a blank covariate" in note for note in result["notes"])


@pytest.mark.parametrize("noise_is_correlated", [False, True])
def test_columns_that_separate_together_draw_in_no_noise(noise_is_correlated):
    rng = default_rng(0)
    X = rng.normal(size=(400, 12))
    X[:, 8:] += noise_is_correlated * rng.normal(size=(400, 1))
    X[:200, [2, 7]] += 4
    model = dnml.GaussianMixture(select_variables=True).fit(X)
    assert (model.n_components_, model.columns_) == (2, ["x2", "x7"])


@pytest.mark.parametrize("criterion", ["lsc", "dnml-published"])
def test_a_criterion_without_a_background_does_not_claim_to_have_tried_one(criterion):
    selection = (
        dnml.GaussianMixture([1, 2], outliers=True, criterion=criterion).fit(make_clusters(80, 2, 2)[0]).selection_
    )
    assert f"outliers=True has no effect with the criterion {criterion}." in selection.notes
    assert "background" not in " ".join([*selection.notes, selection.methods])
    assert selection.keys["background"] == 0


def test_the_bootstrap_test_says_that_it_skips_mixed_columns():
    result = answer("classes", penguins_path(), "--columns", "island,body_mass_g", "--k", "1-2", "--blrt", 5)
    assert "--blrt has no effect when measurements are among the columns." in result["notes"]


def test_categories_and_counts_join_the_named_columns():
    options = "--columns", "bill_length_mm", "--categories", "island", "--counts", "flipper_length_mm", "--k", 2
    assert answer("clusters", penguins_path(), *options)["selected"] == [
        "bill_length_mm",
        "island",
        "flipper_length_mm",
    ]


@pytest.mark.parametrize("criterion", ["auto", "dnml-soft"])
def test_overlap_is_noted_once(criterion):
    X = default_rng(0).normal(size=(3000, 1)) + np.repeat([0, 2.4], 1500)[:, None]
    selection = dnml.GaussianMixture(range(1, 4), criterion=criterion).fit(X).selection_
    assert (selection.k, selection.choices["dnml"]) == (2, 1)
    assert sum("overlap" in note for note in selection.notes) == 1
