"""One survey, as each tool exports it, gives the same answers."""

import numpy as np
import pandas as pd
import pytest
from support import answer, write_csv

import dnml
from dnml.io.reading import Reading
from dnml.io.tables.choosing import ColumnSpec, choose_columns, judge_category
from dnml.io.tables.files import read_table
from dnml.io.tables.frames import table_from
from dnml.report.exhibits import shortened

OPTIONS = ["Bike", "Bus (local, or not)", "Car", "Radio, TV", "Walk"]
ROWS = 80


def ticks(seed):
    """Everybody ticks something."""
    boxes = np.random.default_rng(seed).random((ROWS, len(OPTIONS))) < 0.4
    boxes[~boxes.any(axis=1), seed % len(OPTIONS)] = True
    return boxes


def listed(boxes, names, between):
    return [between.join(np.array(names)[row]) for row in boxes]


def qualtrics(boxes, header_rows=3):
    own = ["StartDate", "Status", "Progress", "Duration (in seconds)", "Finished", "ResponseId", "Q1_DO_1"]
    names = [*own, *(f"Q1_{j}" for j in range(5))]
    wording = ["Start Date", "Response Type", *own[2:], *(f"Which? - {option}" for option in OPTIONS)]
    head = [names, wording, [f'{{"ImportId":"{name}"}}' for name in names]][:header_rows]
    return head + [
        ["2025-03-01 08:00:00", i % 2, 100 - i % 3, 60 + i, 1, f"R_{i}x", i % 5, *np.where(row, "1", "")]
        for i, row in enumerate(boxes)
    ]


def surveymonkey(boxes, marks=OPTIONS):
    head = [["Respondent ID", "Collector ID", "Start Date", "Which?", *[""] * 4], ["", "", "", *OPTIONS]]
    return head + [[1000 + 7 * i, 40 + i % 2, "03/01/2025", *np.where(row, marks, "")] for i, row in enumerate(boxes)]


def forms(boxes, names=OPTIONS, between=", "):
    return [["Timestamp", "Which?"], *(["3/1/2025 8:00:11", cell] for cell in listed(boxes, names, between))]


def redcap(boxes):
    head = ["record_id", "redcap_event_name", *(f"way___{j}" for j in range(5)), "travel_complete"]
    return [head, *([i + 1, f"arm_{i % 2}", *row.astype(int), 2 * (i % 4 > 0)] for i, row in enumerate(boxes))]


EXPORTS = {
    "Qualtrics": qualtrics,
    "Qualtrics with two header rows": lambda boxes: qualtrics(boxes, 2),
    "SurveyMonkey": surveymonkey,
    "SurveyMonkey with numbers": lambda boxes: surveymonkey(boxes, list("12345")),
    "under a title": lambda boxes: [["Our survey"], [], *surveymonkey(boxes)],
    "Google Forms": forms,
    "semicolons": lambda boxes: forms(boxes, between=";"),
    "codes": lambda boxes: forms(boxes, list("12345"), ","),
    "crosses": lambda boxes: [["id", *OPTIONS], *([f"p{i}", *np.where(r, "x", "")] for i, r in enumerate(boxes))],
    "REDCap": redcap,
}


def saved(tmp_path, rows, suffix=".csv"):
    if suffix == ".csv":
        return write_csv(tmp_path / "x.csv", rows[0], rows[1:])
    pd.DataFrame(rows).to_excel(tmp_path / "x.xlsx", header=False, index=False)
    return tmp_path / "x.xlsx"


def items(table, **choice):
    return choose_columns(table, ColumnSpec(**choice), judge_category)


@pytest.mark.parametrize("tool", EXPORTS)
@pytest.mark.parametrize(("seed", "suffix"), [(0, ".csv"), (1, ".csv"), (3, ".xlsx")])
def test_every_export_gives_an_item_for_each_option(tmp_path, tool, seed, suffix):
    chosen = items(read_table(saved(tmp_path, EXPORTS[tool](ticks(seed)), suffix)))
    np.testing.assert_array_equal(np.array([column.numbers for column in chosen.columns]).T, ticks(seed))


@pytest.mark.parametrize("tool", ["codes", "crosses"])
def test_a_model_of_boxes_assigns_a_few_new_rows_as_it_did_the_many(tmp_path, tool):
    rows = EXPORTS[tool](ticks(0))
    fitted = answer("classes", saved(tmp_path, rows), "--k", 2, "--starts", 1, "--out", tmp_path / "out")
    expected = pd.read_csv(tmp_path / "out/assignments.csv")["probability_0"][:4]
    assigned = answer("assign", tmp_path / "out", saved(tmp_path, rows[: 4 - ROWS]), "--header")
    assert assigned["labels"] == fitted["labels"][:4]
    np.testing.assert_allclose(assigned["values"]["probability_0"], expected, atol=1e-5)


def test_new_rows_that_look_like_boxes_keep_their_blanks():
    frame = pd.DataFrame(np.where(ticks(0), "yes", "no"), columns=[f"q{j}" for j in range(5)])
    model, new = dnml.LatentClassModel(2, n_init=1).fit(frame), frame.where(frame == "yes")
    np.testing.assert_allclose(model.predict_proba(new)[:5], model.predict_proba(new[:5]))


def test_named_columns_win_over_bookkeeping_and_wording_is_kept(tmp_path):
    chosen = items(read_table(saved(tmp_path, qualtrics(ticks(0)))), columns=["Progress,Q1_0"])
    assert [(c.name, c.description) for c in chosen.columns] == [("Progress", "Progress"), ("Q1_0", "Which? - Bike")]


