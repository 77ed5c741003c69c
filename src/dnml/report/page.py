"""A Summary as one HTML file that needs no network."""

import base64
from collections.abc import Mapping
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from dnml.report.drawing import svg_of
from dnml.report.exhibits import Exhibit, ReportTable, cell_text
from dnml.report.summary import Summary

MOST_ROWS = 300
MOST_COLUMNS = 12
_MOST_LETTERS = 85


def figures_of(exhibits: list[Exhibit]) -> dict[str, str]:
    return {exhibit.name: svg_of(exhibit) for exhibit in exhibits if not isinstance(exhibit, ReportTable)}


def page_of(selection: Summary, figures: Mapping[str, str]) -> str:
    return _templates().get_template("report.html").render(selection=selection, figures=figures)


def notebook_view(selection: Summary) -> str:
    figures = figures_of(selection.all_exhibits[:1])
    return _templates().get_template("notebook.html").render(selection=selection, figures=figures)


def _column_groups(sheet: ReportTable) -> list[list[int]]:
    """A wide table is cut into even parts that fit a page, each led by the columns that name its rows."""
    lead = 2 if sheet.name != "fit" and sheet.rows and all(isinstance(c, str) for c in sheet.rows[0][:2]) else 1
    rest = range(lead, min(len(sheet.header), 120))
    numbers = [row[j] for row in sheet.rows[:1] for j in rest if not isinstance(row[j], str)]
    letters = sum(3 + len(cell_text(number, sheet.number_format)) for number in numbers)
    parts = max(1, -(-len(rest) // (MOST_COLUMNS - lead)), -(-letters // _MOST_LETTERS))
    size = max(1, -(-len(rest) // parts))
    return [[*range(min(lead, len(sheet.header))), *rest[i : i + size]] for i in range(0, max(1, len(rest)), size)]


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("dnml.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {
        "cell": cell_text,
        "column_groups": _column_groups,
        "base64": lambda text: base64.b64encode(text.encode()).decode(),
    }
    environment.tests["sheet"] = lambda exhibit: isinstance(exhibit, ReportTable)
    environment.globals["most_rows"] = MOST_ROWS
    return environment
