"""Tables that are read a part at a time give what they give in memory."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import answer, refusal

import dnml
from dnml.datasets import make_classes, make_clusters


def frame_for(command):
    values = (make_classes(6000, 6, 3, concentration=0.2) if command == "classes" else make_clusters(6000, 3, 3))[0]
    frame = pd.DataFrame(np.where(np.random.default_rng(0).random(values.shape) < 0.02, np.nan, values)).add_prefix("q")
    if command == "classes":
        frame.iloc[-1, 0] = 7
    return frame


def read_by_part(monkeypatch):
    monkeypatch.setattr("dnml.io.tables.partitions.MOST_CELLS_IN_MEMORY", 0)
    monkeypatch.setattr("dnml.io.tables.partitions.SAMPLE_CELLS", 0)
    monkeypatch.setattr("dnml.io.tables.partitions.LEAST_SAMPLE_ROWS", 2000)
    monkeypatch.setattr("dnml.io.tables.partitions.PART_CELLS", 1200)


@pytest.mark.parametrize("command", ["classes", "clusters"])
def test_a_parquet_folder(tmp_path, monkeypatch, command):
    (folder := tmp_path / "data").mkdir()
    for number, part in enumerate(pl.DataFrame(frame_for(command).to_dict("list")).iter_slices(500)):
        part.write_parquet(folder / f"part.{number}.parquet")
    options = ["--k", "1-4", *(["--covariance", "full"] if command == "clusters" else [])]
    whole = answer(command, folder, *options)
    read_by_part(monkeypatch)
    by_part = answer(command, folder, *options, "--out", tmp_path / "out")
    assert by_part["k"] == whole["k"] == 3
    for k in (1, 3):
        assert by_part["table"][k - 1]["log_likelihood"] == pytest.approx(
            whole["table"][k - 1]["log_likelihood"], abs=1
        )
        assert by_part["table"][k - 1]["scores"]["dnml-soft"] == pytest.approx(
            whole["table"][k - 1]["scores"]["dnml-soft"], abs=2
        )
    written = pd.read_csv(tmp_path / "out/assignments.csv")
    assert written["id"].tolist() == list(range(1, 6001))
    assert pd.crosstab(written.iloc[:, 1], np.array(whole["labels"])).max().sum() > 5950
    answer("report", tmp_path / "out", "--names", "a,b,c")
    named = pd.read_csv(tmp_path / "out/assignments.csv")
    assert named.pop(named.columns[2]).tolist() == ["abc"[label] for label in written.iloc[:, 1]]
    assert named.equals(written)
    assert "a part at a time" in refusal(command, folder, "--select-variables")


def test_a_dask_frame(monkeypatch):
    frame = frame_for("clusters")
    read_by_part(monkeypatch)
    lazy = dd.from_pandas(frame, npartitions=4)
    model = dnml.GaussianMixture(range(1, 5), covariance="full").fit(lazy)
    assert model.n_components_ == 3
    assert model.labels_.tolist() == model.predict(frame).tolist() == model.predict(lazy).tolist()
    assert model.selection_.table[2].log_likelihood == pytest.approx(model.score(frame) * 6000)


@pytest.mark.parametrize("command", ["classes", "clusters"])
def test_a_group_too_rare_for_the_sample_is_found(tmp_path, monkeypatch, command):
    rng = np.random.default_rng(0)
    if command == "clusters":
        values = make_clusters(100_000, 3, 2)[0]
        values[500::2000] = rng.normal(25, 1, (50, 3))
    else:
        values = (rng.random((100_000, 20)) < 0.04) ^ np.outer(rng.random(100_000) < 0.5, np.arange(20) < 8)
        values[500::2000] = rng.random((50, 20)) < 0.96
    pl.DataFrame(values * 1).write_parquet(tmp_path / "x.parquet")
    read_by_part(monkeypatch)
    monkeypatch.setattr("dnml.io.tables.partitions.PART_CELLS", values.size // 4)
    result = answer(command, tmp_path / "x.parquet")
    assert result["k"] == 3
    assert result["shares"][2] == pytest.approx(50 / 100_000, rel=0.1)
