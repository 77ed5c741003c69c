import itertools
import math

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import integrate, stats

from dnml.codes.spectra import jacobi_lengths, share_lengths, wishart_lengths
from dnml.families.rank.model.boolean import Boolean
from dnml.families.rank.model.priors import posterior, prior_terms
from dnml.families.rank.model.quantised import integers_length, regression_length


def test_the_spectral_code_matches_values_worked_out_with_uniform_shares():
    X = np.array([(1, 2, 0), (2, 4, 1), (3, 7, 1), (4, 8, 3), (5, 9, 2), (6, 13, 3)], float)
    e = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2
    shares = np.array([e[0] / e.sum(), e[1] / e[1:].sum()])
    priors = share_lengths(shares, 1 - shares, np.array([3, 2]), np.array([5, 4]))
    uniform = wishart_lengths(e, 5, 2) - np.append(0, priors.cumsum())
    assert uniform == pytest.approx([0.693147, -3.607288, -1.894844], abs=1e-5)


def test_the_density_of_a_share_integrates_to_one():
    odds = np.geomspace(1 / 9, 1e200, 400_000)
    share, rest = odds / (1 + odds), 1 / (1 + odds)
    density = np.exp(-share_lengths(share, rest, np.array(10), np.array(40))) * share * rest
    assert integrate.trapezoid(density, np.log(odds)) == pytest.approx(1, abs=0.01)


def test_one_canonical_correlation_is_a_beta_variable():
    lengths = jacobi_lengths(np.array([0.4]), 3, 20)
    assert lengths[1] - lengths[0] == pytest.approx(math.log(3) + stats.beta.logpdf(0.4, 3 / 2, 17 / 2))


def test_the_code_for_two_correlations_sums_to_one_over_noise():
    rng, ratios = default_rng(0), []
    for _ in range(8_000):
        u, v = (np.linalg.qr(rng.normal(size=(5, 2)))[0] for _ in range(2))
        x = np.linalg.svd(u.T @ v, compute_uv=False) ** 2
        if x[1] * 5 > 1 and x[0] - x[1] > 0.02:
            ratios.append(12 * math.exp(-jacobi_lengths(x, 2, 5)[2]))
    # The ordered pairs that no floor touches fill this share of the triangle.
    assert sum(ratios) / 8_000 == pytest.approx(0.78**2, abs=0.05)


def test_the_code_for_integers_obeys_kraft():
    total = sum(math.exp(-integers_length(np.array(values))) for values in itertools.product(range(25), repeat=3))
    assert 0.95 < total <= 1


def test_the_regression_term_is_a_density_ratio():
    rng, patterns = default_rng(0), default_rng(1).random((1, 6))
    noise = rng.normal(size=(3_000, 6))
    assert np.mean([math.exp(-regression_length(patterns, x - x.mean(), 0)) for x in noise]) < 1


def test_the_boolean_code_of_the_cells_obeys_kraft():
    tile, total = [np.array([[True, True]]), np.array([[True, True, False]])], 0.0
    for cells in itertools.product((0.0, 1.0), repeat=6):
        total += math.exp(-Boolean(np.reshape(cells, (2, 3)))._fit(tile).terms["data"])
    assert total == pytest.approx(1)


@pytest.mark.parametrize(("pull", "precision"), [(3.0, 2.0), (-4.0, 0.5), (0.2, 30.0)])
def test_an_entrys_posterior_matches_quadrature(pull, precision):
    share, centre, spread = 0.3, 0.5, 1.5
    slab = stats.truncnorm(-centre, np.inf, centre * spread, spread).pdf
    moments = [
        share * integrate.quad(lambda x, p=p: x**p * slab(x) * math.exp(pull * x - precision * x * x / 2), 0, 30)[0]
        for p in range(3)
    ]
    found = posterior(pull, precision, prior_terms(np.array([share, centre, spread, 0, 0, 0])))
    assert found[:3] == pytest.approx(np.array(moments) / (moments[0] + 1 - share), rel=1e-6)
