"""Hidden states as a user meets them."""

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from scipy import signal, stats
from sklearn.metrics import adjusted_rand_score
from support import answer, refusal

import dnml
from dnml.datasets import make_states

X, PATH = make_states(600, 2, 3, separation=4)


def panel(people=200, waves=4, k=2):
    answers, states = make_states(waves, 5, k, sequences=people, stay=0.8, levels=3)
    frame = pd.DataFrame(np.array(["no", "maybe", "yes"])[answers]).add_prefix("q")
    frame.insert(0, "wave", np.tile(np.arange(1, waves + 1), people))
    frame.insert(0, "person", np.repeat([f"p{j}" for j in range(people)], waves))
    return frame, states


def fit(X, **options):
    return dnml.HiddenMarkovModel(n_jobs=1, **options).fit(X)


def notes(model):
    return " ".join(model.selection_.notes)


@pytest.fixture(scope="module")
def series():
    return fit(X)


@pytest.fixture(scope="module")
def survey():
    return fit(panel()[0], sequence="person")


def test_transitions_and_dwell_times_are_those_of_the_planted_path(series):
    assert series.n_components_ == series.components_ == 3
    path = np.array([np.bincount(series.labels_[state == PATH]).argmax() for state in range(3)])[PATH]
    counted = pd.crosstab(path[:-1], path[1:], normalize="index").to_numpy()
    assert series.transitions_ == pytest.approx(counted, abs=0.02)
    assert series.dwell_times_ == pytest.approx(1 / (1 - np.diag(series.transitions_)))
    assert series.means_ == pytest.approx(pd.DataFrame(X).groupby(path).mean().to_numpy(), abs=0.05)
    assert (np.diff(np.bincount(series.labels_)) <= 0).all()


def test_the_likelihood_is_in_the_datas_own_units():
    model = fit(x := 50 * X[:, 0] + 7, n_components=2, covariance="full")
    ahead, total = model.initial_, 0.0
    for densities in stats.norm.pdf(x[:, None], model.means_[:, 0], model.deviations_[:, 0]):
        total += np.log(mass := ahead @ densities)
        ahead = ahead * densities / mass @ model.transitions_
    assert model.selection_.table[0].log_likelihood == pytest.approx(total, abs=0.1)
    assert model.score(x) * len(x) == pytest.approx(total, abs=0.1)


def test_units_the_order_of_columns_and_a_constant_column_change_nothing(series):
    moved = fit(np.column_stack([1e6 - 1e3 * X[:, 1], np.ones(len(X)), 1e-5 * X[:, 0]]))
    assert (moved.labels_ == series.labels_).all()


def test_shuffled_rows_have_one_state_and_a_note():
    model = fit(default_rng(0).permutation(X))
    assert (model.n_components_, model.components_) == (1, 3)
    assert "order of the rows does not matter" in notes(model)


def test_a_skew_adds_components_and_no_states():
    path = make_states(800, 1, 2)[1]
    skewed = default_rng(0).gamma(2, size=len(path)) + 5 * path
    model = fit(skewed)
    assert model.components_ > model.n_components_ == 2
    assert fit(skewed, mixtures=False, autoregression=False).n_components_ > 2


@pytest.mark.parametrize(("k", "is_sudden"), [(1, False), (2, False), (2, True)])
def test_a_drift_is_carried_over_and_adds_no_states(k, is_sudden, tmp_path):
    path = make_states(700, 1, k, stay=0.97)[1]
    noise, glide = signal.lfilter([1], [1, -0.6], [default_rng(0).normal(size=700), 2 * path])
    x = np.where(np.arange(700) % 50 == 9, np.nan, noise + (5 * path if is_sudden else glide))
    fit(x).save(tmp_path / "model.dnml")
    model = dnml.load(tmp_path / "model.dnml")
    assert model.n_components_ == k
    assert list(model.autoregression_.values()) == pytest.approx([0.6], abs=0.08)
    assert "does not matter" not in notes(model)
    assert model.score(x) * len(x) == pytest.approx(model.selection_.table[k - 1].log_likelihood, abs=1)


def test_counts_are_coded_as_counts():
    path = make_states(500, 1, 2)[1]
    model = fit(default_rng(0).poisson(np.array([1.0, 8.0])[path]))
    assert model.selection_.to_dict()["emissions"] == "poisson"
    assert sorted(model.means_[:, 0]) == pytest.approx([1, 8], rel=0.15)


