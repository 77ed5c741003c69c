import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import answer, real_data, refusal, write_csv

import dnml
from dnml.datasets import make_regression


@pytest.fixture
def houses():
    rng = default_rng(0)
    frame = pd.DataFrame({
        "area": rng.normal(100, 20, 300), "fence": rng.choice(["None", "wood", "wire"], 300, p=[0.5, 0.3, 0.2]),
        "street": rng.choice(list("abcdef"), 300), "pool": rng.choice(["no", "yes"], 300, p=[0.7, 0.3]),
        "year": rng.integers(1950, 2000, 300),
    })  # fmt: skip
    effects = frame.fence.map({"None": 0, "wood": 30, "wire": -20}) + 50 * (frame.pool == "yes")
    return frame.assign(price=10 + 2 * frame.area + effects + rng.normal(0, 5, 300))


def test_categories_enter_whole_with_coefficients_in_original_units(houses, tmp_path):
    houses.to_csv(tmp_path / "houses.csv", index=False)
    result = answer("regress", tmp_path / "houses.csv", "--target", "Price", "--out", tmp_path / "out")
    design = np.column_stack(
        [np.ones(300), houses.area, houses.fence == "wood", houses.fence == "wire", houses.pool == "yes"]
    )
    least_squares, squares = np.linalg.lstsq(design, houses.price)[:2]
    assert result["selected"] == ["area", "fence", "pool"]
    assert list(result["coefficients"]) == ["area", "fence=wood", "fence=wire", "pool=yes"]
    assert [result["intercept"], *result["coefficients"].values()] == pytest.approx(least_squares, rel=0.005, abs=0.2)
    errors = np.sqrt(np.linalg.inv(design.T @ design).diagonal() * squares / 295)
    assert list(result["standard_errors"].values()) == pytest.approx(errors[1:], rel=0.03)
    assert min(result["inclusion"][name] for name in result["selected"]) > 0.99
    new = write_csv(tmp_path / "new.csv", ["pool", "AREA", "fence"], [["Yes", 100, "wood"], ["no", 100, "hedge"]])
    again = answer("assign", tmp_path / "out", new)
    assert again["values"]["predicted"] == pytest.approx([290, 215], abs=2)
    assert "hedge" in again["notes"][0]


@pytest.mark.parametrize("method", ["mixture", "two-part", "ulnml", "lnml-lasso"])
@pytest.mark.parametrize("k", [3, 20])
def test_every_method_predicts_by_its_coefficients_with_honest_intervals(method, k):
    X, y, _ = make_regression(2_150, 20, k)
    model = dnml.SparseRegression(method=method).fit(X[:150] * 7 + 3, y[:150])
    assert model.predict(X) == pytest.approx(X @ model.coef_ + model.intercept_)
    low, high = model.predict_interval(X[150:] * 7 + 3, 0.9).T
    assert np.mean((low < y[150:]) & (y[150:] < high)) == pytest.approx(0.9, abs=0.05)


def test_more_columns_than_rows_in_any_units():
    rng = default_rng(0)
    X = rng.normal(size=(60, 300))
    y = X[:, [5, 50, 200]] @ [2, -2, 1.5] + rng.normal(size=60)
    plain, scaled = (
        dnml.SparseRegression().fit(x, t) for x, t in [(X, y), (X * 10 ** rng.uniform(-9, 9, 300), 1e9 - y * 1e4)]
    )
    assert plain.selected_ == scaled.selected_ == ["x5", "x50", "x200"]


@pytest.mark.parametrize("shape", [(40, 6), (40, 200)])
def test_an_exact_target_gives_the_smallest_exact_model(shape):
    X = default_rng(0).normal(size=shape)
    model = dnml.SparseRegression().fit(X, 4 + X[:, 1] - 1e-3 * X[:, 4])
    assert model.selected_ == ["x1", "x4"]
    assert model.coef_[[1, 4]] == pytest.approx([1, -1e-3])
    assert np.isfinite([score for row in model.selection_.table for score in row.scores.values()]).all()


def test_constants_duplicates_and_blanks_are_named(houses):
    houses = houses.assign(one=1, feet=houses.area * 10.76, barrier=houses.fence.str.upper() + "!")
    houses.loc[:4, "price"], houses.loc[5:6, "area"], houses.loc[5:6, "feet"] = np.nan, np.nan, np.nan
    model = dnml.SparseRegression().fit(houses, "price")
    assert model.selected_ == ["area", "fence", "pool"]
    notes = " ".join(model.selection_.notes)
    assert all(
        words in notes for words in ["constant: one", "feet (of area)", "barrier (of fence)", "5 rows with a blank"]
    )
    assert np.isfinite(model.predict(houses)).all()


