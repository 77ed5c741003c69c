import numpy as np
import pytest
from scipy import stats
from support import answer, real_data, refusal, write_csv

import dnml
from dnml.datasets import make_autoregression
from dnml.families.order.model.recursion import OrderRecursion

X = make_autoregression(500)


def design(x, order, first):
    return np.column_stack([np.ones(len(x) - first), *(x[first - j : len(x) - j] for j in range(1, order + 1))])


def notes(fitted):
    return " ".join(fitted.selection_.notes)


def test_each_orders_length_is_a_multivariate_student_density():
    coder = OrderRecursion(X, 4, 0.7)
    coder.absorb(np.arange(4, 40))
    for order in range(5):
        rows = design(X[:40], order, 4)
        law = stats.multivariate_t(shape=0.7 * np.eye(36) + rows @ rows.T, df=1)
        assert coder.lengths[order] == pytest.approx(-law.logpdf(X[4:40]))


def test_coefficients_and_forecast_are_those_of_least_squares():
    fitted = dnml.Autoregression().fit(X + 5)
    c, a, b = np.linalg.lstsq(design(X + 5, 2, 2), X[2:] + 5)[0]
    assert [fitted.intercept_, *fitted.coef_] == pytest.approx([c, a, b])
    first = c + a * (X[-1] + 5) + b * (X[-2] + 5)
    forecast = fitted.forecast(2)
    assert forecast.mean == pytest.approx([first, c + a * first + b * (X[-1] + 5)])
    assert forecast.high - forecast.mean == pytest.approx(
        1.959964 * np.sqrt(fitted.noise_variance_ * np.array([1, 1 + a * a]))
    )
    assert fitted.predict(X + 5)[2:] == pytest.approx(design(X + 5, 2, 2) @ [c, a, b])


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (-1, 1e8)])
def test_units_and_offset_shift_all_orders_alike(scale, offset):
    plain, moved = (dnml.Autoregression().fit(x).selection_.table for x in (X, scale * X + offset))
    shifts = [b.scores["snml"] - a.scores["snml"] for a, b in zip(plain, moved, strict=True)]
    assert shifts == pytest.approx([500 * np.log(abs(scale))] * len(plain), abs=1e-4)


def test_the_steps_sum_to_the_score_and_peak_at_a_shock():
    x = X.copy()
    x[200] += 9
    fitted = dnml.Autoregression().fit(x)
    assert fitted.step_code_lengths_.argmax() == 200
    assert fitted.step_code_lengths_.sum() == pytest.approx(
        fitted.selection_.table[fitted.n_components_].scores["snml"]
    )


def test_white_noise_has_order_zero():
    orders = [dnml.Autoregression().fit(make_autoregression(200, [], random_state=s)).n_components_ for s in range(50)]
    assert orders.count(0) >= 45


def test_nothing_is_predicted_across_a_gap():
    x = make_autoregression(2000)
    x[np.random.default_rng(0).uniform(size=2000) < 0.1] = x[-2] = np.nan
    fitted = dnml.Autoregression().fit(x)
    rows = design(x, 2, 2)
    whole = ~np.isnan(rows.sum(axis=1) + x[2:])
    assert fitted.coef_ == pytest.approx(np.linalg.lstsq(rows[whole], x[2:][whole])[0][1:])
    assert np.isfinite(fitted.forecast()).all()
    assert "gaps" in notes(fitted)


def test_an_empty_cell_in_a_single_column_is_a_gap(tmp_path):
    (file := tmp_path / "a.csv").write_text("x\n" + "\n".join('""' if t == 50 else str(v) for t, v in enumerate(X)))
    lengths = answer("order", file)["step_code_lengths"]
    assert (len(lengths), lengths[50]) == (500, None)


@pytest.mark.parametrize(("x", "order"), [(np.arange(100.0), 1), (np.sin(np.arange(100) / 3), 2), ([0, 1] * 30, 1)])
def test_an_exact_rule_gets_its_own_order(x, order):
    fitted = dnml.Autoregression().fit(x)
    assert fitted.n_components_ == order
    assert "exactly" in notes(fitted)


def test_a_far_start_is_not_run_backwards():
    fitted = dnml.Autoregression().fit(make_autoregression(500, [0.5]) + 200 * 0.5 ** np.arange(500))
    assert fitted.n_components_ == 1
    assert all(row.scores["snml"] == row.scores["snml-forward"] for row in fitted.selection_.table)


def test_a_drifting_walk_has_order_one():
    fitted = dnml.Autoregression().fit(np.cumsum(2 + make_autoregression(400, [])))
    assert fitted.n_components_ == 1
    assert "random walk" in notes(fitted)


@pytest.mark.parametrize(
    ("times", "words"),
    [
        (np.delete(np.arange(1900, 2001), 30), "first after 1929"),
        (np.arange(2000, 1900, -1), "Sort them"),
        (np.delete(np.arange("2001-01", "2009-06", dtype="datetime64[M]"), 3), "first after 2001-03"),
    ],
)
def test_missing_or_reversed_times_are_pointed_out(times, words, tmp_path):
    file = write_csv(tmp_path / "a.csv", ["year", "x"], zip(times, X, strict=False))
    assert words in " ".join(answer("order", file)["notes"])


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        (X[:9], [], "at least 10"),
        ([3] * 30, [], "constant"),
        ([v if t % 2 else "NA" for t, v in enumerate(X)], [], "too many gaps"),
        (X[:30], ["--k", 20], "impossible"),
        (X, ["--horizon", 0], "steps to forecast"),
    ],
)
def test_refusals(x, options, words, tmp_path):
    assert words in refusal("order", write_csv(tmp_path / "a.csv", ["x"], zip(x)), *options)


def test_the_lynx_have_a_published_order():
    lynx = np.log10(np.loadtxt(real_data("series/lynx.csv"), delimiter=",", skiprows=1)[:, 1])
    choices = dnml.Autoregression().fit(lynx).selection_.choices
    assert choices["aic"] == 11
    assert choices["snml"] in (2, 11)
