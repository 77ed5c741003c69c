"""`dnml report` and `relabel`: names and levels, with nothing fitted again."""

import json
import shlex
from pathlib import Path
from string import ascii_uppercase
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from support import answer, refusal

import dnml
from dnml.datasets import make_questionnaire
from dnml.report.exhibits import ReportTable
from dnml.report.naming import named

NAMES = ["=1+1", "Yes, often", "<b>$x^$</b>", "年齢 & 100%"]
TYPED = '=1+1,"Yes, often",<b>$x^$</b>,年齢 & 100%'
SAVED = sorted(Path(__file__).parents[1].glob("fixtures/release-0.2.0/*.dnml"))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_names_reach_every_file_as_text_and_can_be_taken_away(nested, out):
    before = pd.read_csv(out / "assignments.csv")
    assert answer("report", out, f"--names={TYPED}")["names"] == NAMES
    rows, inert = pd.read_csv(out / "assignments.csv"), ["'=1+1", *NAMES[1:]]
    assert rows.pop("cluster_name").tolist() == [inert[label] for label in before["cluster"]]
    assert rows.equals(before)
    assert list(pd.read_csv(out / "tables/means.csv"))[1:] == inert
    assert pd.read_csv(out / "tables/sizes.csv")["name"].tolist() == inert
    assert set(NAMES) <= set(ElementTree.parse(out / "figures/projection.svg").getroot().itertext())
    assert "<b>$x" not in (out / "report.html").read_text("utf-8")
    assert dnml.load(out).names_ == answer("assign", out, nested[0])["names"] == NAMES
    again = next(line for line in (out / "methods.txt").read_text("utf-8").splitlines() if "dnml report" in line)
    assert shlex.split(again) == ["dnml", "report", str(nested[1]), f"--names={TYPED}"]
    answer("report", out, "--names", "")
    assert contents(out) | {Path("model.dnml"): b""} == contents(nested[1]) | {Path("model.dnml"): b""}


@pytest.mark.usefixtures("undrawn")
def test_a_coarser_level_sums_the_probabilities_and_keeps_the_fit(nested, out):
    before, fitted = pd.read_csv(out / "assignments.csv"), json.loads((out / "result.json").read_text())
    result = answer("report", out, "--level", 2, "--names", "west,east")
    assert result == fitted | {"level": 2, "names": ["west", "east"]}
    rows = pd.read_csv(out / "assignments.csv")
    assert rows["cluster_name"].tolist() == ["west"] * 130 + ["east"] * 90
    assert rows["fitted_cluster"].equals(before["cluster"])
    assert rows["probability_0"].tolist() == pytest.approx(before["probability_0"] + before["probability_1"], abs=2e-6)
    means = pd.read_csv(nested[0]).groupby(rows["cluster_name"])["height_cm"].mean()
    assert pd.read_csv(out / "tables/means.csv").iloc[0, 1:].to_dict() == pytest.approx(means.to_dict())
    assert answer("assign", out, nested[0])["labels"] == rows["cluster"].tolist()
    answer("report", out, "--level", 4)
    assert (out / "assignments.csv").read_bytes() == (nested[1] / "assignments.csv").read_bytes()
    assert dnml.load(out).relabel(level=2).names_ == ["west", "east"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--names", "a,b"], "2 names were given for 4 clusters"),
        (["--names", "a,b,a,c"], "cannot share a name: a"),
        (["--names", "a,,b,c"], "Fill in the blank"),
        (["--level", 9], "no level of 9. Choose from: 2"),
    ],
)
def test_a_bad_request_changes_nothing(nested, out, options, words):
    assert words in refusal("report", out, *options)
    assert contents(out) == contents(nested[1])


@pytest.mark.usefixtures("undrawn")
def test_assignments_that_were_sorted_in_a_spreadsheet_are_not_replaced(out):
    pd.read_csv(out / "assignments.csv").iloc[::-1].to_csv(out / "assignments.csv", index=False)
    before = contents(out)
    assert "has changed since" in refusal("report", out, "--names", "a,b,c,d")
    assert contents(out) == before


def test_a_folder_with_no_result_is_named(tmp_path):
    assert str(tmp_path) in refusal("report", tmp_path, "--names", "a")


def test_an_estimator_is_relabelled_and_predicts_as_before(nested, tmp_path):
    model, frame = dnml.load(nested[1]), pd.read_csv(nested[0])
    model.relabel(["west", "east"], level=2).save(tmp_path / "m.dnml")
    loaded = dnml.load(tmp_path / "m.dnml")
    assert (loaded.names_, loaded.level_, loaded.n_components_) == (["west", "east"], 2, 4)
    assert loaded.selection_.tables["sizes"]["name"] == ["west", "east"]
    assert np.array_equal(loaded.predict(frame), model.labels_)
    with pytest.raises(dnml.InputError, match="must be a list"):
        model.relabel("ab")


@pytest.mark.usefixtures("undrawn")
def test_named_scores_are_those_of_the_rotated_factors(tmp_path):
    answers = make_questionnaire()
    model = dnml.PCA(rotation="oblimin").fit(answers)
    names = list(ascii_uppercase[: model.n_components_])
    model.write_report(tmp_path, names=names[::-1])
    answer("report", tmp_path, "--names", ",".join(names))
    rows = pd.read_csv(tmp_path / "assignments.csv", index_col=0)
    assert rows.iloc[:, : len(names)].to_numpy() == pytest.approx(model.transform(answers))
    scores = rows.iloc[:, len(names) :]
    assert list(scores) == [f"{name}_score" for name in names]
    assert scores.cov().to_numpy() == pytest.approx(np.array(model.selection_.keys["factor_correlations"]), abs=0.01)
    weights = np.linalg.lstsq(scores, (answers - answers.mean(axis=0)) / answers.std(axis=0), rcond=None)[0]
    loadings = pd.read_csv(tmp_path / "tables/factors.csv")[names].to_numpy().T
    assert weights == pytest.approx(loadings, abs=0.15)


def test_names_replace_the_groups_and_leave_the_users_own_words():
    moves = ReportTable("moves", "", ["from", "state 0", "state 1"], [["state 0", 0.5, 0.5], ["state 1", 0.1, 0.9]])
    means = ReportTable("means", "", ["column", "state 0", "state 1"], [["state 1", 1.0, 2.0], ["age", 3.0, 4.0]])
    moves, means = named([moves, means], "state", ["calm", "wild"])
    assert [row[0] for row in moves.rows] == moves.header[1:] == means.header[1:] == ["calm", "wild"]
    assert [row[0] for row in means.rows] == ["state 1", "age"]


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_every_model_with_groups_shows_their_names(path):
    model = dnml.load(path)
    if model.selection_.family in ("regress", "dependencies", "order", "distribution"):
        with pytest.raises(dnml.InputError, match="no groups to name"):
            model.relabel(["a"])
        return
    names = [f"kind{letter}" for letter in ascii_uppercase[: model.n_components_]]
    shown = repr(model.relabel(names).selection_.all_exhibits)
    assert all(name in shown for name in names)
