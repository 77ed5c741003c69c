"""What every family promises, checked through its command. A family brings tests/families/NAME/case.py."""

import csv
import json
import sys
from collections import Counter
from importlib import import_module
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from support import answer, refusal

import dnml
from dnml.interface.declaring import declared
from dnml.interface.result import load_result
from dnml.registry import FAMILIES, part_of


@pytest.fixture(scope="module", params=list(FAMILIES))
def fitted(request, tmp_path_factory):
    case, folder = import_module(f"families.{request.param}.case").CASE, tmp_path_factory.mktemp(request.param)
    file = case.planted(folder)
    command = [request.param, file, *case.options]
    result = answer(*command, "--out", folder / "out")
    return SimpleNamespace(name=request.param, case=case, file=file, command=command, result=result, out=folder / "out")


def test_finds_the_planted_size(fitted):
    result = fitted.result
    assert result["k"] == result["choices"][result["criterion"]] == fitted.case.k
    assert result["seed"] == 0


def test_no_structure_gives_the_smallest_model(fitted, tmp_path):
    assert answer(fitted.name, fitted.case.noise(tmp_path), *fitted.case.options)["k"] == fitted.case.smallest


def test_one_seed_gives_one_answer_at_any_number_of_workers(fitted):
    for jobs in (["--jobs", 1], ["--jobs", 3]) if fitted.case.takes_jobs else ([],):
        assert answer(*fitted.command, *jobs) == fitted.result


def test_a_wider_range_leaves_earlier_scores_alone_and_an_edge_is_flagged(fitted):
    if not fitted.case.takes_k:
        pytest.skip("the command has no --k")
    low, k = fitted.case.smallest, fitted.case.k
    narrow, wide = (answer(*fitted.command, "--k", f"{low}-{top}") for top in (k, k + 2))
    scores = {row["k"]: row["scores"] for row in wide["table"]}
    assert all(row["scores"] == pytest.approx(scores[row["k"]], rel=1e-9) for row in narrow["table"])
    assert any("edge of the range" in note for note in narrow["notes"])
    assert not any("edge of the range" in note for note in wide["notes"])


def test_the_lower_edge_is_flagged(fitted, tmp_path):
    if not fitted.case.takes_k:
        pytest.skip("the command has no --k")
    result = answer(fitted.name, fitted.case.noise(tmp_path), *fitted.case.options, "--k", "3-6")
    flagged = any("a smaller K may be better" in note or "hold any rows" in note for note in result["notes"])
    assert flagged == (result["k"] <= 3)
    assert flagged or fitted.name in ("blocks", "topics")


def test_a_saved_model_keeps_every_option_as_requested(fitted, tmp_path):
    asked = {"random_state": 3, "n_jobs": 1, "resamples": 2, "time_limit": 600.0, "n_init": 2}
    offered = {own.name: own.flags[0] for own in declared(part_of(fitted.name, "options").CommandOptions)}
    asked = {name: value for name, value in asked.items() if name in offered}
    answer(*fitted.command, *(f"{offered[name]}={value}" for name, value in asked.items()), "--out", tmp_path)
    saved, loaded = load_result(tmp_path).parameters, dnml.load(tmp_path)
    assert saved.keys() >= offered.keys() - {"out", "json", "verbose"}
    assert {name: saved[name] for name in asked} == asked
    defaults = type(loaded)().get_params()
    assert loaded.get_params() == defaults | {name: value for name, value in asked.items() if name in defaults}


def test_every_score_is_a_number(fitted):
    scores = [score for row in fitted.result["table"] for score in row["scores"].values()]
    assert scores
    assert all(isinstance(score, int | float) for score in scores)


def test_rows_in_equal_rows_out(fitted):
    if fitted.case.rows is None:
        pytest.skip("the family says nothing about single rows")
    with open(fitted.out / "assignments.csv", encoding="utf-8") as stream:
        assert [row[0] for row in csv.reader(stream)][1:] == fitted.result["ids"]
    assert len(fitted.result["ids"]) == fitted.case.rows


def test_groups_are_numbered_largest_first(fitted):
    if fitted.name not in ("classes", "clusters", "blocks", "states"):
        pytest.skip("the family has no partition")
    sizes = Counter(fitted.result["labels"])
    assert [sizes[group] for group in range(fitted.result["k"])] == sorted(sizes.values(), reverse=True)


def test_out_holds_the_whole_result(fitted):
    assert json.loads((fitted.out / "result.json").read_text()) == fitted.result
    assert len((fitted.out / "table.csv").read_text().splitlines()) == len(fitted.result["table"]) + 1
    assert 10_000 < (fitted.out / "report.html").stat().st_size < 3_000_000
    figures = [ElementTree.parse(path).getroot() for path in (fitted.out / "figures").iterdir()]
    assert len(figures) >= 2
    assert all(figure.tag.endswith("svg") for figure in figures)


def test_the_saved_model_opens_whole(fitted):
    estimator = dnml.load(fitted.out / "model.dnml")
    assert type(estimator).__name__ in FAMILIES[fitted.name].estimators
    assert estimator.selection_.to_dict() == fitted.result
    assert estimator.selection_.verdict in str(estimator.selection_)


def test_the_saved_model_assigns_the_same_rows(fitted):
    if fitted.case.rows is None:
        pytest.skip("the family says nothing about single rows")
    again = answer("assign", fitted.out / "model.dnml", fitted.file)
    assert (again["ids"], again.get("labels")) == (fitted.result["ids"], fitted.result.get("labels"))


def test_a_missing_or_empty_file_is_named(fitted, tmp_path):
    assert "absent.csv" in refusal(fitted.name, tmp_path / "absent.csv", *fitted.case.options)
    (tmp_path / "empty.csv").touch()
    assert "empty.csv" in refusal(fitted.name, tmp_path / "empty.csv", *fitted.case.options)


def test_each_kernel_is_compiled_once(fitted):
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("dnml.")]
    kernels = {value for module in modules for value in vars(module).values() if hasattr(value, "kernel_stamp")}
    assert kernels
    built = [own for kernel in kernels for own in (kernel.compiled, kernel.inside_kernels)]
    assert {own.__name__: own.signatures for own in built if len(own.signatures) > 1} == {}


def test_assigning_reports_skipped_lines(fitted, tmp_path):
    (file := tmp_path / "new.csv").write_text("# A title of several words\n\n" + fitted.file.read_text())
    assert any(note.startswith("Skipped") for note in answer("assign", fitted.out, file)["notes"])
