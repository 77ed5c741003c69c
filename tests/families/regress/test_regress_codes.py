import itertools
import math

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import integrate, stats
from scipy.special import logsumexp

from dnml.families.regress.model.fit import Design, subset_costs
from dnml.families.regress.model.lasso import LangevinSampler, learn_penalties
from dnml.families.regress.model.linear import LinearSearch
from dnml.families.regress.model.logistic import find_mode
from dnml.families.regress.model.problem import Problem
from dnml.families.regress.model.ridge import ridge_at
from dnml.families.regress.model.sampling import sample
from dnml.families.regress.model.walk import Walk


@pytest.fixture(scope="module")
def small():
    """Five variables, of which the second has two columns."""
    rng = default_rng(3)
    x = stats.zscore(rng.normal(size=(6, 25)) + 0.7 * rng.normal(size=25), axis=1)
    return Design(x, np.array([0, 1, 3, 4, 5, 6])), stats.zscore(x[0] - 0.5 * x[1] + rng.normal(size=25))


def by_hand(design, y, variables, background, slab):
    variances = np.full(len(design.x), background)
    variances[design.columns(variables)] += slab
    covariance, degrees = np.eye(len(y)) + design.x.T * variances @ design.x, len(y) - 1
    solved = np.linalg.solve(covariance, y)
    length = (degrees * math.log(2 * math.pi * math.e * (y @ solved) / degrees) + np.linalg.slogdet(covariance)[1]) / 2
    return length, variances * (design.x @ solved)


SUBSETS = [subset for k in range(6) for subset in itertools.combinations(range(5), k)]


def test_ulnml_matches_the_worked_example_and_never_rises():
    x, penalties = np.array([(1, 0, 2), (0, 1, 1), (1, 1, 0), (2, -1, 1)], float).T, np.array([1.0, 2, 4])
    problem = Problem.of(Design(x, np.arange(4)), np.array([1.0, 2, 0, 3]), centred=False)
    ridge = ridge_at(problem, penalties)
    assert ridge.coefficients == pytest.approx([0.769231, -0.046154, 0.392308], abs=1e-6)
    assert (ridge.squares, ridge.length) == pytest.approx((5.823077, 8.167443), abs=1e-6)
    assert ridge.next_penalties(4) == pytest.approx([1.670089, 4.781130, 4.228505], abs=1e-6)
    for _ in range(30):
        before, ridge = ridge.length, ridge_at(problem, ridge.next_penalties(4))
        assert ridge.length <= before


def test_the_code_for_subsets_obeys_kraft():
    assert sum(math.exp(-subset_costs(5, np.array(len(subset)))) for subset in SUBSETS) == pytest.approx(6 / 7)


def test_the_search_finds_the_shortest_of_all_subsets(small):
    search = LinearSearch(*small, default_rng(0))
    problem = search.problem
    lengths = {
        subset: problem.size_costs[len(subset)]
        - logsumexp([-by_hand(*small, subset, 0.0, slab)[0] for slab in problem.slabs] - problem.slab_costs)
        for subset in SUBSETS
    }
    best = min(lengths, key=lengths.get)
    assert (search.best.variables, search.best.length) == (best, pytest.approx(lengths[best]))
    without = [lengths[tuple(v for v in best if v != gone)] - lengths[best] for gone in best]
    assert search.savings(search.best) == pytest.approx(without)


def test_the_gibbs_average_matches_enumeration(small):
    problem, lengths, means, members = Problem.of(*small), [], [], []
    for subset, b, s in itertools.product(SUBSETS, range(len(problem.backgrounds)), range(len(problem.slabs))):
        length, mean = by_hand(*small, subset, problem.backgrounds[b], problem.slabs[s])
        lengths.append(length + problem.size_costs[len(subset)] + problem.background_costs[b] + problem.slab_costs[s])
        means.append(mean)
        members.append([v in subset for v in range(5)])
    weights = np.exp(-np.array(lengths) - logsumexp(-np.array(lengths)))
    sampled = sample(Walk(problem), np.zeros(0, np.int64), 0, 2_000, default_rng(0))
    assert sampled.estimate.coefficients == pytest.approx(weights @ means, abs=0.01)
    assert sampled.inclusion == pytest.approx(weights @ members, abs=0.05)


def test_the_chain_gives_the_gradient_that_quadrature_does():
    z, penalties = np.array([(1, 0), (0.6, 0.8), (-0.3, 1)]), np.array([1, 0.7, 0.8])
    shares = LangevinSampler(z, default_rng(0)).active_shares(penalties, 30_000)
    assert shares / penalties == pytest.approx([0.289, 0.712, 0.575], abs=0.04)


def test_laplaces_approximation_is_close_to_quadrature():
    rng = default_rng(0)
    x = rng.normal(size=(1, 60))
    y = (x[0] + rng.logistic(size=60) > 0).astype(float)
    a, b = np.meshgrid(*[np.linspace(-4, 5, 200)] * 2)
    log_joint = -np.logaddexp(0, (1 - 2 * y) * (a[..., None] + b[..., None] * x[0])).sum(axis=2)
    joint = np.exp(log_joint) * stats.norm.pdf(a, 0, 10) * stats.norm.pdf(b)
    exact = -math.log(integrate.trapezoid(integrate.trapezoid(joint, a[0]), a[0]))
    assert find_mode(x, y, 1.0).length == pytest.approx(exact, abs=0.05)


def test_a_penalty_for_each_coefficient_reaches_the_closed_form_for_orthogonal_columns():
    scores, grid = np.array([0.5, 1.0, 2.5, 4.0, -8.0]), np.geomspace(0.01, 10, 2000)[:, None]
    losses = np.where(np.abs(scores) > grid, grid * np.abs(scores) - grid**2 / 2, scores**2 / 2)
    best = grid[np.argmin(losses + np.log(2 * stats.norm.cdf(grid) - 1 + 2 * stats.norm.pdf(grid) / grid), axis=0), 0]
    penalties, coefficients = learn_penalties(LangevinSampler(np.eye(5), default_rng(0)), scores, np.eye(5), 1, True)
    assert (coefficients != 0).tolist() == [False, False, True, True, True]
    assert penalties[2:] == pytest.approx(best[2:], rel=0.2)