def test_the_boxes_of_an_unopened_form_are_blank(tmp_path):
    rows = [*redcap(ticks(0)), [901, "arm_0", *[0] * 5, 0], [902, "arm_0", *[0] * 5, 2]]
    last = np.array([column.numbers[-2:] for column in items(read_table(saved(tmp_path, rows))).columns])
    np.testing.assert_array_equal(last, [[np.nan, 0]] * 5)


@pytest.mark.parametrize(
    "answers",
    [
        ["Yes, often", "Yes, seldom", "No, never", "No, seldom", "No"],
        [f"{town}, {state}" for town in ("Salem", "Dover", "Troy") for state in ("MA", "OH", "NY")],
        ["1", "1,5", "2", "2,5", "3", "3,5", "4", "4,5", "5"],
    ],
)
def test_a_comma_in_an_answer_lists_nothing(answers):
    frame = pd.DataFrame({"q": np.random.default_rng(0).choice(answers, 200), "status": np.arange(200) % 2})
    assert items(table_from(frame)).names == ["q", "status"]


def test_constant_columns_with_gaps_are_not_boxes():
    gaps = np.where(np.random.default_rng(0).random((200, 2)) < 0.05, None, "yes")
    assert items(table_from(pd.DataFrame(gaps, columns=["consent", "adult"]))).names == []


def test_an_estimator_warns_of_a_column_that_only_its_name_keeps_out(recwarn):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
    frame = frame.assign(site=np.arange(60) % 9, word=["x", "y"] * 30)
    assert dnml.GaussianMixture(1).fit(frame.rename(columns={"site": "c"})).columns_ == ["a", "b", "c"]
    assert not recwarn.list
    with pytest.warns(UserWarning, match=r"by name alone: site\. .*`columns`"):
        assert dnml.GaussianMixture(1).fit(frame).columns_ == ["a", "b"]


VALUES = np.random.default_rng(0).uniform(1, 9, (30, 3)).round(2)
BODY = "".join(f"A{i},{a},{b},{c}\n" for i, (a, b, c) in enumerate(VALUES))


@pytest.mark.parametrize(
    ("units", "footer"),
    [
        (",mm,,\n", ""),
        (",-,-,-\n", ""),
        ("-,%,-,(kg)\n", ""),
        ("units,10^9/L,1,mg/dL\n", ""),
        ("well,1/s,mL/min/1.73m2,°C\n", ""),
        ("", "\nEnd Time:,2025-03-01 10:20:00\n"),
        ("", "End Time:,10:20,,\nTemperature:,23.5,,\n"),
        ("", ",,,\nOperator,Lee,,\nFirmware,v2 beta,,\n"),
        ("", "\n[Run information]\nGain,80\nFlashes,25\n\n~End\n"),
        ("", "__no_feature,90,80,70\n__ambiguous,5,6,7\n"),
    ],
)
def test_units_and_footers_are_no_samples(tmp_path, units, footer):
    (tmp_path / "x.csv").write_text(f"well,a,b,c\n{units}{BODY}{footer}", "utf-8")
    table = read_table(tmp_path / "x.csv")
    np.testing.assert_array_equal(table.measurements([table.column(name) for name in "abc"]).T, VALUES)


def test_a_unit_under_a_single_name(tmp_path):
    table = read_table(write_csv(tmp_path / "x.csv", ["height"], [["cm"], *VALUES[:, :1]]))
    np.testing.assert_array_equal(table.column("height").numbers, VALUES[:, 0])


@pytest.mark.parametrize("last", ["\nA99,OVER,,\n", "\nBlank,1,2,3\n", "Control,,,4\n"])
def test_a_last_sample_is_no_footer(tmp_path, last):
    (tmp_path / "x.csv").write_text(f"well,a,b,c\n{BODY}{last}")
    assert read_table(tmp_path / "x.csv").rows == 31


@pytest.mark.parametrize(
    "about",
    [
        {"Geneid": "G{}", "Chr": "chr1", "Start": "1{}", "End": "9{}", "Strand": "+", "Length": "8{}"},
        {"entrez_id": "7{}", "symbol": "S{}", "description": "a gene", "gene_length": "3{}"},
    ],
)
def test_annotations_are_no_samples(tmp_path, about):
    rows = [[*(cell.format(3 * j) for cell in about.values()), *VALUES[:, j % 3]] for j in range(6)]
    file = write_csv(tmp_path / "x.csv", [*about, *(f"s{i}" for i in range(30))], rows)
    table = read_table(file, Reading(transpose=True))
    assert table.columns[1].name == rows[0][0]
    np.testing.assert_array_equal(table.measurements(table.columns[1:4]).T, VALUES)


def test_a_frame_that_kept_the_lines_under_its_header_is_refused(tmp_path):
    with pytest.raises(dnml.InputError, match="2 rows of units or descriptions"):
        dnml.LatentClassModel().fit(pd.read_csv(saved(tmp_path, qualtrics(ticks(0)))))
    with pytest.raises(dnml.InputError, match="1 row of units"):
        dnml.LatentClassModel().fit(pd.DataFrame([["kg", "years"], *VALUES[:, :2].round()], columns=["a", "b"]))


def test_a_header_of_units_under_a_title_is_the_header(tmp_path):
    file = write_csv(tmp_path / "x.csv", ["Exported:", "today"], [["days", "mg/L"], *VALUES[:, :2]])
    assert [column.name for column in read_table(file).columns] == ["days", "mg/L"]


def test_the_parts_of_a_long_question_stay_apart_in_a_plot():
    assert shortened("Which of these have you used in the last year? [Bus]", 20) == "Which of thes\u2026 [Bus]"
