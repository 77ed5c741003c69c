import math
import pickle
from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from dnml import InputError, online


@pytest.mark.parametrize(
    "make", [online.SNMLCategorical, online.JeffreysCategorical, lambda k: online.SNMLCategorical(k, form="last-point")]
)
def test_categorical_codes_have_kraft_sum_one(make):
    assert sum(math.exp(-make(3).extend(x).sum()) for x in product(range(3), repeat=5)) == pytest.approx(1)


def test_jeffreys_regret_on_a_coin():
    assert online.JeffreysCategorical().extend([0, 1] * 50).sum() - 100 * math.log(2) == pytest.approx(2.5309, abs=1e-4)
    assert online.JeffreysCategorical().extend(np.zeros(100, bool)).sum() == pytest.approx(2.8762, abs=1e-4)


def test_jeffreys_gaussian_totals():
    unknown, known = online.JeffreysGaussian(), online.JeffreysGaussian(variance=2)
    unknown.extend([1, 3, 2, 6, 4])
    known.extend([1, 3, 2, 6, 4])
    assert (unknown.coded, unknown.code_length) == (3, pytest.approx(7.933978))
    assert known.code_length == pytest.approx(14.8 / 4 + 2 * math.log(4 * math.pi) + math.log(5) / 2)


@pytest.mark.parametrize("options", [{}, {"form": "snls"}, {"variance": 2}, {"variance": 2, "form": "last-point"}])
def test_regression_charges_what_it_predicted(options):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 2)), rng.normal(size=20)
    predictor = online.SNMLRegression(2, **options)
    assert predictor.predict(X[0]) is None
    predictor.extend(y, X)
    assert predictor.coefficients == pytest.approx(np.linalg.lstsq(np.c_[np.ones(20), X], y)[0])
    prediction = predictor.predict([1, 2])
    assert quad(lambda v: math.exp(-prediction.code_length(v)), *prediction.interval(0.9))[0] == pytest.approx(0.9)
    expected = -stats.t.logpdf(0.7, prediction.degrees, prediction.location, prediction.scale)
    assert predictor.update(0.7, [1, 2]) == pytest.approx(expected)


def test_a_flat_start_is_waited_out_and_an_offset_changes_nothing():
    x = np.r_[np.full(20, 0.1), np.random.default_rng(0).normal(size=50)]
    lengths = online.SNMLAutoregression(2).extend(x)
    assert np.isnan(lengths[:21]).all()
    assert np.isfinite(lengths[23:]).all()
    assert online.SNMLAutoregression(2).extend(x + 1e6) == pytest.approx(lengths, abs=1e-5, nan_ok=True)


def test_the_state_does_not_grow():
    predictor, x = online.SNMLAutoregression(3), np.random.default_rng(0).normal(size=1000)
    predictor.extend(x[:300])
    size = len(pickle.dumps(predictor))
    predictor.extend(x[300:])
    assert len(pickle.dumps(predictor)) == size


@pytest.mark.parametrize("value", [math.nan, math.inf, "a", None])
@pytest.mark.parametrize(
    "make", [online.SNMLCategorical, online.JeffreysGaussian, lambda: online.SNMLAutoregression(1)]
)
def test_a_refused_value_changes_nothing(make, value):
    predictor = make()
    predictor.extend([0, 1, 1, 0, 1, 0])
    before = pickle.dumps(predictor)
    with pytest.raises(InputError):
        predictor.update(value)
    assert pickle.dumps(predictor) == before


def test_last_point_needs_a_variance():
    with pytest.raises(InputError, match="known variance"):
        online.SNMLRegression(1, form="last-point")
