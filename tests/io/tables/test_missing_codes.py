"""Codes for a missing value, and labels on numbers."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import answer, refusal, write_csv

import dnml
from dnml.datasets import make_classes, make_clusters

ANSWERS = make_classes(300, 6, 2)[0] + 1
ITEMS = [f"q{j}" for j in range(1, 7)]


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.where(rng.random(ANSWERS.shape) < 0.05, 9, ANSWERS), columns=ITEMS)
    return frame.assign(school=rng.integers(6, 20, 300))


def saved(frame, path):
    frame.to_parquet(path) if path.suffix == ".parquet" else frame.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("name", ["x.csv", "x.parquet"])
def test_codes_for_some_columns_spare_the_others(survey, tmp_path, name):
    options = "--columns", "q1:q6", "--k", 2, "--covariates", "school"
    clean = answer("classes", saved(survey.replace(dict.fromkeys(ITEMS, 9), np.nan), tmp_path / "clean.csv"), *options)
    file = saved(survey, tmp_path / name)
    assert answer("classes", file, *options, "--missing", "Q1:q6=8,9")["covariates"] == clean["covariates"]
    assert "made blanks in school" in str(answer("classes", file, *options, "--missing", "8,9")["notes"])
    assert "made blanks in school" in refusal("classes", file, "--missing", "8,9", "--weights", "school")


def test_a_code_may_hold_an_equals_sign(tmp_path):
    file = write_csv(tmp_path / "x.csv", ["x"], [[cell] for cell in [*range(0, 40, 2), ">=90", "a=b", *range(9)]])
    notes = answer("histogram", file, "--missing", ">=90", "--missing", "a=b")["notes"]
    assert {"Left out 2 blank cells.", "a names no column, so a=b counts as a code in every column."} <= set(notes)


@pytest.mark.parametrize(
    ("values", "told"),
    [
        ([1, 2, 3, 4, 5, 8, 9], "8 and 9 in x"),
        ([-999, 10.5, 11.25, 13, 17.5], "-999 in x"),
        ([6, 7, 8, 9], ""),
        ([-1, 0, 1], ""),
        ([18, 35, 52, 77, 99], ""),
    ],
)
def test_codes_that_look_undeclared_are_pointed_out(tmp_path, values, told):
    file = write_csv(tmp_path / "x.csv", ["x"], [[value] for value in values * 9])
    lines = [line for line in answer("histogram", file)["notes"] if "look like codes" in line]
    assert [told in line for line in lines] == [True] * bool(told)


@pytest.mark.parametrize("labels", [{99: "Refused"}, {19: "19 or more"}])
def test_a_label_on_one_value_leaves_a_number_a_number(survey, tmp_path, labels):
    described = {"column_labels": {"q1": "Do you agree?"}, "variable_value_labels": {"school": labels}}
    pyreadstat.write_sav(survey, tmp_path / "x.sav", **described)
    options = "--columns", "q1:q6", "--k", 2, "--covariates", "school", "--out", tmp_path / "out"
    assert [row["term"] for row in answer("classes", tmp_path / "x.sav", *options)["covariates"]] == [
        "intercept",
        "school",
    ]
    assert dnml.load(tmp_path / "out").selection_.tables["wording"] == {"column": ["q1"], "label": ["Do you agree?"]}


def test_rows_of_unseen_answers_alone_get_a_warning():
    frame = pd.DataFrame(ANSWERS, columns=ITEMS)
    with pytest.warns(UserWarning, match="has not seen"):
        assert set(dnml.LatentClassModel(2).fit(frame).predict(frame + 20)) == {-1}


def test_a_batch_number_is_no_measurement(tmp_path):
    rows = np.column_stack([make_clusters(120, 3, 2)[0], np.arange(120) % 8])
    assert answer("clusters", write_csv(tmp_path / "x.csv", [*"abc", "Batch"], rows), "--k", 2)["selected"] == [*"abc"]
