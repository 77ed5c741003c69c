import numpy as np
import pytest
from numpy.random import default_rng
from sklearn.datasets import load_wine, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from support import answer, write_csv

import dnml
from dnml.datasets import make_clusters
from dnml.families.clusters.model.valleys import crossing

MOONS, SIDES = make_moons(600, noise=0.05, random_state=1)
CLOUDS = {
    "gamma": lambda rng, n: rng.gamma(2, size=(n, 3)) - 1,
    "log-normal": lambda rng, n: rng.lognormal(0, 0.6, (n, 3)),
    "heavy": lambda rng, n: rng.standard_t(4, (n, 3)),
    "uniform": lambda rng, n: rng.uniform(-1, 1, (n, 2)),
}


def fit(X, k=None, **parameters):
    return dnml.GaussianMixture(k, **parameters).fit(X)


@pytest.fixture(scope="module")
def moons():
    return fit(MOONS)


@pytest.mark.parametrize("n", [300, 1500])
@pytest.mark.parametrize("shape", CLOUDS)
def test_one_cloud_of_any_shape_is_one_group(shape, n):
    assert fit(CLOUDS[shape](default_rng(n), n)).n_components_ == 1


@pytest.mark.parametrize("shape", CLOUDS)
def test_two_such_clouds_are_two_groups(shape):
    rows, sides = CLOUDS[shape](default_rng(1), 800), np.arange(800) % 2
    model = fit(rows + 6 * rows.std() * sides[:, None])
    assert model.n_components_ == 2
    assert adjusted_rand_score(sides, model.labels_) > 0.95


def test_the_tiles_of_a_ring_are_not_gaussian_groups():
    rows, rings = make_circles(400, noise=0.04, factor=0.5, random_state=0)
    assert adjusted_rand_score(rings, fit(rows).labels_) == 1


def test_a_core_and_its_tails_are_one_group():
    rng = default_rng(0)
    model = fit(rng.normal(size=(1000, 3)) * np.where(rng.random((1000, 1)) < 0.15, 3, 1))
    assert (model.n_components_, model.components_) == (1, 2)


@pytest.mark.parametrize(("n", "digits"), [(2000, 6), (30_000, 6), (3000, 0)])
def test_gaussian_groups_that_overlap_stay_apart(n, digits):
    model = fit((default_rng(0).normal(0, 2, (n, 2)) + np.outer(np.arange(n) % 2, [6, 0])).round(digits))
    assert (model.n_components_, model.components_) == (2, 2)


@pytest.mark.parametrize(("gap", "is_valley"), [(0.0, False), (6.0, True)])
def test_a_cut_through_one_cloud_is_no_valley(gap, is_valley):
    rows = default_rng(0).normal(size=(400, 5))
    sides = rows[:, 0] > 0
    rows[:, 0] += gap * sides
    assert (crossing(rows, np.ones(400), sides).nats() > 0) == is_valley


def test_every_attribute_describes_the_groups(moons):
    assert moons.n_components_ == 2 < moons.components_
    assert adjusted_rand_score(SIDES, moons.labels_) == 1
    assert f"2 groups, described by {moons.components_} components" in moons.selection_.verdict
    assert moons.predict_proba(MOONS).argmax(axis=1).tolist() == moons.labels_.tolist()
    assert moons.weights_ == pytest.approx([0.5, 0.5], abs=0.01)
    assert moons.means_[1] == pytest.approx(MOONS[moons.labels_ == 1].mean(axis=0), abs=0.01)
    assert moons.covariances_[1] == pytest.approx(np.cov(MOONS[moons.labels_ == 1].T), abs=0.01)
    rows, groups = moons.sample(500)
    assert np.mean(moons.predict(rows) == groups) > 0.98


def test_levels_nest_and_run_to_the_components(moons):
    sizes = [level["k"] for level in moons.levels_]
    assert sizes == sorted(set(sizes))
    assert (sizes[0], sizes[-1]) == (2, moons.components_)
    assert list(moons.levels_[0]["labels"]) == moons.labels_.tolist()
    for coarse, fine in zip(moons.levels_, moons.levels_[1:], strict=False):
        assert len(set(zip(coarse["labels"], fine["labels"], strict=True))) == fine["k"]


