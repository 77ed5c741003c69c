from datetime import date, timedelta

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator
from support import answer, real_data, refusal, write_csv

import dnml
from dnml.datasets import make_changes
from dnml.families.changes.model import pruning

X = make_changes(size=3.0)
DAYS = [str(date(2020, 1, 1) + timedelta(day)) for day in range(400)]


def fit(X, **options):
    return dnml.ChangePoints(n_jobs=1, **options).fit(X)


def notes(fitted):
    return " ".join(fitted.selection_.notes)


@pytest.mark.parametrize(
    ("kind", "word"), [("level", "level"), ("trend", "trend"), ("spread", "spread"), ("rate", "level")]
)
def test_each_kind_of_change_is_found_and_named(kind, word):
    fitted = fit(make_changes(kind=kind, size=3.0))
    assert fitted.positions_ == pytest.approx([130, 290], abs=15 if kind == "trend" else 3)
    assert all(word in shift["x0"] for shift in fitted.selection_.to_dict()["shifts"])
    assert (fitted.savings_ > 0).all()
    assert np.flatnonzero(np.diff(fitted.labels_)).tolist() == (fitted.positions_ - 1).tolist()


@pytest.mark.parametrize("autocorrelation", [0.0, 0.6, 0.9])
def test_stationary_series_seldom_have_a_change(autocorrelation):
    series = (make_changes(300, [], autocorrelation=autocorrelation, random_state=seed) for seed in range(20))
    assert sum(fit(x).n_components_ > 0 for x in series) <= 1


def test_intervals_cover_the_true_place():
    fits = [fit(make_changes(200, [80], size=1.6, random_state=seed)) for seed in range(50)]
    covered = [low <= 80 <= high for own in fits if own.n_components_ == 1 for low, high in own.intervals_]
    assert len(covered) >= 45
    assert np.mean(covered) >= 0.88


def test_units_and_origin_change_nothing():
    plain, moved = fit(X), fit(1e6 - 250 * X)
    assert moved.positions_.tolist() == plain.positions_.tolist()
    assert moved.savings_ == pytest.approx(plain.savings_)


def test_blanks_and_outliers_are_no_changes():
    x = X.copy()
    x[::7], x[[50, 200, 201]] = np.nan, [40, -30, -35]
    fitted = fit(x)
    assert fitted.positions_ == pytest.approx([130, 290], abs=2)
    assert fitted.outliers_.tolist() == [50, 200, 201]
    assert "3 outliers" in notes(fitted)


def test_a_season_is_taken_out():
    x = X + 4 * np.sin(np.arange(400) * np.pi / 6)
    fitted = fit(x)
    assert fitted.season_ == 12
    assert fitted.positions_ == pytest.approx([130, 290], abs=2)
    assert fit(x, season=0).season_ is None


def test_steps_without_noise():
    fitted = fit(np.repeat([1.1, 7.3, 3.0, 7.3], 25))
    assert fitted.positions_.tolist() == [25, 50, 75]
    assert fitted.selection_.to_dict()["shifts"] == [{"x0": ["level"]}] * 3


def test_mixed_columns_share_their_changes_and_a_steady_one_is_named(tmp_path):
    rng, is_second = np.random.default_rng(0), np.arange(400) >= 250
    words = np.where(rng.random(400) < 0.2 + 0.5 * is_second, "late", "on time")
    rows = zip(DAYS, rng.poisson(2 + 3 * is_second), words, rng.normal(size=400).round(3), strict=True)
    result = answer("changes", write_csv(tmp_path / "mixed.csv", ["date", "calls", "state", "heat"], rows))
    assert result["positions"] == pytest.approx([250], abs=2)
    assert result["dates"] == [DAYS[result["positions"][0]]]
    assert result["shifts"] == [{"calls": ["level"], "state": ["shares"]}]
    assert "The changes do not show in heat." in result["notes"]


def test_each_change_names_only_the_columns_that_shift_there():
    columns = [make_changes(300, [100], size=3.0), make_changes(300, [200], "spread", 4.0, random_state=1)]
    assert fit(np.column_stack(columns)).selection_.to_dict()["shifts"] == [{"x0": ["level"]}, {"x1": ["spread"]}]


