"""Lanes against NumPy."""

import numpy as np

from dnml.numerics.kernel import kernel
from dnml.numerics.simd import (
    BLOCK,
    add_products,
    exp_of_gap,
    largest,
    load,
    load_block,
    log,
    spread,
    store_block,
    total,
)


@kernel
def exp_and_log(gaps, values):
    for block in range(len(gaps) // BLOCK):
        store_block(gaps, block, exp_of_gap(load_block(gaps, block)))
        store_block(values, block, log(load_block(values, block)))


@kernel
def reductions(rows):
    sums = add_products(spread(rows, 1), load_block(rows, 0), 2 / load_block(rows, 1) - 1)
    return total(sums), largest(load(rows, 1, 8))


def test_exp_and_log_hold_over_their_whole_range():
    gaps = np.r_[np.linspace(-35.9, 0, 3196), -36, -1e300, -np.inf, np.nan]
    values = np.r_[np.geomspace(1e-300, 1e300, 3100), np.linspace(0.5, 1.5, 99), 1]
    powers, logs = gaps.copy(), values.copy()
    exp_and_log(powers, logs)
    np.testing.assert_allclose(powers[:-4], np.exp(gaps[:-4]), rtol=0, atol=1e-13)
    np.testing.assert_allclose(powers[:-4], np.exp(gaps[:-4]), rtol=1e-4)
    np.testing.assert_allclose(logs, np.log(values), rtol=1e-14)
    assert not powers[-4:].any()


def test_sums_and_peaks():
    rows = np.random.default_rng(0).normal(size=(2, BLOCK))
    np.testing.assert_allclose(reductions(rows), [8 + rows[0] @ (2 / rows[1] - 1), rows[1, 8:16].max()])
