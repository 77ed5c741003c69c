"""The chain and the codes of hidden states, against enumeration."""

import math
from itertools import product

import numpy as np
import pytest
from numpy.random import default_rng
from scipy.special import logsumexp

from dnml.families.states.model import em
from dnml.families.states.model.chain import count_moves, moves_length
from dnml.families.states.model.data import Roles, Sequences
from dnml.families.states.model.emissions import CountRows
from dnml.families.states.model.model import StateModel
from dnml.mixture.model.gaussian.data import Scaling
from dnml.mixture.model.gaussian.model import GaussianModel
from dnml.numerics.stop import never_stop
from dnml.search.contract import Size

NONE = np.zeros(0, np.int64)


def openings(*lengths):
    return np.concatenate([np.arange(length) == 0 for length in lengths])


def paths(k, n):
    return np.array(list(product(range(k), repeat=n)))


def answered(answers, is_first, levels):
    answers = np.array([answers], np.int32)
    roles = {"": Roles(NONE, "", np.array([0]), NONE)}
    return Sequences(
        np.full(answers.shape, np.nan), answers, is_first, np.array([levels]), Scaling(*np.ones((3, 1))), roles
    )


def hard_length(data, path, k, components=None, mixing=None):
    emissions, shares = data.emissions[""], np.eye(k)[path] if components is None else np.eye(2)[components]
    gathered = emissions.gather(np.tile(emissions.neutral, (shares.shape[1], 1)), shares)
    return sum(em.terms_of(data, Size(k), gathered, count_moves(path, data.is_first, k), mixing).values())


@pytest.mark.parametrize(("k", "has_mixtures"), [(1, False), (3, False), (3, True), (9, False)])
def test_smoothing_equals_the_sum_over_all_paths(k, has_mixtures):
    rng, is_first = default_rng(k), openings(3, 1) if k > 3 else openings(3, 1, 2)
    n, chances = len(is_first), rng.dirichlet(np.ones(k), k + 1)
    weights = rng.dirichlet(np.ones(4), k) if has_mixtures else None
    logs = rng.normal(-700, 3, (n, 4 if has_mixtures else k))
    emitted, every = logsumexp(logs[:, None], axis=2, b=weights) if has_mixtures else logs, paths(k, n)
    moves = np.array([count_moves(path, is_first, k) for path in every])
    joint = (moves * np.log(chances)).sum(axis=(1, 2)) + emitted[np.arange(n), every].sum(axis=1)
    posterior, found = np.exp(joint - logsumexp(joint)), em.posterior_of(logs, is_first, chances, weights)
    assert found.log_likelihood == pytest.approx(logsumexp(joint), abs=1e-7)
    assert found.moves == pytest.approx(np.tensordot(posterior, moves, 1), abs=1e-7)
    assert found.states == pytest.approx(np.tensordot(posterior, np.eye(k)[every], 1), abs=1e-7)


@pytest.mark.parametrize(("k", "lengths"), [(2, [10]), (3, [7]), (3, [2, 3, 2]), (2, [3, 3, 3, 3]), (3, [3, 3])])
def test_the_code_of_the_moves_obeys_kraft(k, lengths):
    is_first = openings(*lengths)
    total = sum(math.exp(-moves_length(count_moves(path, is_first, k))) for path in paths(k, len(is_first)))
    assert 0.95 < total <= 1 + 1e-9


@pytest.mark.parametrize(("k", "levels", "lengths"), [(2, 2, [5]), (2, 3, [2, 2]), (3, 2, [4])])
def test_the_code_of_rows_and_states_obeys_kraft(k, levels, lengths):
    is_first = openings(*lengths)
    tables = [answered(answers, is_first, levels) for answers in paths(levels, len(is_first))]
    total = sum(math.exp(-hard_length(data, path, k)) for data in tables for path in paths(k, len(is_first)))
    assert 0.5 < total <= 1 + 1e-9


def test_the_code_of_counts_obeys_kraft():
    total, shares = 0.0, np.eye(2)[[0, 0, 1]]
    for counts in product(range(16), repeat=3):
        rows = CountRows.of(np.array([counts], float), np.array([1.0]))
        total += math.exp(-rows.length(rows.gather(rows.neutral, shares)))
    # The mean is given here, and so its price of ln(3) / 2 is all that is wasted.
    assert total == pytest.approx(3**-0.5, abs=1e-3)


def test_the_soft_length_is_at_least_its_mean_over_the_paths():
    data, k = answered([0, 0, 0, 1, 1, 1, 0, 1], openings(8), 2), 2
    shares = np.array([[0.8, 0.2]] * 4 + [[0.3, 0.7]] * 4)
    start = em.StateFit(Size(k), np.array([[3, 1], [1, 3], [1, 1]]) / 8, data.emissions[""].from_shares(shares))
    fit = em.improve(data, start, 1, 0.0, never_stop())
    logs, every = em.expect(data, fit)[1], paths(k, 8)
    steps = np.log(fit.moves / fit.moves.sum(axis=1, keepdims=True))
    joint = np.array([(count_moves(p, data.is_first, k) * steps).sum() + logs[np.arange(8), p].sum() for p in every])
    joint -= logsumexp(joint)
    bits_back = np.exp(joint) @ ([hard_length(data, path, k) for path in every] + joint)
    assert bits_back <= fit.length < bits_back + 4


@pytest.mark.parametrize("is_sudden", [False, True])
def test_the_density_of_an_autoregression_integrates_to_one(is_sudden):
    gaussian = GaussianModel(np.ones(2), np.array([[-0.5], [0.5]]), np.full((2, 1, 1), 2.0), np.ones(1), np.ones(1))
    chances, roles = np.array([[0.9, 0.1], [0.3, 0.7], [0.5, 0.5]]), Roles(np.array([0]), "full", NONE, NONE)
    model = StateModel(roles, chances, np.eye(2), gaussian, slopes=np.array([0.5]), is_sudden=is_sudden)
    grid, answers = np.arange(-5, 7.1, 0.4), np.zeros((1, 2), np.int32)
    logs = [model.smoothed(np.array([pair]), answers, openings(2)).log_likelihood for pair in product(grid, grid)]
    assert np.exp(logs).sum() * 0.4**2 == pytest.approx(1, abs=1e-3)