def test_a_steady_trend_is_no_change_but_is_named():
    fitted = fit(make_changes(200, []) + np.arange(200) / 40)
    assert "0 changes, but a steady trend in x0" in fitted.selection_.verdict


def test_a_season_that_changes_could_mimic_is_still_found():
    fitted = fit(make_changes(1460, [900], size=3.0) + 10 * np.sin(np.arange(1460) * 2 * np.pi / 365))
    assert fitted.season_ == pytest.approx(365, abs=0.3)
    assert fitted.positions_ == pytest.approx([900], abs=2)


def test_copies_of_noise_are_not_counted_twice():
    rng = np.random.default_rng(0)
    assert fit(rng.normal(size=(300, 1)) + 0.1 * rng.normal(size=(300, 12))).n_components_ == 0


def test_a_random_walk_has_no_change_but_has_an_outline():
    walk = np.random.default_rng(0).normal(size=500).cumsum()
    assert fit(walk).n_components_ == 0
    assert fit(walk, criterion="mdl-coarse").n_components_ > 0


def test_a_number_of_changes_can_be_asked_for():
    assert fit(make_changes(300, [100, 200], size=4.0) + 9 * (np.arange(300) >= 200), n_components=1).positions_ == 200


def test_a_long_series_gives_the_same_answer():
    assert fit(make_changes(40_000, [13_000, 29_000], autocorrelation=0.5)).positions_ == pytest.approx(
        [13_000, 29_000], abs=15
    )


def test_a_search_that_takes_too_long_moves_to_a_grid_and_still_finds_the_row(monkeypatch):
    x = make_changes(8001, [3003], size=8.0) + np.sin(np.arange(8001) / 400)
    exact = fit(x)
    monkeypatch.setattr(pruning, "_PATIENCE", 0.0)
    quick = fit(x)
    assert "every 16 rows" in notes(quick)
    assert "every" not in notes(exact)
    assert 3003 in quick.positions_
    assert quick.n_components_ == pytest.approx(exact.n_components_, abs=1)


def test_a_new_series_is_searched_afresh():
    assert fit(X).predict(make_changes(100, [60], size=6.0)).tolist() == [0] * 60 + [1] * 40


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (DAYS[::-1], "date runs backwards"),
        ([*DAYS[:99], DAYS[98], *DAYS[100:]], "repeats at 1 place, first at 2020-04-08"),
        (DAYS[200:] + DAYS[:200], "runs backwards after 2021-02-03"),
    ],
)
def test_faulty_dates_are_named(days, words, tmp_path):
    file = write_csv(tmp_path / "days.csv", ["date", "x"], zip(days, X, strict=True))
    assert words in " ".join(answer("changes", file)["notes"])


def test_bad_input_is_named(tmp_path):
    stacked = zip(np.repeat(["north", "south"], 200), DAYS[:200] * 2, X, strict=True)
    assert "stacked" in refusal("changes", write_csv(tmp_path / "two.csv", ["shop", "date", "x"], stacked))
    assert "at least 6" in refusal("changes", write_csv(tmp_path / "short.csv", ["x"], X[:4, None]))
    assert "two full cycles" in refusal("changes", write_csv(tmp_path / "x.csv", ["x"], X[:, None]), "--season", 300)
    with pytest.raises(dnml.InputError, match="constant"):
        fit(np.ones(50))


def test_scikit_learns_checks():
    excused = {
        "check_fit1d": "a flat sequence is the usual input",
        "check_fit2d_predict1d": "a flat sequence is the usual input",
        "check_methods_sample_order_invariance": "rows are in time order",
        "check_methods_subset_invariance": "a segment needs the rows around it",
    }
    results = check_estimator(dnml.ChangePoints(n_jobs=1), expected_failed_checks=excused, on_skip=None, on_fail=None)
    assert {r["check_name"]: repr(r["exception"]) for r in results if r["status"] == "failed"} == {}


def test_the_seat_belt_law_is_dated():
    assert any(abs(place - 169) <= 1 for place in answer("changes", real_data("changes/seatbelts.csv"))["positions"])