def test_a_blank_row_takes_its_state_from_its_neighbours():
    holed = np.where(default_rng(0).random(X.shape) < 0.2, np.nan, X)
    model, is_blank = fit(holed), np.isnan(holed).all(axis=1)
    assert model.n_components_ == 3
    assert adjusted_rand_score(PATH[is_blank], model.labels_[is_blank]) > 0.5
    assert f"For {is_blank.sum()} rows with no value" in notes(model)


def test_the_planted_path_codes_more_briefly_than_others(series):
    lengths = [series.code_length(X, path) for path in (PATH, PATH.clip(max=1), np.roll(PATH, 3))]
    assert lengths[0] < min(lengths[1:])
    assert series.code_length(X, series.labels_) == pytest.approx(series.selection_.table[2].scores["dnml"], abs=0.5)


def test_a_panel_has_a_flow_plot_and_needs_no_option(survey):
    frame, states = panel()
    assert survey.columns_ == list(frame.columns[2:])
    assert adjusted_rand_score(states, survey.labels_) > 0.9
    assert "flow" in survey.selection_.figures
    guessed = fit(frame.assign(sex=np.repeat(["f", "m"] * 100, 4)))
    assert (guessed.labels_ == survey.labels_).all()
    assert "person repeats" in notes(guessed)


def test_a_panel_may_come_in_any_order_or_with_lengths(survey):
    frame = panel()[0]
    shuffled = frame.sample(frac=1, random_state=0)
    assert (fit(shuffled, sequence="person").labels_ == survey.labels_[shuffled.index]).all()
    by_lengths = dnml.HiddenMarkovModel(n_jobs=1).fit(frame.iloc[:, 2:], [4] * 200)
    assert by_lengths.transitions_ == pytest.approx(survey.transitions_)


def test_a_missed_wave_equals_a_blank_row(survey):
    frame = panel()[0]
    is_missed = (frame["wave"] == 2) & (frame.index % 3 == 0)
    blanked = frame.copy()
    blanked.loc[is_missed, frame.columns[2:]] = None
    assert survey.predict_proba(frame[~is_missed]) == pytest.approx(survey.predict_proba(blanked)[~is_missed])


def test_a_saved_model_assigns_new_sequences(survey, tmp_path):
    frame = panel()[0]
    survey.save(tmp_path / "model.dnml")
    frame[-8:].replace({"p198": "new", "p199": "newer"}).to_csv(tmp_path / "new.csv", index=False)
    assert answer("assign", tmp_path / "model.dnml", tmp_path / "new.csv")["labels"] == survey.labels_[-8:].tolist()
    frame.drop(columns="person").to_csv(tmp_path / "new.csv", index=False)
    assert "'person'" in refusal("assign", tmp_path / "model.dnml", tmp_path / "new.csv")


@pytest.mark.parametrize(("days", "cause"), [([0, 1, 1, 2], "repeats"), ([0, 2, 1, 3], "runs backwards")])
def test_odd_dates_are_named(days, cause):
    dates = np.datetime64("2020-01-01") + np.concatenate([days, np.arange(4, 60)])
    assert cause in notes(fit(pd.DataFrame({"date": dates.astype(str), "x": X[:60, 0]}), n_components=2))


@pytest.mark.parametrize(
    ("options", "lengths", "words"),
    [
        ({}, [300, 200], "add up to the 600 rows"),
        ({}, [1] * 600, "second step"),
        ({"counts": [0]}, None, "not a count"),
        ({"counts": [0], "categories": [0]}, None, "named under two"),
        ({"covariance": "round"}, None, "round"),
    ],
)
def test_bad_requests_name_their_cause(options, lengths, words):
    with pytest.raises(dnml.InputError, match=words):
        dnml.HiddenMarkovModel(**options).fit(X, lengths=lengths)


def test_an_age_that_counts_the_waves_is_not_emitted():
    frame = panel()[0][["person", "wave", "q0"]].rename(columns={"wave": "age"})
    assert fit(frame, n_components=2).columns_ == ["q0"]


def test_a_state_of_one_far_row_is_pointed_out():
    spoilt = make_states(300, 2, 2)[0]
    spoilt[100] = 1e4
    assert "1 lone row (101)" in notes(fit(spoilt, n_components=3))


def test_classes_points_a_panel_to_states():
    frame = panel()[0]
    whole, first = (
        notes(dnml.LatentClassModel(n_components=2, columns=["q0", "q1", "q2"]).fit(own))
        for own in (frame, frame[frame["wave"] == 1])
    )
    assert "dnml.HiddenMarkovModel" in whole
    assert "dnml.HiddenMarkovModel" not in first
