import math

import numpy as np
import pytest
from scipy import stats

from dnml import InputError, codes
from dnml.codes import ExponentialFamily, NotConvergedError, log_complexity_by_fourier

EXPONENTIAL = ExponentialFamily(lambda eta: -np.log(-eta), lambda mean: -1 / mean)


@pytest.mark.parametrize("n", [1, 2, 10, 100_000])
@pytest.mark.parametrize(("name", "shape"), [("normal", 0.5), ("laplace", 1), ("weibull", 1), ("gamma", 2.5)])
def test_fourier_gives_the_closed_forms(n, name, shape):
    family = ExponentialFamily(lambda eta: -shape * np.log(-eta), lambda mean: -shape / mean)
    exact = codes.log_scale_complexity(n, name, (1e-3, 1e4), shape=shape)
    assert log_complexity_by_fourier(n, family, (1e-3, 1e4)) == pytest.approx(exact, abs=1e-8)


def test_every_route_agrees_under_a_luckiness():
    def luckiness(mean):
        return mean * math.exp(-mean)

    exact = codes.log_scale_complexity(7, "exponential", (0, math.inf), luckiness=luckiness)
    assert exact == pytest.approx(7 * math.log(7) - 7 - math.lgamma(7))
    assert log_complexity_by_fourier(7, EXPONENTIAL, (1e-9, 50), luckiness=luckiness) == pytest.approx(exact)
    by_g = codes.log_complexity_by_g_function(
        lambda mean: stats.gamma.pdf(mean, 7, scale=mean / 7), (0, math.inf), luckiness=luckiness
    )
    assert by_g == pytest.approx(exact)


def test_a_constant_luckiness_scales_the_gamma():
    weighted = codes.log_gamma_shape_complexity(5, (0.5, 5), luckiness=lambda shape: 0.5)
    assert weighted == pytest.approx(1.1692336986611973 - math.log(2))


def test_two_parameters_give_the_exact_normal():
    normal = ExponentialFamily(
        lambda a, b: -a * a / (4 * b) - np.log(-b) / 2, lambda m, s: (m / (s - m * m), -0.5 / (s - m * m))
    )
    n = 200

    def g(mean, square):
        variance = square - mean**2
        return math.sqrt(n / (2 * math.pi * variance)) * height / variance

    height = n * stats.chi2.pdf(n, n - 1)
    box = [(0, 0.5), (1, 2)]
    assert log_complexity_by_fourier(n, normal, box) == pytest.approx(codes.log_complexity_by_g_function(g, box))


@pytest.mark.parametrize("n", [1, 3, 20])
def test_integer_families_give_the_multinomial(n):
    coin = ExponentialFamily(lambda a: np.log(1 + np.exp(a)), lambda p: np.log(p / (1 - p)), True)
    die = ExponentialFamily(
        lambda a, b: np.log(1 + np.exp(a) + np.exp(b)), lambda p, q: np.log([p, q]) - np.log(1 - p - q), True
    )
    assert log_complexity_by_fourier(n, coin, (0, 1)) == pytest.approx(codes.log_multinomial_complexity(n, 2))
    assert log_complexity_by_fourier(n, die, [(0, 1)] * 2) == pytest.approx(codes.log_multinomial_complexity(n, 3))


def test_rissanen_for_a_coin():
    value = codes.log_complexity_rissanen(100, lambda p: 1 / (p * (1 - p)), (0, 1))
    assert value == pytest.approx(2.528376445638773)


def test_what_does_not_converge_says_so():
    with pytest.raises(NotConvergedError):
        codes.log_complexity_rissanen(10, lambda rate: rate**-2, (0, math.inf))
    with pytest.raises(NotConvergedError):
        log_complexity_by_fourier(5, ExponentialFamily(np.exp, np.log), (1, 2))


@pytest.mark.parametrize("bounds", [(2, 1), (1,), [(1, 2)] * 3, "ab"])
def test_a_bad_range_is_refused(bounds):
    with pytest.raises(InputError):
        log_complexity_by_fourier(5, EXPONENTIAL, bounds)
