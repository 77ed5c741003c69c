"""Seasons, trends, shifts and several series."""

import numpy as np
import pytest
from support import answer, refusal, write_csv

import dnml
from dnml.datasets import make_autoregression, make_changes

TIMES = np.arange(324)
COURSE = 50 + 0.05 * TIMES + 6 * np.sin(TIMES * np.pi / 6) + 2 * np.cos(TIMES * np.pi / 3)
X = COURSE[:300] + make_autoregression(300, [0.5])


def test_a_season_and_a_trend_are_found_and_forecast():
    fitted = dnml.Autoregression().fit(X)
    assert (fitted.n_components_, fitted.season_) == (1, 12)
    assert fitted.trend_ == pytest.approx(0.05, abs=0.005)
    assert fitted.forecast(24).mean[4:] == pytest.approx(COURSE[304:], abs=1)


def test_a_period_outside_the_calendar_is_found():
    rng = np.random.default_rng(0)
    assert dnml.Autoregression().fit(np.tile(2 * rng.normal(size=17), 20) + rng.normal(size=340)).season_ == 17


@pytest.mark.parametrize("coefficients", [[0.0], [0.9], [1.3, -0.8]])
def test_lags_alone_seldom_pass_for_a_season_or_a_trend(coefficients):
    fits = [dnml.Autoregression().fit(make_autoregression(300, coefficients, random_state=seed)) for seed in range(30)]
    assert sum(bool(own.season_ or own.trend_) for own in fits) <= 2


@pytest.mark.parametrize("options", [{"criterion": "bic"}, {"n_components": 2}, {"season": 0, "trend": False}])
def test_a_named_model_has_lags_alone(options):
    fitted = dnml.Autoregression(**options).fit(X)
    assert (fitted.season_, fitted.trend_) == (None, None)


def test_a_saved_model_places_new_rows_in_the_season(tmp_path):
    dnml.Autoregression().fit(X).save(tmp_path / "model.dnml")
    assert dnml.load(tmp_path / "model.dnml").predict(COURSE[300:])[1:] == pytest.approx(COURSE[301:], abs=1)


def test_a_shift_points_to_changes():
    fitted = dnml.Autoregression().fit(make_changes(300, [150], size=4.0))
    assert any("row 151" in note and "ChangePoints" in note for note in fitted.selection_.notes)
    assert fitted.trend_ is None


def test_several_series_share_their_lags_in_any_order_of_rows(tmp_path):
    rows = [
        (shop, week, level + value)
        for seed, (shop, level) in enumerate({"north": 10, "south": 200, "west": 90}.items())
        for week, value in enumerate(make_autoregression(150, [0.6, -0.5], random_state=seed))
    ]
    stacked = write_csv(tmp_path / "stacked.csv", ["shop", "week", "sales"], rows)
    assert "--sequence" in refusal("order", stacked)
    result = answer("order", stacked, "--sequence", "shop", "--out", tmp_path / "out")
    x = np.array([row[2] for row in rows]).reshape(3, 150)
    x -= x.mean(axis=1, keepdims=True)
    pooled = np.linalg.lstsq(np.column_stack([x[:, 1:-1].ravel(), x[:, :-2].ravel()]), x[:, 2:].ravel())[0]
    assert result["coefficients"] == pytest.approx(pooled, abs=0.01)
    assert np.array(result["forecast"]["mean"])[:, -1] == pytest.approx([10, 200, 90], abs=1)
    mixed = write_csv(tmp_path / "mixed.csv", ["shop", "week", "sales"], sorted(rows, key=lambda row: -row[1]))
    assert answer("order", mixed, "--sequence", "shop")["coefficients"] == pytest.approx(result["coefficients"])
    assert len(answer("assign", tmp_path / "out", mixed)["ids"]) == 450
    new = write_csv(tmp_path / "new.csv", ["shop", "week", "sales"], [("east", *row[1:]) for row in rows[:150]])
    assert "none for east" in refusal("assign", tmp_path / "out", new)


@pytest.mark.parametrize(("season", "words"), [(-3, "at least 2 rows"), (200, "two full cycles")])
def test_a_bad_season_is_named(season, words):
    with pytest.raises(dnml.InputError, match=words):
        dnml.Autoregression(season=season).fit(X)
