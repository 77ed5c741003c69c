"""What `--out` writes, and what becomes of it."""

import csv
import errno
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from support import answer, dnml_command, refusal, write_csv

import dnml
from dnml.datasets import make_classes, make_clusters, penguins_path
from dnml.registry import FAMILIES

ANSWERS = np.array(["<script>alert(1)</script>", r"$\frac{$", "=1+1"])[make_classes(200, 6, 2)[0]]
ITEMS = ["<img src=x onerror=alert(1)>", "$x^$", "@SUM(A1)", "_hidden", "[bold]q[/red]", "\x1b[2J年齢"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    file = write_csv(folder / "x.csv", ["id", *ITEMS], [[f"=A{i}", *row] for i, row in enumerate(ANSWERS)])
    ran = dnml_command("classes", file, "--out", folder / "out")
    assert ran.status == 0
    return file, folder / "out", ran.out


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_users_text_stays_text_everywhere(run):
    _, out, terminal = run
    assert "[bold]q[/red]" in terminal
    assert "\x1b" not in terminal
    page = (out / "report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>alert" not in page
    assert "<img src=x" not in page
    words = "".join(ElementTree.parse(out / "figures/profile.svg").getroot().itertext())
    assert r"$x^$: $\frac{$" in words
    for path in out.rglob("*.csv"):
        with path.open(encoding="utf-8") as stream:
            assert not [cell for row in csv.reader(stream) for cell in row if cell.startswith(("=", "@"))]
    assert json.loads((out / "result.json").read_text())["ids"][0] == "=A0"


def test_assignments_hold_the_id_the_group_and_its_probabilities(run):
    frame = pd.read_csv(run[1] / "assignments.csv")
    assert list(frame) == ["id", "class", "probability_0", "probability_1"]
    assert frame.iloc[:, 2:].to_numpy().argmax(axis=1).tolist() == frame["class"].tolist()


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_result_whole(run, tmp_path, monkeypatch, failure):
    out = shutil.copytree(run[1], tmp_path / "out")

    def fail(*arguments):
        raise failure

    monkeypatch.setattr("dnml.interface.folder.save_result", fail)
    assert dnml_command("classes", run[0], "--k", 3, "--out", out).status in (2, 130)
    assert contents(out) == contents(run[1])


def test_a_new_result_leaves_nothing_of_the_old_but_keeps_the_users_files(run, tmp_path):
    out = shutil.copytree(run[1], tmp_path / "out")
    (out / "figures/mine.svg").write_text("mine")
    answer("classes", run[0], "--k", 1, "--out", out)
    assert {path.name for path in (out / "figures").iterdir()} == {"profile.svg", "mine.svg"}


def test_the_input_is_never_replaced(run, tmp_path):
    assert "replace the input" in refusal("classes", shutil.copy(run[0], tmp_path / "table.csv"), "--out", tmp_path)
    assert "holds a fit" in refusal("assign", run[1], run[0], "--out", run[1])


def test_assign_matches_columns_by_name_and_notes_unseen_categories(run, tmp_path):
    frame = pd.read_csv(run[0]).iloc[:, ::-1]
    frame.iloc[0, :6] = "new"
    frame.to_csv(tmp_path / "new.csv", index=False)
    result = answer("assign", run[1] / "model.dnml", tmp_path / "new.csv")
    assert result["labels"] == [-1, *json.loads((run[1] / "result.json").read_text())["labels"][1:]]
    assert "'new'" in result["notes"][0]
    frame.drop(columns="_hidden").to_csv(tmp_path / "new.csv", index=False)
    assert "_hidden" in refusal("assign", run[1], tmp_path / "new.csv")


def test_a_damaged_newer_or_pickled_model_is_refused(run, tmp_path):
    path, whole = tmp_path / "model.dnml", (run[1] / "model.dnml").read_bytes()
    for content in (b"", b"text", whole[:-100], whole[:200] + b"0" * 50 + whole[250:]):
        path.write_bytes(content)
        assert "damaged" in refusal("assign", path, run[0])
    head = json.dumps({"format": 2, "written_by": "9.0", "family": "classes"}).encode()
    for value, words in ((np.frombuffer(head, np.uint8), "newer"), (np.array([{}], object), "damaged")):
        with zipfile.ZipFile(path, "w") as archive, archive.open("head.npy", "w") as entry:
            np.save(entry, value)
        assert words in refusal("assign", path, run[0])


def test_an_estimator_comes_back_from_its_file(tmp_path):
    frame = pd.DataFrame(make_clusters(100, 2, 2)[0], columns=["a", "b"])
    model = dnml.GaussianMixture(range(1, 4), covariance="tied").fit(frame)
    model.save(tmp_path / "m.dnml")
    loaded = dnml.load(tmp_path / "m.dnml")
    assert loaded.get_params() == model.get_params() | {"n_components": [1, 2, 3]}
    assert loaded.predict_proba(frame[["b", "a"]]).tolist() == model.predict_proba(frame).tolist()


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[1].glob("fixtures/format-1/*.dnml")), ids=lambda p: p.stem
)
def test_files_of_format_1_still_open(path):
    expected = json.loads(path.with_suffix(".json").read_text())
    selection = dnml.load(path).selection_
    assert (selection.k, selection.choices) == (expected["k"], expected["choices"])
    assert selection.verdict in selection._repr_html_()
    if expected["input"]:
        assigned = answer("assign", path, path.with_name(expected["input"]))
        assert assigned.get("labels") == expected["assigned"].get("labels")
        for name, values in expected["assigned"]["values"].items():
            assert assigned["values"][name] == pytest.approx(values, abs=1e-4)


