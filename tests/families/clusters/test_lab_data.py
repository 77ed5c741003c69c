import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from support import answer, refusal, write_csv

import dnml
from dnml.datasets import make_clusters

X, LABELS = make_clusters(400, 3, 2, separation=8)
SHIFT = np.array([9.0, -7.0, 8.0])


def batches(tmp_path):
    batch = np.arange(len(X)) % 2
    rows = [[*row, "ab"[own]] for row, own in zip(X + batch[:, None] * SHIFT, batch, strict=True)]
    return write_csv(tmp_path / "x.csv", ["x", "y", "z", "run"], rows)


def test_batches_are_pointed_out_and_their_shifts_recovered(tmp_path):
    plain = answer("clusters", file := batches(tmp_path))
    assert plain["k"] == 4
    assert any("--adjust run" in note for note in plain["notes"])
    result = answer("clusters", file, "--adjust", "run", "--out", tmp_path / "out")
    assert (result["k"], adjusted_rand_score(LABELS, result["labels"])) == (2, 1)
    shifts = pd.DataFrame(result["shifts"])
    assert list(shifts.b - shifts.a) == pytest.approx(SHIFT, abs=0.3)
    new = write_csv(tmp_path / "new.csv", ["x", "y", "z", "run"], [[*row, "c"] for row in X - 3 * SHIFT])
    assert answer("assign", tmp_path / "out", new)["labels"] == result["labels"]


def test_a_measurement_does_not_name_batches(tmp_path):
    assert "does not name batches" in refusal("clusters", batches(tmp_path), "--adjust", "x")


@pytest.mark.parametrize(("below", "above"), [("<-0.5", ">1.5"), ("< -0.5", "≥1.5")])
def test_censored_values_lie_beyond_their_limits(tmp_path, below, above):
    values = default_rng(0).normal(size=(600, 2))
    rows = [[below if a < -0.5 else a, above if b > 1.5 else b] for a, b in values]
    result = answer("clusters", write_csv(tmp_path / "x.csv", "ab", rows))
    assert (result["k"], result["censored"]) == (1, np.sum(values[:, 0] < -0.5) + np.sum(values[:, 1] > 1.5))
    # Putting the limit in their place would give 0.2.
    assert result["means"]["a"] == pytest.approx([values[:, 0].mean()], abs=0.06)


def test_rows_in_other_units_are_atypical(tmp_path):
    answer("clusters", write_csv(tmp_path / "x.csv", "abc", X), "--out", tmp_path / "out")
    result = answer("assign", tmp_path / "out", write_csv(tmp_path / "new.csv", "abc", [*X[:50], *(X[:5] + 20) * 17]))
    assert result["atypical"] == [False] * 50 + [True] * 5
    assert any("5 rows" in note for note in result["notes"])
    assert dnml.GaussianMixture().fit(X).atypical(np.vstack([X[:2], X[:1] + 50])).tolist() == [False, False, True]


def test_standard_errors_of_distinct_groups_are_those_of_plain_means():
    model = dnml.GaussianMixture(2, covariance="full").fit(X)
    errors, own = model.selection_.keys["standard_errors"], X[model.labels_ == 1]
    found = [errors["means"][name][1] for name in model.columns_]
    assert found == pytest.approx(own.std(axis=0) / np.sqrt(len(own)), rel=0.12)
    assert errors["shares"][1] == pytest.approx(np.sqrt(model.weights_.prod() / len(X)), rel=0.05)


def test_the_bootstrap_rejects_too_few_and_keeps_enough():
    table = dnml.GaussianMixture(range(1, 4), covariance="full", blrt=19).fit(X).selection_.table
    assert table[1].details["blrt_p"] <= 0.05 < table[2].details["blrt_p"]


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_matrix])
def test_annotated_data_is_read_with_its_names(tmp_path, stored):
    cells = pd.DataFrame({"kind": pd.Categorical(LABELS.astype(str))}, pd.Index([f"c{i}" for i in range(400)], object))
    data = anndata.AnnData(stored(X), cells, pd.DataFrame(index=pd.Index(["CD4", "CD8", "CD19"], object)))
    data.write_h5ad(tmp_path / "x.h5ad")
    result = answer("clusters", tmp_path / "x.h5ad")
    assert (result["selected"], result["ids"][:2]) == (["CD4", "CD8", "CD19"], ["c0", "c1"])
    assert result["labels"] == dnml.GaussianMixture().fit(data).labels_.tolist()
    assert adjusted_rand_score(LABELS, result["labels"]) == 1


def test_a_broken_h5ad_file_is_named(tmp_path):
    (tmp_path / "x.h5ad").write_text("a,b\n1,2\n")
    assert "not a valid .h5ad" in refusal("clusters", tmp_path / "x.h5ad")
