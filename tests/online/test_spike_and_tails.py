import math

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import integrate

from dnml import InputError
from dnml.online import SpikeAndTailsLocation, SpikeAndTailsLogistic, SpikeAndTailsRegression
from dnml.online.spike_prior import posterior


def test_the_posterior_matches_quadrature():
    assert posterior(3.0, 0.5, 2.0) == pytest.approx((3.138590, 3.004201, 1.070976), abs=1e-6)
    assert posterior(0.0, 1e-9, 2.0) == pytest.approx(posterior(0.0, 0.0, 2.0), abs=1e-6)
    assert np.isfinite(posterior(-1e4, 1.0, 2.0)).all()


@pytest.mark.parametrize(("d", "bound"), [(1_000, 33.3), (100_000, 44.3)])
def test_the_bound_has_its_known_values(d, bound):
    assert SpikeAndTailsLocation(d, 100).bound == pytest.approx(bound, abs=0.05)


@pytest.mark.parametrize("k", [1, 2, 3, 10, 300])
@pytest.mark.parametrize("size", [0.0, 0.3, 1.0, 1.5])
def test_the_regret_stays_below_the_bound(k, size):
    rows = np.tile(np.append(np.full(k, size / k), np.zeros(300 - k)), (50, 1))
    predictor = SpikeAndTailsLocation(300, 50).partial_fit(rows)
    best = (np.square(rows - rows / max(1, size)).sum() + rows.size * math.log(2 * math.pi)) / 2
    assert predictor.code_length - best <= predictor.bound


def test_a_prediction_of_location_is_a_density():
    def density(x):
        return math.exp(-SpikeAndTailsLocation(1, 5, variance=2).partial_fit([[2.0], [3.0]]).update([x]))

    assert integrate.quad(density, -20, 25)[0] == pytest.approx(1)


def test_both_regressions_find_a_few_coefficients_among_many():
    rng = default_rng(0)
    X = rng.choice([-1.0, 1.0], (200, 500))
    signal, noise = X[:, :3].sum(axis=1), rng.normal(size=200)
    linear = SpikeAndTailsRegression(500, 200, radius=3).partial_fit(X, signal + noise)
    assert linear.code_length - (noise @ noise + 200 * math.log(2 * math.pi)) / 2 < linear.bound
    assert linear.predict(X[0]).location == pytest.approx(signal[0], rel=0.25)
    logistic = SpikeAndTailsLogistic(500, 200, radius=6).partial_fit(X, 2 * signal + rng.logistic(size=200) > 0)
    assert set(np.argsort(logistic.coef_)[-3:]) == {0, 1, 2}
    assert logistic.code_length < 0.85 * 200 * math.log(2)


def test_a_refused_batch_changes_nothing():
    predictor = SpikeAndTailsLogistic(2, 10)
    with pytest.raises(InputError, match="0 or 1"):
        predictor.partial_fit([[1, 1], [1, 0]], [1, 2])
    assert predictor.coded == 0