def test_a_saved_model_assigns_groups(moons, tmp_path):
    moons.save(tmp_path / "m.dnml")
    new, sides = make_moons(200, noise=0.05, random_state=2)
    assert adjusted_rand_score(sides, dnml.load(tmp_path / "m.dnml").predict(new)) == 1


def test_resamples_weights_and_covariates_work_on_groups(tmp_path):
    rows, sides = make_moons(400, noise=0.05, random_state=0)
    dose = default_rng(0).normal(size=400) + sides
    file = write_csv(tmp_path / "x.csv", ["a", "b", "count", "dose"], np.c_[rows, 1 + sides, dose])
    result = answer("clusters", file, "--weights", "count", "--covariates", "dose", "--resamples", 2)
    assert result["shares"] == pytest.approx([2 / 3, 1 / 3], abs=0.01)
    assert min(result["resampling"]["stability"]) > 0.9
    assert abs(next(row for row in result["covariates"] if "dose" in row.values())["coefficient"]) == pytest.approx(
        1, abs=0.3
    )


def test_a_named_criterion_counts_components_as_the_choices_say(moons):
    for name in ("bic", "dnml-soft"):
        assert fit(MOONS, criterion=name).n_components_ == moons.selection_.choices[name] > 2


def test_a_range_bounds_the_groups_and_a_single_size_means_components():
    assert 3 <= fit(MOONS, range(3, 6)).n_components_ <= 5
    assert fit(MOONS, range(1, 4)).n_components_ == 2
    assert fit(MOONS, 4).components_ == 4


def test_a_few_far_rows_are_outliers_and_not_a_group():
    rows, labels = make_clusters(600, 3, 3)
    model = fit(np.vstack([rows, default_rng(0).normal(40, 1, (3, 3))]))
    assert model.n_components_ == 3
    assert adjusted_rand_score(labels, model.labels_[:600]) > 0.95
    assert any("outliers" in note and "601" in note for note in model.selection_.notes)


def test_the_wines_do_not_depend_on_seed_or_column_order():
    wines = load_wine().data
    assert {fit(wines[:, ::step], random_state=seed).n_components_ for seed, step in enumerate((1, -1, -1))} == {3}


def test_skewed_columns_give_the_answer_of_their_logarithms():
    logs, labels = make_clusters(500, 3, 3)
    model = fit(np.exp(logs))
    assert (model.n_components_, set(model.selection_.keys["powers"].values())) == (3, {0})
    assert adjusted_rand_score(labels, model.labels_) > 0.95
    assert "powers" not in fit(np.exp(logs), transforms=False).selection_.keys


@pytest.mark.parametrize(("rows", "columns"), [(400, 60), (90, 3000)])
def test_correlated_columns_are_factors_and_not_groups(rows, columns):
    rng, labels = default_rng(0), np.arange(rows) % 3
    cloud = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns)) + rng.normal(size=(rows, columns))
    assert fit(cloud).n_components_ == 1
    model = fit(cloud + rng.normal(size=(3, columns))[labels])
    assert (model.n_components_, model.covariance_) == (3, "factors")
    assert adjusted_rand_score(labels, model.labels_) == 1


def test_the_range_stays_narrow_on_clean_data():
    assert tuple(fit(make_clusters(1500, 4, 4, separation=8)[0]).selection_.certainty.plausible) == (4, 4)


def test_forms_that_trail_are_still_fitted_and_a_named_criterion_gives_them_starts():
    rows = make_clusters(1500, 8, 3)[0]
    sparing, named = (fit(rows, range(1, 6), criterion=name).selection_ for name in ("auto", "dnml-soft"))
    starts = [{row.variant: row.starts for row in own.variants if row.k == 5} for own in (sparing, named)]
    assert starts[0].keys() == starts[1].keys()
    assert starts[0]["spherical"] == 1 < starts[1]["spherical"]
    assert starts[0]["full"] == starts[1]["full"] > 1
    assert sparing.choices["bic"] == named.choices["bic"] == 3
