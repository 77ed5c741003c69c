"""A Summary for a person at a terminal: the answer on about one screen, or everything."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from dnml.errors import counted
from dnml.report import glossary
from dnml.report.advice import NextStep, false_rivals, next_steps, ranked_notes
from dnml.report.certainty import in_nats
from dnml.report.exhibits import Cell, ReportTable
from dnml.report.fit_exhibits import YARDSTICK
from dnml.report.layout import layout_of
from dnml.report.summary import Summary
from dnml.report.text_tables import Line, printable, short_table, whole_table

WIDTH = 80
_ANSWER_ROWS = 16
_SIZES_SHOWN = 7
_STEPS = 3


def show(selection: Summary, console: Console, verbose: bool, in_python: bool = False, folder: str = "") -> None:
    """`folder` is where the result was written, as a shell takes it."""
    layout, (notes, other_notes), width = layout_of(selection), ranked_notes(selection), min(console.width, WIDTH)
    meanings = glossary.meanings([selection.criterion, *selection.choices])

    def write(lines: Iterable[str], style: str = "") -> None:
        # In Python the sentences stay whole, for programs that look for them.
        say(console, lines, style, None if in_python else width)

    write([selection.verdict], "bold")
    write([selection.grounds])
    write([glossary.NAT if verbose else glossary.NAT_IN_BRIEF] * ("nats" in selection.grounds), "dim")
    write([f"Shown: the level of {selection.level}, as asked."] * bool(selection.level))
    write((f"Note: {note}" for note in notes + other_notes * verbose), "yellow")
    tables = layout.answer if verbose else _joined(layout.answer)
    rows = max(_rows_each(tables), selection.shown_level * (selection.shown_level <= 12))
    for table in tables:
        _print(console, whole_table(table, console.width) if verbose else short_table(table, width, rows))
    steps = next_steps(selection, in_python, folder or "FOLDER")
    if not (in_python or folder):
        steps = [NextStep("--out FOLDER", "For a report with pictures, and files of the results"), *steps]
        steps = [step for step in steps if not step.how.startswith("dnml report")]
    if steps:
        _print(console, [("Try next", "bold")])
        write(f"  {step.why}: {step.how}" for step in steps[: None if verbose else _STEPS])
    if verbose:
        _print(console, [("The evidence", "bold")])
        write([selection.agreement, false_rivals(selection), glossary.CODE_LENGTH])
        write(f"  {name}: {text}." for name, text in meanings.items())
        answered = {table.name for table in layout.answer}
        for table in layout.tables:
            if table.in_terminal and table.rows and table.name not in answered:
                _print(console, whole_table(table, console.width))
    elif layout.curve:
        _print(console, short_table(_evidence(selection), width, 2))
        deciding = f"The criterion {selection.criterion} is {meanings[selection.criterion]}."
        write([false_rivals(selection), deciding, selection.agreement], "dim")
    console.print()
    write(selection.reading, "dim")
    if not verbose:
        how, left = "to_text(verbose=True)" if in_python else "--verbose", len(other_notes)
        more = f"{counted(left, 'more note')}, " * bool(left)
        write([f"{how} adds {more}all tables and what each criterion means."], "dim")


def as_text(selection: Summary, verbose: bool) -> str:
    console = Console(file=(text := io.StringIO()), width=110, force_jupyter=False, color_system=None)
    show(selection, console, verbose, in_python=True)
    return text.getvalue().rstrip()


def say(console: Console, lines: Iterable[str], style: str = "", width: int | None = None) -> None:
    """With a `width`, a line that is too long goes on below, indented."""
    for line in map(printable, filter(None, lines)):
        parts = [line]
        if width and Text(line).cell_len > width:
            indent = " " * (2 + len(line) - len(line.lstrip()))
            first, *rest = Text(line).wrap(console, width - len(indent), overflow="fold")
            parts = [first.plain.rstrip(), *(indent + part.plain.rstrip() for part in rest)]
        for part in parts:
            console.print(Text(part, style), soft_wrap=True)


def _print(console: Console, lines: Iterable[Line]) -> None:
    console.print()
    for text, style in lines:
        console.print(Text(text, style), soft_wrap=True)


def _joined(tables: list[ReportTable]) -> list[ReportTable]:
    """The sizes go beside a description that has a line of words for each group."""
    if len(tables) < 2 or tables[0].name != "sizes":
        return tables
    sizes, words, *others = tables
    if words.header[:-1] != sizes.header[:1] or len(words.rows) != len(sizes.rows):
        return tables
    kept = 3 + ("name" in sizes.header)
    rows = [[*size[:kept], own[1]] for size, own in zip(sizes.rows, words.rows, strict=True)]
    return [replace(sizes, title=words.title, header=[*sizes.header[:kept], words.header[1]], rows=rows), *others]


def _rows_each(tables: Sequence[ReportTable]) -> int:
    """What short tables leave over goes to the long ones."""
    lengths = [len(table.rows) for table in tables]
    fitting = (most for most in range(_ANSWER_ROWS + 1) if sum(min(own, most) for own in lengths) <= _ANSWER_ROWS)
    return max(3, *fitting)


def _evidence(selection: Summary) -> ReportTable:
    """The main curve as numbers, at the runner-up and the sizes nearest to the answer."""
    names = dict.fromkeys([selection.criterion, YARDSTICK])
    curves = {name: own for name in names if (own := in_nats(selection.table, name, selection.deviances))}
    rival = selection.certainty and selection.certainty.runner_up
    nearest = sorted(next(iter(curves.values())), key=lambda size: abs(size - selection.k) * (size != rival))
    sizes = sorted(nearest[:_SIZES_SHOWN])
    rows: list[list[Cell]] = [
        [name, *(curve[size] - min(curve.values()) if size in curve else None for size in sizes)]
        for name, curve in curves.items()
    ]
    is_wide = any(isinstance(cell, float) and cell >= 1e4 for row in rows for cell in row)
    title = f"The evidence: {selection.unit} behind the best"
    return ReportTable(
        "evidence", title, [selection.noun.many, *map(str, sizes)], rows, "", ".0f" if is_wide else ".1f"
    )
