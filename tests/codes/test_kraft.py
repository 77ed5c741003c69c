"""A length is a code when exp(-length) sums to 1 over all data."""

import math
from itertools import product

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import xlogy

from dnml import InputError, codes


def kraft(lengths):
    return math.fsum(math.exp(-length) for length in lengths)


def coin_loss(rows):
    counts = np.bincount(rows, minlength=2)
    return -xlogy(counts, counts / len(rows)).sum()


@pytest.mark.parametrize(("n", "k"), [(0, 3), (1, 5), (8, 2), (5, 3), (3, 7)])
def test_multinomial(n, k):
    counts = ([x.count(v) for v in range(k)] for x in product(range(k), repeat=n))
    assert kraft(map(codes.multinomial_code_length, counts)) == pytest.approx(1, abs=1e-12)


def test_dnml_of_naive_bayes():
    tables = product(product(range(2), range(3)), repeat=3)
    pairs = product(tables, product(range(2), repeat=3))
    assert kraft(codes.dnml_naive_bayes(x, z, 2, levels=[2, 3]).total for x, z in pairs) == pytest.approx(1)


@pytest.mark.parametrize("least", [1, 2])
def test_lsc_of_a_supplied_component(least):
    def complexity(r):
        return codes.log_multinomial_complexity(r, 2) if r >= least else -math.inf

    pairs = product(product(range(2), repeat=4), repeat=2)
    assert kraft(codes.lsc_mixture(x, z, 2, coin_loss, complexity) for x, z in pairs) == pytest.approx(1)


def test_gaussian_luckiness():
    def density(*x):
        return math.exp(-codes.gaussian_luckiness_code_length(x, center=1, scatter=2, nu=3, kappa=0.5))

    assert quad(density, -np.inf, np.inf)[0] == pytest.approx(1)
    assert quad(density, -np.inf, np.inf, args=(0.3, 4))[0] == pytest.approx(density(0.3, 4))


def test_the_gaussian_code_pays_for_the_smallest_box():
    fit = math.log(2 * math.pi * math.e * 0.04)
    rest = 2.707300378070227 + codes.log_star(3) + codes.log_star(4)
    assert codes.gaussian_1d_code_length([2.8, 3.2]) == pytest.approx(fit + rest)


@pytest.mark.parametrize("method", ["fft", "direct"])
def test_a_mixture_of_one_item_is_a_multinomial(method):
    value = codes.log_latent_complexity(codes.log_naive_bayes_complexities(2500, [3]), 5, method=method)
    assert value == pytest.approx(codes.log_multinomial_complexity(2500, 15), rel=1e-11)


@pytest.mark.parametrize(("n", "k"), [(-1, 2), (2.5, 2), (3, 0), (math.nan, 2), ("3", 2)])
def test_impossible_sizes_are_refused(n, k):
    with pytest.raises(InputError, match="whole number"):
        codes.log_multinomial_complexity(n, k)
