"""A file as people save it gives the same table as the clean one."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from support import answer, refusal

from dnml import InputError
from dnml.io.reading import Reading
from dnml.io.tables.choosing import ColumnSpec, choose_columns, judge_category, judge_measurement
from dnml.io.tables.columns import Column
from dnml.io.tables.files import read_table

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({
    "id": [f"{i:03}" for i in range(40)],
    "größe": RNG.uniform(900, 3000, 40).round(2),
    "depth": np.where(np.arange(40) == 5, np.nan, RNG.normal(size=40).round(1)),
    "answer": RNG.choice(["Yes", "No", "None"], 40),
    "town": RNG.choice(["Zürich", "São Paulo"], 40),
})  # fmt: skip
CLEAN = FRAME.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)


def saved(**options):
    return FRAME.to_csv(index=False, **options)


TEXTS = {
    "clean": CLEAN,
    "tabs": saved(sep="\t"),
    "bars": saved(sep="|"),
    "spaces": saved(sep=" ", na_rep="NA"),
    "decimal commas": saved(sep=";", decimal=","),
    "quoted decimal commas": saved(decimal=","),
    "thousands": FRAME.assign(größe=FRAME.größe.map("{:,.2f}".format)).to_csv(index=False),
    "unit in every cell": FRAME.assign(größe=FRAME.größe.map("{} mm".format)).to_csv(index=False),
    "all quoted": saved(quoting=1),
    "space after commas": saved(quoting=1).replace(",", ", "),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "announced separator": "sep=;\n" + saved(sep=";"),
    "title": "Field season, second year\n\n" + CLEAN,
    "padded title": "Field season,,,,\nExported:,2024-01-05,,,\n,,,,\n" + CLEAN,
    "units row": f"{HEADER}\n,mm,m,,\n{BODY}",
    "footnote": CLEAN + "\nSource: our own survey\n",
    "padded footnote and total": CLEAN + "Total,123,4,,\nDepths are approximate,,,,\n,,,,\n",
    "empty row inside": CLEAN.replace("\n007", "\n,,,,\n007"),
    "header repeated": CLEAN.replace("\n020", f"\n{HEADER}\n020"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "case and spaces": CLEAN.replace("Yes", "yes ", 3).replace(",No,", ", NO,", 2),
    **{f"missing as {word}": saved(na_rep=word) for word in ("NA", "n/a", "#N/A", ".", "NULL", "n.d.", " ")},
}


def assert_is_frame(table, ids=FRAME.id):
    chosen = choose_columns(table, ColumnSpec(), judge_measurement)
    assert (chosen.names, chosen.id.texts()) == (["größe", "depth"], list(ids))
    np.testing.assert_allclose(table.measurements(chosen.columns).T, FRAME[["größe", "depth"]])
    items = choose_columns(table, ColumnSpec(), judge_category).columns
    assert [[c.categories.names[code] for code in c.categories.codes] for c in items] == FRAME.iloc[
        :, 3:
    ].T.values.tolist()


def table_of(tmp_path, text, **reading):
    (tmp_path / "x.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return read_table(tmp_path / "x.csv", Reading(**reading))


@pytest.mark.parametrize("name", TEXTS)
def test_layouts_and_spellings(tmp_path, name):
    assert_is_frame(table_of(tmp_path, TEXTS[name]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert_is_frame(table_of(tmp_path, ("Title\n" + saved(sep=";", decimal=",")).encode(encoding)))


@pytest.mark.parametrize(
    ("cells", "separator", "values", "told"),
    [
        (["269", "871", "1.475"], ";", [269, 871, 1475], "'.' in 1.475 as a thousands mark"),
        (["2.690", "8.710", "1.475"], ";", [2.69, 8.71, 1.475], "'.' in 2.690 as the decimal mark"),
        (["269", "8710", "1.475"], ";", [269, 8710, 1.475], "'.' in 1.475 as the decimal mark"),
        (["269", "871", "1,475"], ";", [269, 871, 1.475], "',' in 1,475 as the decimal mark"),
        (["269", "871", "1,475"], "\t", [269, 871, 1475], "',' in 1,475 as a thousands mark"),
        (["269", "8.71", "1.475"], ";", [269, 8.71, 1.475], None),
        (["269", "871", "1.475"], ",", [269, 871, 1.475], None),
    ],
)
def test_a_mark_that_no_cell_settles_is_pointed_out(tmp_path, cells, separator, values, told):
    table = table_of(tmp_path, f"site{separator}size\n" + "".join(f"a{separator}{cell}\n" for cell in cells))
    assert table.columns[1].numbers.tolist() == values
    assert [note for note in table.account if "--decimal" in note] == [
        f"Took the {told}; --decimal overrides this."
    ] * bool(told)


def write_workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["See the next sheet"]}).to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
        book.sheets["Data"]["B2"] = "Field season"


WRITERS = {
    "x.CSV.gz": lambda path: path.write_bytes(gzip.compress(CLEAN.encode())),
    "x.xlsx": write_workbook,
    "x.parquet": lambda path: pl.DataFrame(FRAME.to_dict("list")).write_parquet(path),
    "x.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "x.json": lambda path: FRAME.to_json(path, orient="records"),
    "x.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "x.dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_is_frame(read_table(tmp_path / name))


@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_is_named(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 3])
    assert name in refusal("clusters", path)


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert answer("classes", "-", "--k", 1)["ids"] == list(FRAME.id)


def test_value_labels_and_declared_missing_codes(tmp_path):
    frame = pd.DataFrame({"q": [1, 2, 9, 2.0]})
    labels = {"q": {1: "Agree", 2: "Disagree", 9: "Refused"}}
    pyreadstat.write_sav(frame, tmp_path / "x.sav", variable_value_labels=labels, missing_ranges={"q": [9]})
    codes, _, names = read_table(tmp_path / "x.sav").column("q").categories
    assert (codes.tolist(), names) == ([1, 0, -1, 0], ["Disagree", "Agree"])


def test_declared_missing_codes_in_text(tmp_path):
    table = table_of(tmp_path, "a,b\n1,x\n99.0,Refused\n-9,y\n2,x\n", missing=("99", "-9", "refused"))
    assert table.column("a").categories.codes.tolist() == [0, -1, -1, 1]
    assert table.column("b").categories.codes.tolist() == [0, -1, 1, 0]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5,2\n3,4.5\n5,6\n", ["column 1", "column 2"], 3),
        ("y,n\nn,n\ny,y\nn,y\n", ["column 1", "column 2"], 4),
        ("0,1,2\n.5,.7,.1\n.2,.3,.9\n", ["0", "1", "2"], 2),
        ('"a","b"\n"r1",1.5,2\n"r2",3,4\n', ["column 1", "a", "b"], 2),
        (",a\n0,1.5\n1,2.5\n", ["column 1", "a"], 2),
        ("a,a\n1,2\n3,4\n", ["a", "a (2)"], 2),
        ("x\n1,5\n2,25\n3\n", ["x"], 3),
        ("x\n1\n\n2\n3\n\n", ["x"], 4),
        ("a,b\n1,2\n,\n3,4\n,\n", ["a", "b"], 3),
        ('id,text\n1,"two\nlines, and ""quotes"""\n2,plain\n', ["id", "text"], 2),
    ],
)
def test_headers_and_shapes(tmp_path, text, names, rows):
    table = table_of(tmp_path, text)
    assert ([column.name for column in table.columns], table.rows) == (names, rows)


