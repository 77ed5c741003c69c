import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from scipy import linalg, sparse
from scipy.io import mmwrite
from sklearn import cross_decomposition, decomposition
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import answer, real_data, refusal, write_csv

import dnml
from dnml.datasets import make_factors, make_motifs, make_parts, make_tiles, make_views

PLANTED = {
    "pca": (dnml.PCA, make_factors(), 3),
    "nmf": (dnml.NMF, make_parts(), 4),
    "counts": (dnml.NMF, make_parts(mean_count=5), 4),
    "tensor": (dnml.TensorFactorization, make_parts((20, 15, 10)), 4),
    "boolean": (dnml.BooleanFactorization, make_tiles(), 5),
    "convolutive": (dnml.ConvolutiveNMF, make_motifs(120, 12, 2, 3), 2),
}


def blanked(X, share=0.1):
    return np.where(default_rng(0).random(X.shape) < share, np.nan, X)


@pytest.mark.parametrize("name", PLANTED)
def test_the_planted_rank_is_found_saved_and_rebuilt(name, tmp_path):
    estimator, X, rank = PLANTED[name]
    model = estimator().fit(X)
    assert model.n_components_ == len(model.components_) == rank
    assert np.square(model.inverse_transform(scores := model.transform(X)) - X).mean() < 0.65 * X.var()
    model.write_report(tmp_path)
    assert dnml.load(tmp_path / "model.dnml").transform(X) == pytest.approx(scores)
    narrow = estimator(range(3), n_jobs=1).fit(X).selection_.table
    assert [row.scores for row in narrow] == [row.scores for row in model.selection_.table[:3]]


@pytest.mark.parametrize("name", PLANTED)
def test_blanks_leave_the_rank_alone(name):
    estimator, X, rank = PLANTED[name]
    model = estimator().fit(blanked(X))
    assert model.n_components_ == rank
    assert np.isfinite(model.transform(blanked(X))).all()


@pytest.mark.parametrize("name", PLANTED)
def test_shuffled_cells_have_rank_zero(name):
    estimator, X, _ = PLANTED[name]
    noise = make_parts(X.shape, 0, mean_count=5 if name == "counts" else None) if name != "boolean" else X
    model = estimator().fit(default_rng(0).permutation(noise.ravel()).reshape(X.shape))
    assert model.transform(X).shape == (len(X), 0)


@pytest.mark.parametrize("name", ["pca", "nmf", "counts", "boolean"])
def test_sparse_input_and_a_constant_column_change_nothing(name):
    estimator, X, rank = PLANTED[name]
    wider = np.column_stack([np.ones(len(X)), X])
    model = estimator().fit(sparse.csr_matrix(wider))
    assert model.n_components_ == rank
    assert model.inverse_transform(model.transform(sparse.csr_matrix(wider)))[:, 0] == pytest.approx(1)
    assert model.transform(sparse.csr_matrix(wider)) == pytest.approx(model.transform(wider))


@pytest.mark.parametrize("unit", [1e-6, 1e6])
@pytest.mark.parametrize("name", ["pca", "nmf", "tensor"])
def test_a_common_unit_only_shifts_the_curve(name, unit):
    estimator, X, rank = PLANTED[name]
    plain, scaled = (estimator().fit(X * factor).selection_ for factor in (1, unit))
    assert (scaled.k, scaled.certainty.margin) == (rank, pytest.approx(plain.certainty.margin, abs=0.5))


@pytest.mark.parametrize(("estimator", "shape"), [(dnml.PCA, (50, 6)), (dnml.PCA, (9, 70)), (dnml.NMF, (50, 30))])
@pytest.mark.parametrize("whole", [False, True])
def test_no_noise_gives_the_exact_rank(estimator, shape, whole):
    left, right = (default_rng(size).exponential(3, (size, 4)) for size in shape)
    assert estimator().fit(left.round() @ right.round().T if whole else left @ right.T).n_components_ == 4


def test_slow_convergence_without_noise_adds_no_parts():
    rng = default_rng(0)
    assert dnml.NMF().fit(rng.random((400, 5)) @ rng.random((5, 300))).n_components_ == 5


