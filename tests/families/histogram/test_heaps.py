import numpy as np
import pytest
from numpy.random import default_rng
from support import answer, refusal, write_csv

import dnml
from dnml.binning.heaps import heaps_at
from dnml.numerics.sample import sample_of


def heights(n=1000, seed=0):
    """In inches: most to the whole, some to the half, a few to the tenth."""
    rng = default_rng(seed)
    steps = rng.choice([1, 0.5, 0.1], n, p=[0.6, 0.3, 0.1])
    return (np.rint(rng.normal(67, 3.5, n) / steps) * steps).round(1)


def peaks(fitted):
    density = np.pad(fitted.density_, 1)
    return np.count_nonzero((density[1:-1] > density[:-2]) & (density[1:-1] > density[2:]))


@pytest.mark.parametrize("n", [500, 5000])
def test_mixed_precision_gives_a_bell(n):
    fitted = dnml.Histogram().fit(x := heights(n))
    assert (fitted.precision_, peaks(fitted)) == (pytest.approx(1), 1)
    assert np.histogram(x, fitted.bin_edges_)[0].tolist() == fitted.counts_.tolist()
    assert "heaping" in fitted.selection_.methods_paragraph
    assert dnml.Histogram().fit(2.54 * x + 7).counts_.tolist() == fitted.counts_.tolist()


def test_heaps_survive_conversion_and_a_second_rounding():
    fitted = dnml.Histogram().fit((2.54 * heights(3000).round()).round(1))
    assert (fitted.precision_, peaks(fitted)) == (pytest.approx(2.54, abs=0.01), 1)


def test_equal_bins_hold_whole_heaps():
    widths = np.diff(dnml.Histogram(equal_width=True).fit(heights()).bin_edges_)
    assert widths == pytest.approx(np.full(len(widths), round(widths[0])))


def test_a_true_spike_stays_among_heaps():
    rain = np.append(np.zeros(1500), 0.1 + np.abs(heights() - 67).round(1))
    fitted = dnml.Histogram().fit(rain)
    assert (fitted.counts_[0], fitted.bin_edges_[1]) == (1500, pytest.approx(0.05))
    assert fitted.n_components_ < 12


def test_evenly_spaced_modes_are_no_heaps():
    rng = default_rng(0)
    fitted = dnml.Histogram().fit(rng.normal(10 * rng.integers(6, size=3000), 1.5).round())
    assert (fitted.precision_, peaks(fitted)) == (1, 6)


def test_the_precision_can_be_set(tmp_path):
    file = write_csv(tmp_path / "a.csv", ["height"], zip(heights()))
    comb, coarse = (answer("histogram", file, "--precision", precision) for precision in (0, 2))
    assert comb["k"] > 30
    assert comb["bin_edges"] == answer("histogram", file, "--criterion", "nml")["bin_edges"]
    assert (coarse["precision"], coarse["step"]) == pytest.approx((2, 0.1))
    assert np.diff(coarse["bin_edges"])[1:-1].min() > 2 - 1e-9
    assert "0 or more" in refusal("histogram", file, "--precision=-1")


def test_a_site_gets_the_share_of_its_cell_that_its_place_has_in_the_data():
    heaps = heaps_at(sample_of(x := heights(5000)), 0.1, 1)
    observed = np.bincount(np.rint(10 * x + 5).astype(int) % 10) / 5000
    assert np.diff(heaps.stretched(66.45 + np.arange(11) / 10)) == pytest.approx(observed, abs=0.002)