@pytest.mark.parametrize("line", ["007,1,2,Yes,Zürich,extra", "007,1,2"])
def test_a_ragged_row_names_its_line(tmp_path, line):
    lines = ["Title", *CLEAN.splitlines()]
    lines[9] = line
    with pytest.raises(InputError, match=r"Line 10 of x\.csv"):
        table_of(tmp_path, "\n".join(lines))


def test_samples_in_columns(tmp_path):
    text = FRAME.set_index("id")[["größe", "depth"]].T.rename_axis("feature").to_csv()
    table = table_of(tmp_path, text, transpose=True, header=True)
    assert table.column("id").texts() == list(FRAME.id)
    np.testing.assert_allclose(table.column("depth").numbers, FRAME.depth)


def test_columns_that_are_set_aside_are_named_with_the_reason(tmp_path):
    extra = {"seen": pd.date_range("2020-01-01", periods=40).strftime("%d/%m/%Y"), "site": "A", "nothing": ""}
    frame = FRAME.assign(**extra, remark=[f"This is remark number {i} here" for i in range(40)])
    chosen = choose_columns(table_of(tmp_path, frame.to_csv(index=False)), ColumnSpec(), judge_measurement)
    assert chosen.set_aside == {
        "answer": "text", "town": "text", "seen": "dates", "site": "constant",
        "nothing": "empty", "remark": "free text",
    }  # fmt: skip


def test_limits_are_refused_with_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "x.jsonl").write_text("\n".join(json.dumps({"a": f"v{i}", "b": i % 2}) for i in range(1200)))
    assert "1,000 categories" in refusal("classes", tmp_path / "x.jsonl", "--columns", "a,b")
    (tmp_path / "x.csv.gz").write_bytes(gzip.compress(CLEAN.encode() * 100))
    monkeypatch.setattr("dnml.io.sources.MOST_BYTES", 10_000)
    assert "limit for one file" in refusal("classes", tmp_path / "x.csv.gz")
    np.savetxt(tmp_path / "wide.csv", RNG.normal(size=(5, 200)), "%.3f", ",")
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"total": 1e6}))
    assert "GB of memory" in refusal("clusters", tmp_path / "wide.csv", "--covariance", "full")