def test_no_noise_with_blanks_gives_the_exact_rank():
    assert (
        dnml.PCA().fit(blanked(default_rng(0).normal(size=(80, 3)) @ default_rng(1).normal(size=(3, 15)))).n_components_
        == 3
    )


def test_weak_overlapping_parts_are_counted_by_their_singular_values():
    rng = default_rng(0)
    signal = rng.random((300, 5)) @ rng.random((5, 100))
    model = dnml.NMF().fit(signal + signal.std() * rng.normal(size=signal.shape) + 3)
    assert (model.n_components_, model.selection_.criterion) == (5, "spectral")


def test_pca_handles_units_and_unequal_noise():
    rng = default_rng(0)
    X = make_factors(400, 20) + rng.normal(size=(400, 20)) * rng.uniform(0, 2, 20)
    model = dnml.PCA().fit(X * 10 ** rng.uniform(-6, 6, 20) + 5)
    assert (model.n_components_, model.noise_) == (3, "unequal")
    assert dnml.PCA(noise="equal").fit(X).n_components_ > 3


def test_one_blank_leaves_the_noise_model_alone():
    X = make_factors()
    X[0, 0] = np.nan
    assert dnml.PCA().fit(X).noise_ == dnml.PCA().fit(X[1:]).noise_ == "equal"


def test_ties_totals_and_repeated_rows_are_not_factors():
    noise = default_rng(0).normal(size=(100, 8))
    assert dnml.PCA().fit(linalg.hadamard(32)[:, 1:9]).n_components_ == 0
    assert dnml.PCA().fit(np.vstack([noise.T, noise.T[:2]])).n_components_ == 0
    assert dnml.PCA().fit(np.hstack([noise, noise])).n_components_ == 0
    totalled = dnml.PCA().fit(np.column_stack([noise, noise.mean(axis=1)]))
    assert totalled.n_components_ == 0
    assert "x8" in totalled.selection_.notes[0]


@pytest.mark.parametrize("shape", [(100, 20), (20, 100)])
def test_pca_with_equal_noise_is_scikit_learns(shape):
    X = make_factors(*shape)
    ours, theirs = dnml.PCA(3, noise="equal").fit(X), decomposition.PCA(3).fit(X)
    assert ours.transform(X) == pytest.approx(theirs.transform(X))
    assert ours.explained_variance_ == pytest.approx(theirs.explained_variance_)


def test_cca_matches_scikit_learn_and_ignores_mixing():
    x, y = make_views()
    model, peer = dnml.CCA().fit(x, y), cross_decomposition.CCA(3, tol=1e-12).fit_transform(x, y)
    assert model.correlations_ == pytest.approx(
        [abs(np.corrcoef(a, b)[0, 1]) for a, b in zip(*np.transpose(peer, (0, 2, 1)), strict=True)]
    )
    u, v = model.transform(x, y)
    assert u.T @ v / 199 == pytest.approx(np.diag(model.correlations_), abs=1e-9)
    assert dnml.CCA().fit(np.column_stack([x.cumsum(axis=1), x[:, 0]]) + 7, y * 1e5).correlations_ == pytest.approx(
        model.correlations_
    )


def test_labelled_ratings_count_as_their_numbers():
    ratings = pd.DataFrame(np.digitize(make_factors(), [-1, 0, 1]) + 1).add_prefix("q")
    worded = ratings.replace({1: "1 Never", 2: "2", 3: "3. Often", 4: "(4) Always"})
    assert dnml.PCA().fit(worded).components_ == pytest.approx(dnml.PCA().fit(ratings).components_)


def test_a_column_that_a_resample_leaves_constant_is_no_trouble():
    X = np.column_stack([make_factors(), np.eye(100, 10)])
    assert dnml.PCA(resamples=3).fit(X).selection_.resampling.resamples == 3


@pytest.mark.parametrize("X", [make_parts() * 1e150, np.digitize(make_parts(), [2, 4, 6, 8]) + 5])
def test_whole_numbers_that_are_no_counts_get_gaussian_noise(X):
    assert dnml.NMF(range(2)).fit(X).noise_ == "gaussian"


