"""Lanes against NumPy."""

import numpy as np
import pytest

from dnml.numerics.kernel import kernel
from dnml.numerics.simd import (
    BLOCK,
    NEGLIGIBLE,
    WIDTH,
    add_products,
    exp_of_gap,
    is_positive,
    larger,
    largest,
    load,
    load_block,
    log,
    padded,
    scratch,
    spread,
    spread_block,
    store,
    store_block,
    total,
    zeros,
)

both_precisions = pytest.mark.parametrize("dtype", [np.float32, np.float64])


@kernel
def exp_and_log(gaps, values):
    for block in range(len(gaps) // BLOCK):
        store_block(gaps, block, exp_of_gap(load_block(gaps, block)))
        store_block(values, block, log(load_block(values, block)))


@kernel
def reductions(rows):
    sums = add_products(spread(rows, 1), load_block(rows, 0), 2 / load_block(rows, 1) - 1)
    return total(sums), largest(load(rows, 1, 8))


@kernel
def elementwise(a, b, number):
    """In the order of `elementwise_by_numpy`."""
    c = a
    c += b
    c *= number
    c -= 1
    c /= b
    return (
        a + b, a - b, a * b, a / b, larger(a, b),
        a + number, a - number, a * number, a / number, larger(a, number),
        number + b, number - b, number * b, number / b, larger(number, b),
        c, is_positive(a),
    )  # fmt: skip


def elementwise_by_numpy(a, b, number):
    def larger_or_second(x, y):
        return np.where(x > y, x, y)

    operations = (np.add, np.subtract, np.multiply, np.divide, larger_or_second)
    results = [operation(*pair) for pair in ((a, b), (a, number), (number, b)) for operation in operations]
    return [*results, ((a + b) * number - 1) / b, a > 0]


@kernel
def across_a_row(rows, column, number, out):
    store(out, 0, column, spread(rows, number))
    for row, result in enumerate(elementwise(load(rows, 0, column), load(rows, 1, column), number)):
        store(out, row + 1, column, result)


@kernel
def down_a_column(rows, number, out):
    store_block(out, 0, spread_block(number))
    for block, result in enumerate(elementwise(load_block(rows, 0), load_block(rows, 1), number)):
        store_block(out, block + 1, result)


@kernel
def summarise_rows(rows, powers, sums, peaks):
    for row in range(len(rows)):
        values = load(rows, row, 0)
        sums[row], peaks[row] = total(values), largest(values)
        store(powers, row, 0, exp_of_gap(values - peaks[row]))


@kernel
def summarise_blocks(rows, sums, peaks):
    for block in range(len(rows)):
        sums[block], peaks[block] = total(load_block(rows, block)), largest(load_block(rows, block))


@kernel
def logs_and_products(rows, out):
    store(out, 0, 0, log(load(rows, 1, 0)))
    store(out, 1, 0, add_products(load(rows, 2, 0), load_block(rows, 0), load_block(rows, 1)))


def operands(width, dtype):
    """Two rows, with both zeros and a NaN on either side among lanes 3 to 6."""
    rows = np.random.default_rng(0).normal(size=(2, width)).astype(dtype)
    rows[0, 3:6], rows[1, 6] = (0.0, -0.0, np.nan), np.nan
    return rows


def peak_in_each_lane(width, dtype):
    return (np.random.default_rng(0).uniform(-9, -2, (width, width)) * (1 - np.eye(width)) - 1).astype(dtype)


def assert_close(actual, expected):
    tolerance = 20 * np.finfo(actual.dtype).eps
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


@both_precisions
@pytest.mark.parametrize(("k", "width"), [(1, WIDTH), (WIDTH, WIDTH), (WIDTH + 1, 2 * WIDTH)])
def test_padding_is_zero_and_aligned(dtype, k, width):
    values = np.random.default_rng(0).normal(size=(3, k))
    wide = np.pad(values, ((0, 0), (0, width - k))).astype(dtype)
    for made, expected in ((padded(values, dtype), wide), (zeros(3, k, dtype), np.zeros_like(wide))):
        np.testing.assert_array_equal(made, expected, strict=True)
        assert made.flags.c_contiguous
        assert made.ctypes.data % 64 == 0
    assert padded(values).dtype == zeros(3, k).dtype == np.float32


def test_scratch_is_flat_and_aligned():
    for cells, room in [(cells, scratch(cells)) for cells in range(1, 20)]:
        room[:] = np.arange(cells)
        np.testing.assert_array_equal(room, np.arange(cells, dtype=np.float64), strict=True)
        assert room.ctypes.data % 64 == 0


@both_precisions
@pytest.mark.parametrize("number", [0.3, -2])
def test_arithmetic_across_a_row_touches_only_its_lanes(dtype, number):
    rows, own = operands(2 * WIDTH, dtype), slice(3, 3 + WIDTH)
    results = [np.full(WIDTH, number), *elementwise_by_numpy(*rows[:, own], number)]
    out = np.full((len(results), 3 * WIDTH), 7, dtype)
    expected = out.copy()
    expected[:, own] = results
    across_a_row(rows, own.start, number, out)
    assert_close(out, expected)


@pytest.mark.parametrize("number", [0.3, -2])
def test_arithmetic_on_blocks(number):
    rows = operands(BLOCK, np.float64)
    expected = np.array([np.full(BLOCK, number), *elementwise_by_numpy(*rows, number)])
    out = np.zeros(expected.size)
    down_a_column(rows, number, out)
    assert_close(out, expected.ravel())


@both_precisions
def test_sums_peaks_and_powers_of_rows(dtype):
    rows = peak_in_each_lane(WIDTH, dtype)
    rows[0, 1:3] = NEGLIGIBLE - 1, -1000
    powers, (sums, peaks) = np.zeros_like(rows), np.zeros((2, WIDTH), dtype)
    summarise_rows(rows, powers, sums, peaks)
    assert_close(sums, rows.sum(axis=1))
    np.testing.assert_array_equal(peaks, rows.max(axis=1))
    # Six squarings multiply the rounding error by 64.
    np.testing.assert_allclose(powers, np.exp(rows + 1), rtol=0, atol=max(1e-13, 64 * np.finfo(dtype).eps))
    assert not powers[0, 1:3].any()


def test_sums_and_peaks_of_blocks():
    rows, (sums, peaks) = peak_in_each_lane(BLOCK, np.float64), np.zeros((2, BLOCK))
    summarise_blocks(rows, sums, peaks)
    assert_close(sums, rows.sum(axis=1))
    np.testing.assert_array_equal(peaks, rows.max(axis=1))


def test_logs_and_partial_sums_lane_by_lane():
    rows, out = np.random.default_rng(0).uniform(0.1, 9, (3, BLOCK)), np.zeros((2, WIDTH))
    logs_and_products(rows, out)
    assert_close(out, [np.log(rows[1, :WIDTH]), rows[2, :WIDTH] + (rows[0] * rows[1]).reshape(-1, WIDTH).sum(axis=0)])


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
