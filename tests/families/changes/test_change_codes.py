"""The code and the search, against enumeration and published densities."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy import integrate, stats

from dnml.datasets import make_changes
from dnml.families.changes.model import segments as seg
from dnml.families.changes.model.fitting import fit_changes
from dnml.families.changes.model.noise import Noise, Signal, Signals
from dnml.families.changes.model.pruning import LEAST_ROWS, shortest_bounds, shortest_with

GO_ON = np.zeros(1, np.bool_)


def segmentations(n, least=1):
    for k in range(n):
        for places in combinations(range(1, n), k):
            if np.diff(bounds := np.array([0, *places, n])).min() >= least:
                yield bounds


def sums_under(model, noise, values):
    """The sums of `values` under the law of `model`, whose scale and range are side information."""
    running, laws, log_gammas = model.sums([noise])
    column, running = Signal(np.array(values, float), model.columns[0].levels), np.zeros_like(running)
    column.__dict__.update(centre=model.columns[0].centre, unit=model.columns[0].unit)
    column.fill(noise, running, 0)
    return seg.Sums(running, laws, log_gammas)


def kraft_sum(example, noise, alphabet, levels=0):
    """Over every series and every segmentation."""
    model, n = Signals([Signal(np.array(example, float), levels)]), len(example)
    places = [(bounds, seg.places_length(n, len(bounds) - 2)) for bounds in segmentations(n)]
    every = (sums_under(model, noise, values) for values in product(alphabet, repeat=n))
    total = sum(np.exp(-seg.segments_length(sums, bounds) - cost) for sums in every for bounds, cost in places)
    return total / model.columns[0].unit ** (n * (noise.kind == seg.GAUSSIAN))


def test_the_places_have_a_complete_code():
    assert sum(np.exp(-seg.places_length(9, len(bounds) - 2)) for bounds in segmentations(9)) == pytest.approx(1)


@pytest.mark.parametrize("chained", [0.0, 1.0])
def test_categories_have_a_complete_code(chained):
    assert kraft_sum([0, 1, 2, 0], Noise(seg.CATEGORICAL, chained), range(3), levels=3) == pytest.approx(1)


@pytest.mark.parametrize(
    ("noise", "least"), [(Noise(seg.POISSON), 0.9999), (Noise(seg.OVERDISPERSED, shape=3.0), 0.999)]
)
def test_counts_have_a_complete_code(noise, least):
    assert least < kraft_sum([0, 1], noise, range(40)) <= 1 + 1e-12


@pytest.mark.parametrize(
    "noise",
    [
        Noise(variance=0.3),
        Noise(rho=0.6, variance=0.1),
        Noise(nu=seg.SHARED, variance=0.2),
        Noise(rho=0.99, variance=0.5),
    ],
)
def test_rounded_measurements_obey_krafts_inequality(noise):
    assert 0.01 < kraft_sum([0, 1, 3, 4], noise, range(5)) <= 1


def test_the_length_that_is_reported_obeys_krafts_inequality():
    lengths = [fit_changes(Signals([Signal(np.array(x), 2)]), GO_ON).length for x in product([0.0, 1.0], repeat=8)]
    assert 0.4 < np.exp(-np.array(lengths)).sum() <= 1


def test_a_level_is_a_student_density_integrated_over_its_height():
    x, noise = make_changes(7, [], autocorrelation=0.6), Noise(rho=0.6, variance=0.7)
    column = Signal(x)
    sums = Signals([column]).sums([noise])
    sums.laws[0, seg.FLOOR] = 0
    shape = 0.7 * 0.6 ** np.abs(np.subtract.outer(range(7), range(7))) / (1 - 0.6**2)
    law = stats.multivariate_t(shape=shape, df=noise.nu)
    mass = integrate.quad(lambda level: law.pdf(column.standard - level), -np.inf, np.inf)[0]
    assert seg.gaussian_lengths(*sums, 0, 0, 7, 7.0)[0] == pytest.approx(-np.log(mass / (2 * column.span)))


def unpruned_length(sums, n):
    least = np.append(0.0, np.full(n, np.inf))
    for t in range(LEAST_ROWS, n + 1):
        starts = np.arange(t - LEAST_ROWS + 1)
        least[t] = (least[starts] + seg.lengths_of(sums, starts, t)).min() + seg.change_cost(n)
    return least[n]


@pytest.mark.parametrize("seed", range(24))
def test_pruning_never_loses_the_shortest_segmentation(seed):
    rng, n = np.random.default_rng(seed), 200
    places = np.sort(rng.choice(np.arange(1, n), seed % 7, replace=False))
    x = make_changes(n, places, ("level", "trend", "spread")[seed % 3], 1.5, 0.3, random_state=seed)
    counts = make_changes(n, places, "rate", 1.0, random_state=seed)
    pairs = [
        (x, 0, Noise(rho=rng.choice([0, 0.4, 0.99]), nu=rng.choice([seg.OWN, seg.SHARED]), variance=0.2)),
        (counts, 0, Noise(seg.POISSON) if seed % 8 < 4 else Noise(seg.OVERDISPERSED, shape=3.0)),
        (np.minimum(counts, 2), 3, Noise(seg.CATEGORICAL, float(seed % 8 < 4))),
    ]
    pairs = pairs if seed % 4 == 3 else [pairs[seed % 4]]
    blanks = np.where(rng.random((3, n)) < 0.3 * (seed >= 12), np.nan, 0)
    signals = Signals([Signal(values + own, levels) for (values, levels, _), own in zip(pairs, blanks, strict=False)])
    sums = signals.sums([noise for *_, noise in pairs])
    bounds = shortest_bounds(sums, GO_ON)
    found = seg.segments_length(sums, bounds) + (len(bounds) - 1) * seg.change_cost(n)
    assert found == pytest.approx(unpruned_length(sums, n), abs=1e-7)


def test_each_number_of_changes_gets_its_best_places():
    sums = Signals([Signal(make_changes(13, [4, 9]))]).sums([Noise(rho=0.2, variance=0.3)])
    for k, bounds in enumerate(shortest_with(sums, range(5), GO_ON)):
        every = [seg.segments_length(sums, own) for own in segmentations(13, LEAST_ROWS) if len(own) == k + 2]
        assert len(list(pairwise(bounds))) == k + 1
        assert seg.segments_length(sums, bounds) == pytest.approx(min(every))