def test_a_pipeline_gets_named_factors():
    frame = pd.DataFrame(make_factors()).add_prefix("q").assign(site="north")
    pipeline = make_pipeline(dnml.PCA(), LinearRegression()).set_output(transform="pandas").fit(frame, frame.q0)
    assert list(pipeline[0].transform(frame.iloc[:, ::-1]).columns) == ["pca0", "pca1", "pca2"]


def test_every_kind_of_file_opens(tmp_path):
    np.save(tmp_path / "cube.npy", PLANTED["tensor"][1])
    mmwrite(tmp_path / "counts.mtx", sparse.coo_array(PLANTED["counts"][1].T))
    answers = write_csv(tmp_path / "answers.csv", [f"q{j}" for j in range(80)], np.where(make_tiles(), "Yes", "no"))
    views = write_csv(tmp_path / "views.csv", "abcdefghijklmn", np.hstack(make_views()))
    assert answer("rank", tmp_path / "cube.npy")["model"] == "tensor"
    assert answer("rank", tmp_path / "counts.mtx", "--model", "NMF", "--transpose")["k"] == 4
    assert answer("rank", answers, "--model", "boolean")["k"] == 5
    assert (
        answer("rank", views, "--model", "cca", "--second-view", "g:n", "--resamples", 3)["resampling"]["shares"]["3"]
        > 0.5
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--model", "nmf"], "-1 in row 2 of column 'b'"),
        (["--model", "boolean"], "only 0 and 1"),
        (["--model", "tensor"], "is a matrix"),
        (["--model", "cca"], "--second-view"),
        (["--model", "cca", "--second-view", "c,d"], "more complete rows"),
        (["--model", "ica"], "no model 'ica'"),
        (["--k", "9"], "impossible"),
    ],
)
def test_unsuitable_input_is_named(tmp_path, options, words):
    file = write_csv(tmp_path / "x.csv", "abcd", [[0.5, 2, 3, 1], [1, -1, 7, 2], [4, 0, 1, 9], [3, 8, 2, 2]])
    assert words in refusal("rank", file, *options)


def test_holzinger_and_swineford_have_three_factors():
    assert answer("rank", real_data("matrices/holzinger_swineford.csv"))["k"] == 3


def _excused(estimator):
    if isinstance(estimator, dnml.ConvolutiveNMF):
        return dict.fromkeys(
            ["check_methods_sample_order_invariance", "check_methods_subset_invariance"], "rows are in time order"
        )
    return {}


@parametrize_with_checks(
    [dnml.PCA(), dnml.CCA(1), dnml.NMF(range(1, 3)), dnml.ConvolutiveNMF(1, max_width=2, n_init=1)],
    expected_failed_checks=_excused,
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("dtype", "code"), [(np.float32, -99.9), (np.int64, -99)])
def test_missing_codes_are_blanks_in_a_matrix_file(tmp_path, dtype, code):
    X = (10 * make_factors(60, 8, (8,))).astype(dtype).clip(-90)
    blank = np.eye(*X.shape, dtype=bool)
    np.save(tmp_path / "blank.npy", np.where(blank, np.nan, X))
    X[blank] = code
    np.save(tmp_path / "coded.npy", X)
    assert (
        answer("rank", tmp_path / "coded.npy", "--missing", code)["table"]
        == answer("rank", tmp_path / "blank.npy")["table"]
    )
    sparse.save_npz(tmp_path / "x.npz", sparse.csr_array(X))
    assert any(
        "--missing has no effect" in note for note in answer("rank", tmp_path / "x.npz", "--missing", code)["notes"]
    )


@pytest.mark.parametrize("options", [(), ("--second-view", "x0:x2")], ids=["pca", "cca"])
def test_options_of_the_search_engine_are_noted_as_idle(tmp_path, options):
    np.save(file := tmp_path / "x.npy", make_factors(60, 8, (8,)))
    assert "--starts has no effect on this model." in answer("rank", file, *options, "--starts", 2)["notes"]
