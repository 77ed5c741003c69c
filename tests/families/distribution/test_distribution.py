import math

import numpy as np
import pytest
from scipy import stats
from support import answer, refusal, write_csv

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
    x, law = make_distribution(300, "beta" if family == "beta" else "gamma"), LAWS[family]
    fixed = {"real": {}, "shares": {"floc": 0, "fscale": 1}}.get(law.support, {"floc": 0})
    theirs = law.scipy.logpdf(x, *law.scipy.fit(x, **fixed)).mean()
    assert dnml.Distribution(family).fit(x).score(x) == pytest.approx(theirs, abs=1e-7)


@pytest.mark.parametrize("family", LAWS)
def test_the_fisher_information_is_the_variance_of_the_score(family):
    law = LAWS[family]
    values, counts = np.unique(make_distribution(300, family), return_counts=True)
    point = np.array(law.estimate(values, counts / 300))
    if law.support == "counts":
        x, log = np.arange(values[0] * law.has_minimum, 5000 if law.has_minimum else 200), law.scipy.logpmf
        weights = law.scipy.pmf(x, **law.arguments(*point))
    else:
        x, log = law.scipy.ppf((np.arange(20_000) + 0.5) / 20_000, **law.arguments(*point)), law.scipy.logpdf
        weights = 1 / len(x)
    # A least count is no regular parameter, and is coded apart.
    moves = 1e-6 * np.eye(len(point))[int(law.has_minimum and law.support == "counts") :]
    slopes = (
        np.array([log(x, **law.arguments(*(point + d))) - log(x, **law.arguments(*(point - d))) for d in moves]) / 2e-6
    )
    volume = law.log_volume(*point) + sum(law.log_extras(*point))
    assert np.linalg.slogdet(weights * slopes @ slopes.T)[1] / 2 == pytest.approx(volume, abs=0.02)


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


@pytest.mark.parametrize("family", [name for name in LAWS if name not in CONTINUOUS])
def test_a_law_of_counts_adds_up_and_its_fit_is_the_likeliest(family):
    fitted, x = dnml.Distribution(family).fit(counts := make_distribution(500, family)), np.arange(20_000)
    law = fitted.distribution_
    assert law.pmf(x).sum() == pytest.approx(1, abs=1e-5)
    assert law.cdf(x[:30]) == pytest.approx(law.pmf(x[:30]).cumsum())
    for name in law.kwds.keys() - {"loc", "minimum"}:
        for factor in (0.99, 1.01):
            moved = law.dist(**law.kwds | {name: factor * law.kwds[name]})
            assert moved.logpmf(counts).mean() < fitted.score(counts)


def test_a_frequency_table_gives_the_answer_of_its_rows(tmp_path):
    x = make_distribution(800, "negative-binomial")
    file = write_csv(tmp_path / "a.csv", ["claims", "count"], enumerate(np.bincount(x.astype(int))))
    result, whole = answer("distribution", file, "--weights", "count"), dnml.Distribution().fit(x)
    assert (result["family"], result["parameters"]) == (whole.family_, pytest.approx(whole.parameters_))
    values, counts = np.unique(x, return_counts=True)
    assert dnml.Distribution().fit(values, sample_weight=counts).parameters_ == pytest.approx(whole.parameters_)
    assert "--weights" in refusal("distribution", file)
    with pytest.raises(dnml.InputError, match="whole numbers"):
        dnml.Distribution().fit(values, sample_weight=counts / 800)


def test_the_histogram_tells_when_no_family_fits():
    rng = np.random.default_rng(0)
    humps = dnml.Distribution().fit(rng.normal([10, 14] * 300))
    assert not humps.fits_
    assert any("No family fits" in note for note in humps.selection_.notes)
    steps = rng.choice([1, 0.1], 2000)
    heaped = dnml.Distribution().fit((np.rint(rng.normal(67, 3.5, 2000) / steps) * steps).round(1))
    assert (heaped.family_, heaped.fits_) == ("normal", True)


def test_counts_with_zeros_get_a_law_of_counts_unless_another_is_named():
    x = np.rint(4 * np.random.default_rng(0).weibull(0.8, 1000))
    assert LAWS[dnml.Distribution().fit(x).family_].support == "counts"
    assert dnml.Distribution("weibull,geometric").fit(x).family_ == "weibull"