def test_plots_go_on_the_users_axes(run):
    selection, ax = dnml.load(run[1] / "model.dnml").selection_, Figure().add_subplot()
    assert selection.plot(ax) is ax
    lengths = [row.scores[selection.criterion] for row in selection.table]
    assert ax.lines[0].get_ydata() == pytest.approx(np.subtract(lengths, min(lengths)))
    assert len(selection.plot(Figure().add_subplot(), figure="profile").lines) == 2


def test_every_estimator_has_a_file_of_format_1_that_opens_in_a_fresh_process():
    script = "import sys, dnml; print(type(dnml.load(sys.argv[1])).__name__)"
    paths = sorted(Path(__file__).parents[1].glob("fixtures/format-1/*.dnml"))
    assert {type(dnml.load(path)).__name__ for path in paths} == {
        name for f in FAMILIES.values() for name in f.estimators
    }
    # Only a fresh process shows whether a family's records are all registered by importing it.
    for path in (path for path in paths if path.stem in ("mixed", "blocks-mixed", "boolean", "logistic")):
        subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=True)


@pytest.mark.parametrize(
    "command",
    [
        "clusters --k 2 --columns bill_length_mm:bill_depth_mm --categories year --counts flipper_length_mm",
        "clusters --k 2 --ignore body_mass_g --covariates bill_depth_mm --id flipper_length_mm",
        "classes --k 2 --columns island,sex,year --ignore year",
        "rank --k 1 --ignore body_mass_g",
        "dependencies --columns bill_length_mm:flipper_length_mm",
        "regress --target body_mass_g --ignore species --categories year",
    ],
)
def test_a_model_saved_by_a_command_refits_to_the_same_columns(command, tmp_path):
    name, *options = command.split()
    result = answer(name, penguins_path(), *options, "--out", tmp_path)
    model, frame = dnml.load(tmp_path / "model.dnml"), pd.read_csv(penguins_path())
    columns, target = model.columns_, "body_mass_g" if name == "regress" else None
    assert model.fit(frame, target).columns_ == columns
    assert model.selection_.to_dict()["table"][0]["scores"] == pytest.approx(result["table"][0]["scores"])


def test_a_model_saved_by_a_command_takes_data_that_hold_only_its_own_columns(tmp_path):
    options = "--k", 2, "--columns", "bill_length_mm:flipper_length_mm", "--ignore", "bill_depth_mm", "--compare", "sex"
    answer("clusters", penguins_path(), *options, "--out", tmp_path)
    model, frame = dnml.load(tmp_path / "model.dnml"), pd.read_csv(penguins_path())
    own = frame[model.columns_]
    lengths = [model.code_length(X, model.labels_) for X in (frame, own, own.to_numpy())]
    assert lengths == pytest.approx([lengths[1]] * 3)
