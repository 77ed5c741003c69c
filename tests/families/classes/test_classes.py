import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from support import answer, real_data, refusal, write_csv

import dnml
from dnml.codes import multinomial_code_length
from dnml.datasets import make_classes, make_clusters
from dnml.mixture.model.categorical.data import item_bounds, to_cells
from dnml.mixture.model.categorical.em import count_answers
from dnml.mixture.model.categorical.lengths import dnml_terms

X, LABELS = make_classes(300, 8, 3)


def fit(X, k=None, **parameters):
    return dnml.LatentClassModel(k, **parameters).fit(X)


@pytest.mark.parametrize(
    ("name", "items", "published"),
    [
        ("carcinoma", 7, {1: -524.4648, 2: -317.2568, 3: -293.705, 4: -289.2858}),
        ("values", 4, {1: -543.6498, 2: -504.4677, 3: -503.3011}),
        ("gss82", 4, {2: -2783.268, 3: -2754.545, 4: -2746.621}),
        ("cheating", 4, {2: -440.0271}),
        ("election", 12, {1: -18647.31, 2: -17344.92, 3: -16714.66}),
    ],
)
def test_log_likelihoods_of_the_polca_manual(name, items, published):
    frame = pd.read_csv(real_data(f"categorical/{name}.csv")).iloc[:, :items].dropna()
    found = {row.k: row.log_likelihood for row in fit(frame, list(published), traits=0).selection_.table}
    assert found == pytest.approx(published, abs=0.01)


def test_the_code_of_answers_and_labels_is_complete():
    bounds, lengths = item_bounds([2, 3]), []
    for rows in itertools.product(itertools.product(range(2), range(3), range(2)), repeat=3):
        *answers, labels = np.array(rows, np.int32).T
        counts = count_answers(to_cells(np.array(answers), bounds), np.eye(2)[labels], bounds[-1])
        lengths.append(sum(dnml_terms(counts, bounds).values()))
    assert logsumexp(-np.array(lengths)) == pytest.approx(0, abs=1e-9)


def test_each_item_pays_for_its_own_categories_and_only_for_its_observed_cells():
    rows = [["a", 0], ["a", 1], ["b", 2], ["b", 2], ["a", None], ["b", 0]]
    by_hand = sum(map(multinomial_code_length, [[3, 3], [2, 1], [1, 1, 1], [1, 2], [1, 0, 1]]))
    length = dnml.LatentClassModel().code_length(np.array(rows, object), ["x", "x", "x", "y", "y", "y"])
    assert length == pytest.approx(by_hand)


def test_likelihood_and_criteria_follow_from_the_estimates():
    holed = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    model = fit(holed, 3)
    joint = np.tile(np.log(model.weights_), (len(X), 1))
    for column, names, table in zip(holed.T, model.categories_, model.probabilities_, strict=True):
        for name, probabilities in zip(names, table.T, strict=True):
            joint[column == float(name)] += np.log(probabilities)
    (row,), total = model.selection_.table, logsumexp(joint, axis=1).sum()
    assert row.log_likelihood == pytest.approx(total) == model.score(holed) * len(X)
    assert row.parameters == 2 + 3 * 8 * 2
    assert row.scores["bic"] == pytest.approx(-2 * total + 50 * math.log(300))
    assert row.scores["sabic"] == pytest.approx(-2 * total + 50 * math.log(302 / 24))


def test_recoding_and_a_constant_column_change_nothing():
    plain = fit(X)
    recoded = fit(np.column_stack([np.array(["zebra", "None", "7"])[X], ["same"] * len(X)]))
    assert [row.scores for row in recoded.selection_.table] == [row.scores for row in plain.selection_.table]
    assert recoded.labels_.tolist() == plain.labels_.tolist()


def test_code_length_of_the_fitted_labels_is_the_tables_and_beats_shuffled_ones():
    model = fit(X, 3)
    assert model.code_length(X, model.labels_) == pytest.approx(model.selection_.table[0].scores["dnml"])
    assert model.code_length(X, np.random.default_rng(0).permutation(LABELS)) > model.code_length(X, LABELS) + 100


def test_unusable_rows_keep_their_place_and_ids(tmp_path):
    rows = [[f"{i:04}", *([""] * 8 if i == 7 else row)] for i, row in enumerate(X)]
    result = answer("classes", write_csv(tmp_path / "x.csv", ["id", *"abcdefgh"], rows))
    assert result["ids"] == [row[0] for row in rows]
    assert [i for i, label in enumerate(result["labels"]) if label < 0] == [7]
    assert any("0007" in note and "-1" in note for note in result["notes"])


def test_more_classes_than_the_data_hold_reports_the_occupied_ones():
    model = fit(X[:60, :2], 7)
    assert model.n_components_ == len(set(model.labels_)) == len(model.weights_)
    assert model.n_components_ == 7 or any("hold any rows" in note for note in model.selection_.notes)


def test_a_large_sample_of_a_wrong_model_names_the_edge_and_the_dependent_items():
    answers, _ = make_classes(5000, 6, 2, concentration=2)
    answers[:, 1] = np.where(np.arange(5000) % 3, answers[:, 0], answers[:, 1])
    answers[:, 5] = np.where(np.arange(5000) % 2, answers[:, 4], answers[:, 5])
    selection = fit(answers, range(1, 3), traits=0).selection_
    assert any("edge of the range" in note for note in selection.notes)
    assert ["x4", "x5"] in selection.keys["dependent_pairs"]
    assert fit(X, 3).selection_.keys["dependent_pairs"] == []


def test_samples_follow_the_fitted_probabilities():
    model = fit(X, 3)
    rows, groups = model.sample(30_000)
    shares = [(rows[groups == 0, 2] == int(name)).mean() for name in model.categories_[2]]
    assert shares == pytest.approx(model.probabilities_[2][0], abs=0.02)


def test_cross_validation_turns_at_the_planted_size():
    selection = fit(X, range(1, 5), criterion="cv").selection_
    assert (selection.k, selection.criterion) == (3, "cv")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--k", "0"], "impossible"),
        (["--k", "900"], "impossible"),
        (["--k", "5-2"], "smaller number first"),
        (["--k", "many"], "whole number"),
        (["--k", "1-99999999999"], "at most 1,000"),
        (["--columns", "a,bb"], "Did you mean 'b'"),
        (["--criterion", "bick"], "Did you mean 'bic'"),
        (["--starts", "0"], "at least 1"),
        (["--ignore", "a:h"], "no usable column"),
    ],
)
def test_bad_options_name_the_cause(tmp_path, options, words):
    assert words in refusal("classes", write_csv(tmp_path / "x.csv", "abcdefgh", X), *options)


def test_measurements_are_sent_to_clusters_and_one_row_is_refused(tmp_path):
    assert "dnml clusters" in refusal("classes", write_csv(tmp_path / "x.csv", "abcd", make_clusters(50)[0]))
    assert "1 row" in refusal("classes", write_csv(tmp_path / "x.csv", "ab", [[1, 2]]))