@pytest.mark.parametrize("values", [("no", "yes"), (1, 2), (False, True)])
def test_two_values_get_logistic_regression(values):
    rng = default_rng(0)
    X = rng.normal(size=(2_000, 10))
    y = np.array(values)[(X[:, 2] - 2 * X[:, 7] + rng.logistic(size=2_000) > 0).astype(int)]
    model = dnml.SparseRegression().fit(X, y)
    assert model.selected_ == ["x2", "x7"]
    assert model.coef_[[2, 7]] == pytest.approx([1, -2], abs=0.2)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(np.mean(y == values[1]), abs=0.01)
    assert model.score(X, y) > 0.75


def test_separated_classes_give_finite_coefficients():
    X = default_rng(0).normal(size=(60, 100))
    model = dnml.SparseRegression().fit(X, X[:, 3] > 0)
    assert model.selected_ == ["x3"]
    assert 2 < model.coef_[3] < 200


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "--target"),
        (["--target", "prize"], "Did you mean 'price'"),
        (["--target", "same"], "is constant"),
        (["--target", "street"], "6 different words"),
        (["--target", "price", "--method", "ridge"], "no method"),
        (["--target", "pool", "--method", "ulnml"], "default method"),
    ],
)
def test_an_unusable_target_is_named(houses, tmp_path, options, words):
    houses.assign(same=2).to_csv(tmp_path / "houses.csv", index=False)
    assert words in refusal("regress", tmp_path / "houses.csv", *options)


def test_prostate_keeps_the_textbook_three():
    assert answer("regress", real_data("regression/prostate.csv"), "--target", "lpsa")["selected"] == [
        "lcavol",
        "lweight",
        "svi",
    ]


@parametrize_with_checks([dnml.SparseRegression(), dnml.SparseClassifier()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_categories_join_the_named_columns(houses):
    assert dnml.SparseRegression(columns="area", categories="fence").fit(houses, "price").columns_ == ["area", "fence"]


def test_options_of_the_search_engine_are_noted_as_idle(houses, tmp_path):
    houses.to_csv(file := tmp_path / "x.csv", index=False)
    command = "regress", file, "--target", "price", "--starts", 2, "--time-limit", 1000
    assert "--starts has no effect on this model." in answer(*command)["notes"]
    notes = answer(*command, "--method", "ulnml", "--cv", 3, "--resamples", 2)["notes"]
    assert {"--starts has no effect on this model.", "--cv has no effect on this model."} <= set(notes)


def test_a_penalty_for_each_coefficient_overfits_and_says_so(tmp_path):
    X, y, truth = make_regression(300, 100, 3)
    file = write_csv(tmp_path / "x.csv", [*(f"x{j}" for j in range(100)), "y"], np.column_stack([X, y]))
    result = answer("regress", file, "--target", "y", "--method", "lnml-lasso", "--penalties", "each")
    assert result["penalties"] == "each"
    assert f"x{np.abs(truth).argmax()}" in result["selected"]
    assert 3 + 97 / 14 < result["k"] < 3 + 97 / 3
    assert any("overfits" in note for note in result["notes"])
    assert (
        "--penalties has no effect on this model."
        in answer("regress", file, "--target", "y", "--penalties", "each")["notes"]
    )
    assert "each" in refusal("regress", file, "--target", "y", "--penalties", "many")


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, "they average over subsets", "alone"),
        ({"method": "two-part"}, "selected variables alone", "average"),
        ({"criterion": "bic"}, "scored by bic", "average"),
        ({"method": "ulnml"}, "ridge penalty of its own", "two-part"),
        ({"method": "lnml-lasso"}, "adaptation to regression is part of the dnml software", "for each coefficient"),
        ({"method": "lnml-lasso", "penalties": "each"}, "a penalty for each coefficient", "for all"),
    ],
)
def test_the_methods_paragraph_tells_what_was_run(options, said, unsaid):
    X, y, _ = make_regression(40, 40, 40, signal=1.5)
    paragraph = dnml.SparseRegression(**options).fit(X, y).selection_.methods_paragraph
    assert said in paragraph
    assert unsaid not in paragraph
