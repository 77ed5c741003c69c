"""What a file declares about itself is honoured, and damage is named."""

import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from scipy import sparse
from scipy.io import mmwrite
from support import refusal, write_csv

from dnml import InputError, limits
from dnml.io import sources
from dnml.io.matrices.files import parse_matrix
from dnml.io.reading import Reading
from dnml.io.tables.choosing import ColumnSpec, choose_columns, judge_category, judge_measurement
from dnml.io.tables.files import read_table

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)).round(2), columns=["a", "b"])


def chosen(path, judge=judge_measurement):
    return choose_columns(read_table(path), ColumnSpec(), judge)


@pytest.mark.parametrize("name", [None, "plot"])
def test_the_index_of_pandas_names_the_rows(tmp_path, name):
    pytest.importorskip("pyarrow")
    (kept := FRAME[FRAME.a > 0].rename_axis(name)).to_parquet(tmp_path / "x.parquet")
    found = chosen(tmp_path / "x.parquet")
    assert (found.names, found.id.texts()) == (["a", "b"], list(map(str, kept.index)))


@pytest.mark.parametrize(
    ("display", "first", "date"),
    [("%tm", 721, "2020-02"), ("%tq", 241, "2020-04"), ("%tw", 3121, "2020-01-08"), ("%tdCCYY", 21916, "2020-01-02")],
)
def test_the_dates_of_stata_are_dates(tmp_path, display, first, date):
    frame = FRAME.assign(when=first + np.arange(60.0) ** 2 % 37)
    pyreadstat.write_dta(frame, tmp_path / "x.dta", variable_format={"when": display})
    found = chosen(tmp_path / "x.dta")
    assert (found.set_aside, found.table.column("when").text(0)) == ({"when": "dates"}, date)


def test_a_code_for_missing_is_found_in_single_precision(tmp_path):
    pd.DataFrame({"x": np.float32([1.5, -99.9, 2])}).to_stata(tmp_path / "x.dta", write_index=False)
    numbers = read_table(tmp_path / "x.dta", Reading(missing=("-99.9",))).column("x").numbers
    np.testing.assert_array_equal(numbers, [1.5, np.nan, 2])


def test_the_levels_of_spss_and_its_labels_of_strings(tmp_path):
    frame = FRAME.assign(job=11.0 + np.arange(60) % 15, sex=["M", "F", "F"] * 20)
    declared = {"variable_measure": {"job": "nominal", "a": "nominal"}}
    labels = {"sex": {"M": "male", "F": "female"}}
    pyreadstat.write_sav(frame, file := tmp_path / "x.sav", variable_value_labels=labels, **declared)
    assert (chosen(file).names, chosen(file, judge_category).names) == (["a", "b"], ["job", "sex"])
    assert read_table(file).column("sex").categories[1:] == (["f", "m"], ["female", "male"])


@pytest.mark.parametrize(("suffix", "write"), [(".por", pyreadstat.write_por), (".xpt", pyreadstat.write_xport)])
def test_portable_files(tmp_path, suffix, write):
    write(FRAME, file := tmp_path / f"x{suffix}")
    np.testing.assert_allclose(read_table(file).column("b").numbers, FRAME.b)


@pytest.mark.parametrize("skip_rows", [None, 2])
def test_hidden_sheets_are_passed_over_and_merged_cells_fill_their_rows(tmp_path, skip_rows):
    sheet = (book := openpyxl.Workbook()).active
    rows = [["Trial"], ["arm", "x", "y"], ["drug", 1, 2], [None, 3, 4], ["placebo", 5], [None, 7, 8]]
    for row in [[], *rows]:
        sheet.append([None, *row])
    for cells in ("B2:D2", "B4:B5", "B6:B7", "C6:D6"):
        sheet.merge_cells(cells)
    (hidden := book.create_sheet("Lookup")).sheet_state, hidden["A1"], hidden["J50"] = "hidden", 1, 2
    book.save(tmp_path / "x.xlsx")
    table = read_table(tmp_path / "x.xlsx", Reading(skip_rows=skip_rows))
    assert (table.column("arm").texts(), table.column("y").texts()) == (["drug"] * 2 + ["placebo"] * 2, list("2458"))


@pytest.mark.parametrize("words", [["½", "m²", "±"], ["é", "â€™", "Ã©t"]])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_unicode_with_odd_signs_is_still_unicode(tmp_path, words, encoding):
    (tmp_path / "x.csv").write_text("id,word\n" + "".join(f"{i},{words[i % 3]}\n" for i in range(6)), encoding)
    assert read_table(tmp_path / "x.csv").column("word").texts() == words * 2


MATRIX = np.random.default_rng(0).poisson(1, (6, 6))
SAVERS = {
    ".mtx": lambda stream: mmwrite(stream, sparse.csr_array(MATRIX)),
    ".npz": lambda stream: sparse.save_npz(stream, sparse.csr_array(MATRIX)),
    ".npy": lambda stream: np.save(stream, MATRIX),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", SAVERS)
def test_a_damaged_matrix_is_read_or_named(suffix):
    SAVERS[suffix](stream := io.BytesIO())
    rng, messages = np.random.default_rng(0), []
    for _ in range(150):
        content, place = bytearray(stream.getvalue()), rng.integers(len(stream.getvalue()))
        content[place : place + rng.integers(9)] = [bytes(4), rng.bytes(1), b""][rng.integers(3)]
        try:
            parse_matrix("x", bytes(content), suffix)
        except InputError as error:
            messages.append(str(error))
    assert len(messages) > 30
    assert all(message.startswith("x ") for message in messages)


@pytest.mark.parametrize("scale", [1e160, 1e-160, 1e-300])
@pytest.mark.parametrize("command", ["rank", "dependencies", "regress --target a"])
def test_extreme_magnitudes_are_refused(tmp_path, scale, command):
    file = write_csv(tmp_path / "x.csv", "ab", (FRAME * [scale, 1]).values.tolist())
    assert "Column 'a' of x.csv has values of size" in refusal(*command.split(), file)


def test_a_packed_file_is_measured_before_it_is_held(tmp_path, monkeypatch):
    (file := tmp_path / "x.csv.gz").write_bytes(gzip.compress(content := b"1,2\n" * 50_000))
    monkeypatch.setattr(sources, "_MOST_UNMEASURED", 1_000)
    assert sources.read_bytes(file) == content
    monkeypatch.setattr(sources, "MOST_BYTES", 150_000)
    assert "limit for one file" in refusal("classes", file)


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/jobs/7", {"jobs/7/memory.max": "max", "jobs/memory.max": "5000000"}),
        ("4:memory:/docker/a1", {"memory/memory.limit_in_bytes": "5000000"}),
    ],
)
def test_the_memory_of_a_container_is_its_limit(tmp_path, monkeypatch, own, files):
    for name, text in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(limits, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "_GROUPS", tmp_path)
    assert limits.memory() == 5_000_000


def test_the_folders_of_a_partitioned_table_are_a_column(tmp_path):
    for town, part in (("Le%20Mans", FRAME[:2]), ("Saint-Denis", FRAME[2:3])):
        (tmp_path / f"town={town}").mkdir()
        pl.DataFrame(part.to_dict("list")).write_parquet(tmp_path / f"town={town}/0.parquet")
    assert read_table(tmp_path).column("town").texts() == ["Le Mans", "Le Mans", "Saint-Denis"]
