import math

import numpy as np
import pytest
from scipy import stats
from support import answer, write_csv

import dnml
from dnml.datasets import make_distribution
from dnml.families.distribution.model.laws import LAWS

CONTINUOUS = [name for name, law in LAWS.items() if law.support != "counts"]


def scores(x):
    return {row.variant: row.scores["nml"] for row in dnml.Distribution().fit(x).selection_.variants}


@pytest.mark.parametrize("family", LAWS)
def test_the_planted_family_is_found(family):
    fitted = dnml.Distribution().fit(make_distribution(2000, family))
    assert fitted.family_ == family
    assert family in fitted.selection_.verdict
    assert not any("poorly" in note for note in fitted.selection_.notes)
    assert fitted.sample(5000).mean() == pytest.approx(fitted.distribution_.mean(), rel=0.1)


@pytest.mark.parametrize("family", CONTINUOUS)
def test_the_likelihood_is_scipys(family):
    x, law = make_distribution(300), LAWS[family]
    theirs = law.scipy.logpdf(x, *law.scipy.fit(x, **({} if law.support == "real" else {"floc": 0}))).mean()
    assert dnml.Distribution(family).fit(x).score(x) == pytest.approx(theirs, abs=1e-7)


@pytest.mark.parametrize("family", LAWS)
def test_the_fisher_information_is_the_variance_of_the_score(family):
    law = LAWS[family]
    point = np.array(law.estimate(np.array([1.0, 2, 6]), np.full(3, 1 / 3)))
    x = law.scipy.ppf((np.arange(50_000) + 0.5) / 50_000, **law.arguments(*point))
    log = law.scipy.logpmf if law.support == "counts" else law.scipy.logpdf
    moves = 1e-6 * np.eye(len(point))
    slopes = (
        np.array([log(x, **law.arguments(*(point + d))) - log(x, **law.arguments(*(point - d))) for d in moves]) / 2e-6
    )
    assert np.linalg.slogdet(slopes @ slopes.T / len(x))[1] / 2 == pytest.approx(law.log_volume(*point), abs=0.01)


@pytest.mark.parametrize("digits", [1, 17])
@pytest.mark.parametrize("unit", [1e-8, 2.54, 1e12])
def test_units_shift_all_families_alike(digits, unit):
    x = make_distribution(300, "exponential").round(digits)
    assert scores(unit * x) == pytest.approx({k: v + 300 * math.log(unit) for k, v in scores(x).items()}, abs=1e-3)


@pytest.mark.parametrize(("family", "digits"), [("exponential", 1), ("gamma", 0), ("normal", 0), ("laplace", 0)])
def test_rounding_keeps_the_family(family, digits):
    assert dnml.Distribution().fit(make_distribution(3000, family).round(digits)).family_ == family


def test_close_rivals_and_poor_fits_are_pointed_out():
    rng = np.random.default_rng(0)
    assert "rule out" in " ".join(dnml.Distribution().fit(rng.normal(100, 1, 200)).selection_.notes)
    assert "poorly" in " ".join(dnml.Distribution().fit(rng.normal([0, 9] * 200)).selection_.notes)


@pytest.mark.parametrize(
    "x",
    [
        [0, 1] * 20,
        [0] * 99 + [1],
        1e12 + stats.norm.rvs(size=100, random_state=0),
        [*make_distribution(200), 1e30],
        [*make_distribution(200).round(), 1e9],
        [0] * 900 + [*make_distribution(100)],
        np.exp(stats.norm.rvs(0, 40, size=100, random_state=0)),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_columns_get_finite_scores_and_a_report(x, tmp_path):
    result = answer("distribution", write_csv(tmp_path / "a.csv", ["x"], zip(x)), "--out", tmp_path / "out")
    assert all(math.isfinite(row["scores"]["nml"]) for row in result["families"])
    assert len(result["families"]) + len(result["not_fitted"]) == len(LAWS)


@pytest.mark.parametrize(
    ("x", "families", "words"),
    [
        ([1, 2], None, "at least 5"),
        ([2] * 9, None, "constant"),
        (range(-3, 9), "gamma", "negative"),
        (range(9), "gama", "'gamma'"),
    ],
)
def test_refusals(x, families, words):
    with pytest.raises(dnml.InputError, match=words):
        dnml.Distribution(families).fit(x)
