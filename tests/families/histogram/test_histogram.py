import math
from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.integrate import quad
from support import answer, refusal, write_csv

import dnml
from dnml.binning.partition import partitions
from dnml.datasets import make_histogram
from dnml.numerics.sample import sample_of

RNG = np.random.default_rng


@pytest.mark.parametrize("seed", range(5))
def test_the_dynamic_programme_equals_exhaustive_search(seed):
    edges, below = np.sort(RNG(seed).uniform(size=9)), np.cumsum([0.0, *RNG(seed).poisson(2, 8)])

    def cost(cuts):
        held, widths = np.diff(below[[0, *cuts, 8]]), np.diff(edges[[0, *cuts, 8]])
        return sum(h * math.log(below[-1] * w / h) for h, w in zip(held, widths, strict=True) if h)

    assert partitions(edges, below, 8).fit == pytest.approx(
        [min(map(cost, combinations(range(1, 8), k))) for k in range(8)]
    )


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_the_code_on_one_grid_keeps_to_kraft(k):
    total = 0
    for x in product(range(4), repeat=4):
        found = partitions(np.arange(5.0), np.cumsum([0.0, *np.bincount(x, minlength=4)]), k)
        total += math.exp(-found.fit[-1] - found.cuts[-1] - dnml.codes.log_multinomial_complexity(4, k))
    assert total <= 1 + 1e-12


def test_the_planted_edges_are_found():
    assert dnml.Histogram().fit(make_histogram(2000)).bin_edges_ == pytest.approx([0, 4, 5, 12], abs=0.05)


@pytest.mark.parametrize("equal_width", [False, True])
@pytest.mark.parametrize("digits", [0, 1, 3, 17])
def test_edges_suit_numpy_in_any_units(equal_width, digits):
    x = RNG(0).gamma(2, 3, 800).round(digits)
    fitted, scaled = (dnml.Histogram(equal_width=equal_width).fit(v) for v in (x, 2.54e-5 * x + 1e-3))
    assert np.histogram(x, fitted.bin_edges_)[0].tolist() == fitted.counts_.tolist() == scaled.counts_.tolist()
    assert np.bincount(fitted.labels_).tolist() == fitted.counts_.tolist()
    assert 3 <= fitted.n_components_ <= 30
    if equal_width:
        assert np.ptp(np.diff(fitted.bin_edges_)) < 1e-9


@pytest.mark.parametrize("step", [1, 0.01, 0.25, 2.54, 1e-9, 0])
@pytest.mark.parametrize("n", [12, 3000])
def test_the_precision_comes_from_the_data(step, n):
    x = RNG(1).normal(50, 100, n)
    assert sample_of(x.round() * step if step else x).step == pytest.approx(step)


def test_float_noise_changes_nothing():
    x = RNG(0).normal(size=2000).round(1)
    clean = dnml.Histogram().fit(x)
    for noisy in (x + (shift := RNG(1).uniform(0, 1e5, 2000)) - shift, x.astype(np.float32)):
        assert dnml.Histogram().fit(noisy).counts_.tolist() == clean.counts_.tolist()
    assert dnml.Histogram().fit([0.3, 0.1 + 0.2] * 50).n_components_ == 1


@pytest.mark.parametrize("far", [1e3, 1e12, -1e30])
@pytest.mark.parametrize("digits", [1, 17])
def test_one_far_value_leaves_the_rest_in_view(far, digits):
    fitted = dnml.Histogram().fit(np.append(RNG(0).normal(size=1000).round(digits), far))
    assert 5 <= fitted.n_components_ <= 14
    assert fitted.counts_[fitted.labels_[-1]] <= 3
    assert np.abs(fitted.selection_.plot(figure="histogram").get_xlim()).max() < 6


def test_nine_zeros_in_ten_get_a_bin_of_their_own():
    fitted = dnml.Histogram().fit(np.append(np.zeros(1800), RNG(0).exponential(size=200)))
    assert 1800 <= fitted.counts_[0] <= 1802
    assert 3 <= fitted.n_components_ <= 7
    assert 1e-4 < np.diff(fitted.bin_edges_)[0] < 0.1


@pytest.mark.parametrize("equal_width", [False, True])
def test_rounding_makes_no_comb(equal_width):
    assert dnml.Histogram(equal_width=equal_width).fit(RNG(0).integers(37, size=20_000) / 10).n_components_ == 1


def test_the_smoothed_density_integrates_to_one():
    fitted = dnml.Histogram().fit(make_histogram(200))
    ends = [-np.inf, *fitted.bin_edges_, np.inf]
    parts = [quad(lambda v: math.exp(fitted.score([v])), a, b)[0] for a, b in pairwise(ends)]
    assert sum(parts) == pytest.approx(1)


def test_any_container_gives_the_same_answer():
    x = make_histogram(200)
    edges = dnml.Histogram().fit(x).bin_edges_
    frame = pd.DataFrame({"site": ["a", "b"] * 100, "x": x})
    for given in (list(x), x[:, None], pd.Series(x), pl.Series("x", x), frame, pd.Series([*x, None], dtype="Float64")):
        fitted = dnml.Histogram().fit(given)
        assert fitted.bin_edges_.tolist() == edges.tolist()
        assert fitted.predict(given).tolist() == fitted.labels_.tolist()
        assert fitted.predict([-5, 4.5]).tolist() == [-1, 1]


def test_blanks_keep_their_rows_and_ids(tmp_path):
    rows = [[f"s{i}", "" if i == 2 else v] for i, v in enumerate(make_histogram(50))]
    result = answer("histogram", write_csv(tmp_path / "a.csv", ["id", "x"], rows))
    assert (result["ids"][2], result["labels"][2], sum(result["counts"])) == ("s2", -1, 49)


@pytest.mark.parametrize("x", [[7.0], [0.0] * 9, [1e20] * 3])
def test_a_constant_gets_one_bin(x, tmp_path):
    fitted = dnml.Histogram().fit(x)
    assert fitted.bin_edges_[0] < x[0] < fitted.bin_edges_[1]
    fitted.write_report(tmp_path)


@pytest.mark.parametrize("command", ["histogram", "order", "distribution"])
def test_unusable_columns_are_named(command, tmp_path):
    rows = [[v, v * v, "", "ab"[i % 2], "oops" if i == 4 else v] for i, v in enumerate(make_histogram(30))]
    file = write_csv(tmp_path / "a.csv", ["a", "b", "none", "word", "typo"], rows)
    assert "--column" in refusal(command, file)
    for column, words in {"none": "empty", "word": "holds text", "typo": "row 5", "absent": "no column"}.items():
        assert words in refusal(command, file, "--column", column)
    with pytest.raises(dnml.InputError, match="empty"):
        getattr(dnml, dnml.registry.FAMILIES[command].estimators[0])().fit([])


def test_impossible_sizes_are_refused():
    for k in (0, 50):
        with pytest.raises(dnml.InputError, match="allow K from 1 to 3"):
            dnml.Histogram(k).fit([1, 2, 2, 3])


def test_the_note_on_impossible_sizes_gives_the_true_limit():
    notes = dnml.Histogram([2, 500]).fit(np.arange(100) % 10).selection_.notes
    assert any("from 1 to 10" in note for note in notes)
