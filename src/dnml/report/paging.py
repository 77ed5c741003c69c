"""A table cut into parts that fit a page, for HTML and LaTeX alike."""

from pathlib import Path
from typing import NamedTuple

from dnml.report.exhibits import ReportTable, cell_text

MOST_ROWS = 300
_MOST_COLUMNS = 120
_PART_COLUMNS, _PART_LETTERS = 12, 85


class TablePart(NamedTuple):
    header: list[str]
    are_text: list[bool]
    rows: list[list[str]]


class PagedTable(NamedTuple):
    parts: list[TablePart]
    is_cut: bool
    """Some rows or columns are in no part."""


def paged(table: ReportTable, most_rows: int = MOST_ROWS) -> PagedTable:
    """`most_rows` counts those of all parts."""
    groups = _column_groups(table)
    rows, parts = table.rows[: max(1, most_rows // len(groups))], []
    header = [title.replace("_", " ") for title in table.header] if table.name == "fit" else table.header
    for columns in groups:
        are_text = [any(isinstance(row[j], str) for row in rows) for j in columns]
        texts = [[cell_text(row[j], table.number_format) for j in columns] for row in rows]
        parts.append(TablePart([header[j] for j in columns], are_text, texts))
    return PagedTable(parts, len(rows) < len(table.rows) or len(header) > _MOST_COLUMNS)


def file_of(table: ReportTable) -> str:
    return "table.csv" if table.name == "fit" else f"tables/{Path(table.name).name}.csv"


def _column_groups(table: ReportTable) -> list[list[int]]:
    """A wide table is cut into even parts, each led by the columns that name its rows."""
    lead = 2 if table.name != "fit" and table.rows and all(isinstance(c, str) for c in table.rows[0][:2]) else 1
    rest = range(lead, min(len(table.header), _MOST_COLUMNS))
    numbers = [(table.header[j], row[j]) for row in table.rows[:1] for j in rest if not isinstance(row[j], str)]
    letters = sum(
        3 + max(len(cell_text(number, table.number_format)), *(min(len(word), 12) for word in title.split(" ")))
        for title, number in numbers
    )
    parts = max(1, -(-len(rest) // (_PART_COLUMNS - lead)), -(-letters // _PART_LETTERS))
    size = max(1, -(-len(rest) // parts))
    return [[*range(min(lead, len(table.header))), *rest[i : i + size]] for i in range(0, max(1, len(rest)), size)]