@pytest.mark.parametrize(
    ("cell", "value"),
    [("1.5e-3", 0.0015), ("1.5E3", 1500), ("-1.5e+2", -150), ("1,5e2", 150), ("1.5e\u22123", 0.0015), ("1.5m2", 1.5)],
)
def test_an_exponent_in_every_cell_is_no_unit(tmp_path, cell, value):
    table = table_of(tmp_path, f"a;b\n{cell};1\n{cell};2\n")
    assert table.column("a").numbers.tolist() == [value, value]


@pytest.mark.parametrize("form", ["plain", "quoted", "workbook"])
@pytest.mark.parametrize(
    ("first", "last", "is_data"),
    [
        ("Average", ["average", "", 7], True),
        ("AL", ["SD", "Pierre", 7], True),
        ("AL", ["Mean", "", 7], False),
        ("AL", ["Mean", "NA", "7 (2)"], False),
        ("AL", ["Total", "all", 7], False),
    ],
)
def test_a_last_row_named_like_a_summary(tmp_path, form, first, last, is_data):
    town = "Lee, MA" if form == "quoted" else "Lee"
    rows = [[first, town, 1], *([f"r{i}", town, i] for i in range(50)), last]
    frame, path = pd.DataFrame(rows, columns=["a", "b", "c"]), tmp_path / ("x.xlsx" if form == "workbook" else "x.csv")
    (frame.to_excel if form == "workbook" else frame.to_csv)(path, index=False)
    assert read_table(path).rows == 51 + is_data


@pytest.mark.parametrize("command", ["rank", "topics", "blocks"])
def test_a_matrix_that_announces_more_than_it_holds_is_refused_unread(tmp_path, command):
    (file := tmp_path / "x.mtx").write_text("%%MatrixMarket matrix coordinate pattern general\n2 2 9999999999\n1 2\n")
    assert "holds fewer" in refusal(command, file)


@pytest.mark.parametrize("rows", [30, 400])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Zürich", "São Paulo", "größe"]),
        ("cp1252", ["Müller", "Köln", "café"]),
        ("cp1251", ["Москва", "да", "нет"]),
        ("utf-8", ["é", "a", "b"]),
    ],
)
def test_code_pages_in_short_and_long_files(tmp_path, encoding, words, rows):
    cells = [words[i % 3] for i in range(rows)]
    text = "id;town;x\n" + "".join(f"{i};{cell};0.5\n" for i, cell in enumerate(cells))
    assert table_of(tmp_path, text.encode(encoding)).column("town").texts() == cells


def test_a_guessed_code_page_is_named(tmp_path):
    text = "id;town\n1;Köln\n2;München\n"
    assert "looks like" in table_of(tmp_path, text.encode("cp1252")).account[-1]
    assert "looks like" not in table_of(tmp_path, text.encode()).account[-1]


def test_one_accent_far_down_a_file_decides_its_encoding(tmp_path):
    assert table_of(tmp_path, "a,b\n" + "1,plain\n" * 40_000 + "2,café\n").column("b").text(-1) == "café"


@pytest.mark.parametrize("kinds", [(0, 2), (3, 0), (3, 2), (3, 40), (40, 2), (40, 40)])
@pytest.mark.parametrize("spell", ["word {}".format, "a longer answer {}".format, float, int])
def test_answers_that_first_occur_far_down_are_categories_too(kinds, spell):
    early, late = kinds
    numbers = [i % (early + 1) for i in range(12_000)] + [i % (early + late + 1) for i in range(500)]
    column = Column("x", pl.Series([spell(number) if number else None for number in numbers]))
    codes, _, names = column.categories
    assert [names[code] if code >= 0 else "" for code in codes] == column.texts()
    assert (np.diff(np.bincount(codes[codes >= 0])) <= 0).all()


@pytest.mark.parametrize("space", ["", " ", "\t", "\u00a0", "\u3000"])
def test_a_repeated_header_and_an_empty_row_are_known_under_any_spaces(tmp_path, space):
    rows = "".join(f"r{i},{i % 3}.5\n" for i in range(20))
    table = table_of(tmp_path, f"id,x\n{rows}{space}id{space},x\n{space},{space}\n{rows.replace('r', 'id')}")
    assert table.rows == 40
    assert table.remarks == ["Skipped 1 repeat of the header.", "Skipped 1 empty row."]
