"""The answer comes first, and fits the screen."""

import io
import re
from dataclasses import replace
from pathlib import Path

import pytest
from rich.cells import cell_len
from rich.console import Console

import dnml
from dnml.report.exhibits import ReportTable
from dnml.report.glossary import MEANINGS
from dnml.report.terminal import show

SAVED = sorted(Path(__file__).parents[1].glob("fixtures/format-1/*.dnml"))


def screen(selection, verbose=False, width=120):
    show(selection, Console(file=(text := io.StringIO()), width=width), verbose)
    return text.getvalue()


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_every_model_fits_the_screen_and_explains_its_criteria(path):
    selection = dnml.load(path).selection_
    lines = screen(selection).splitlines()
    assert selection.verdict.startswith(lines[0])
    assert max(map(cell_len, lines)) <= 80
    assert len(lines) <= 48
    assert selection.choices.keys() <= MEANINGS.keys()


def test_the_groups_come_before_the_advice_and_the_evidence(nested):
    places = [nested[2].index(words) for words in ("support 4 clusters", "A nat", "height_cm", "Try next", "The evid")]
    assert places == sorted(places)
    assert "Fit table" not in nested[2]
    assert "Fit table" in screen(dnml.load(nested[1]).selection_, verbose=True)


def test_the_sizes_of_classes_stand_beside_their_answers():
    selection = dnml.load(SAVED[0].with_name("classes.dnml")).selection_
    assert re.search(r"class +rows +share +most telling answers", screen(selection))


def test_notes_are_few_and_doubts_come_first(nested):
    remarks = [f"Column {name} is odd." for name in "abc"]
    notes = ["The blocks save 12.0 nats.", *remarks, "The minimum is at the edge: a larger K may be better."]
    selection = replace(dnml.load(nested[1]).selection_, notes=notes)
    shown = [line.removeprefix("Note: ") for line in screen(selection).splitlines() if line.startswith("Note")]
    assert shown == [notes[-1], *remarks[:2]]
    assert "2 more notes" in screen(selection)
    assert all(note in screen(selection, verbose=True) for note in notes)


@pytest.mark.parametrize("width", [40, 80])
def test_a_large_table_is_cut_and_says_so(nested, width):
    rows = [["年齢 " * 30, *(1234.5 * j for j in range(30))]] * 50
    table = ReportTable("means", "Means", ["column", *(f"cluster {j}" for j in range(30))], rows)
    text = screen(replace(dnml.load(nested[1]).selection_, exhibits=[table]), width=width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert "34 more rows and" in text
