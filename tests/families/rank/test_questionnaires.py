import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from scipy import optimize, stats
from support import answer, refusal

import dnml
from dnml.datasets import make_factors, make_questionnaire
from dnml.families.rank.model.correlations import polychoric
from dnml.families.rank.model.major import gap_savings
from dnml.families.rank.model.totals import rounded_totals

ITEMS = pd.DataFrame(make_questionnaire(600, 3, 4, correlation=0.5, minor_share=0)).add_prefix("q")


def test_more_rows_add_only_minor_factors():
    X = make_questionnaire(5000, 4, 5, minor_share=0.15)
    few, many = dnml.PCA().fit(X[:500]), dnml.PCA().fit(X)
    assert few.n_components_ == many.n_components_ == 4
    assert few.minor_ < many.minor_ == dnml.PCA(criterion="spectral").fit(X).n_components_ - 4


def test_a_unit_never_changes_the_answer():
    for seed in range(15):
        X = make_factors(40, 10, (6, 3, 2), random_state=seed)
        assert dnml.PCA().fit(X).n_components_ == dnml.PCA().fit(X * [1000, *[1] * 9]).n_components_


def test_a_faint_run_that_fades_into_the_noise_is_minor():
    run = 1e-4 * 0.7 ** np.arange(12)
    assert list(gap_savings(np.r_[0.5, 0.3, 0.2, run], 13)) == [3]
    assert not gap_savings(np.r_[0.5, 0.3, 0.2, run[:6], 1e-9], 9)
    assert not gap_savings(0.7 ** np.arange(12), 10)


def test_oblique_rotations():
    plain, oblimin, promax = (dnml.PCA(rotation=name).fit(ITEMS) for name in ("none", "oblimin", "promax"))
    for model in (oblimin, promax):
        common = model.loadings_.T @ model.factor_correlations_ @ model.loadings_
        assert common == pytest.approx(plain.loadings_.T @ plain.loadings_)
        assert model.factor_correlations_ == pytest.approx(0.5 + np.eye(3) / 2, abs=0.12)
    peer = pytest.importorskip("statsmodels.multivariate.factor_rotation")
    theirs = peer.rotate_factors(plain.loadings_.T, "quartimin")[0]
    assert np.sort(np.abs(oblimin.loadings_.T)) == pytest.approx(np.sort(np.abs(theirs)), abs=2e-3)


def test_a_polychoric_correlation_is_the_likeliest():
    latent = default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 2000)
    ratings = np.column_stack([np.digitize(latent[:, 0], [0.5, 1.5]), latent[:, 1] > -1]).astype(float)
    table = pd.crosstab(*ratings.T).to_numpy()
    cuts = [stats.norm.ppf(np.r_[0, table.sum(axis=axis).cumsum() / 2000]).clip(-8, 8) for axis in (1, 0)]

    def loss(r):
        below = stats.multivariate_normal([0, 0], [[1, r], [r, 1]]).cdf(np.dstack(np.meshgrid(*cuts, indexing="ij")))
        return -(table * np.log(np.diff(np.diff(below, axis=0), axis=1))).sum()

    found = polychoric(ratings, np.ones(2000))
    likeliest = optimize.minimize_scalar(loss, bounds=(0.2, 0.8)).x
    assert found.correlations[0, 1] / np.sqrt(found.fidelity.prod()) == pytest.approx(likeliest, abs=0.01)


def test_polychoric_loadings_are_those_of_the_measurements():
    latent = make_questionnaire(8000, 2, 5, minor_share=0, categories=None)
    model = dnml.PCA(correlations="polychoric").fit(latent > np.linspace(-1, 1, 10))
    assert model.n_components_ == 2
    assert model.loadings_.max(axis=0) == pytest.approx(dnml.PCA().fit(latent).loadings_.max(axis=0), abs=0.07)


def test_weights():
    counts = default_rng(0).integers(0, 4, 600)
    repeated = dnml.PCA(3, noise="unequal").fit(ITEMS.loc[ITEMS.index.repeat(counts)])
    counted = dnml.PCA(3, noise="unequal").fit(ITEMS, sample_weight=counts)
    assert counted.loadings_ == pytest.approx(repeated.loadings_)
    sampled = dnml.PCA(3, weights="w").fit(ITEMS.assign(w=counts / 7))
    assert sampled.loadings_ == pytest.approx(repeated.loadings_, abs=0.02)
    assert sampled.mean_ == pytest.approx(repeated.mean_)


@pytest.mark.parametrize("is_triangle", [False, True])
def test_a_correlation_matrix_gives_the_answer_of_its_rows(tmp_path, is_triangle):
    ITEMS.corr().where(np.tri(12, dtype=bool) | (not is_triangle)).to_csv(file := tmp_path / "r.csv")
    result = answer("rank", file, "--n", 600, "--out", tmp_path / "out")
    assert (
        pytest.approx(dnml.PCA(noise="unequal").fit(ITEMS).loadings_) == np.array(list(result["loadings"].values())).T
    )
    assert "--n" in refusal("rank", file)
    assert "above the number of variables" in refusal("rank", file, "--n", 5)


def test_rounded_totals_are_found_wherever_they_stand():
    items = ITEMS.to_numpy()
    means, reversed_key = items.reshape(600, 3, 4).mean(axis=2), items[:, 0] + items[:, 5] + 6 - items[:, 9]
    table = np.column_stack([items.mean(axis=1).round(2), means.round(1), items, (reversed_key / 3).round(2)])
    assert rounded_totals(table) == [0, 1, 2, 3, 16]
    assert rounded_totals(items) == rounded_totals(make_factors(100, 8).round(1)) == []


def test_worded_ratings_beside_other_columns(tmp_path):
    words = dict(enumerate(["Never", "Rarely", "Sometimes", "Often", "Always"], 1))
    frame = ITEMS.map(words.get).assign(gender=np.arange(600) % 2, wt=default_rng(0).random(600))
    model, plain = dnml.PCA().fit(frame), dnml.PCA().fit(ITEMS)
    assert model.columns_ == list(ITEMS)
    assert model.transform(frame[:3]) == pytest.approx(plain.transform(ITEMS[:3]))
    model.save(tmp_path / "model.dnml")
    frame[:3].to_csv(file := tmp_path / "new.csv", index=False)
    assert answer("assign", tmp_path, file)["values"]["factor_0"] == pytest.approx(plain.transform(ITEMS[:3])[:, 0])
