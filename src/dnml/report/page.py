"""A Summary as one HTML file that needs no network, and as a notebook's output."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dnml.report import glossary
from dnml.report.advice import false_rivals, next_steps, ranked_notes
from dnml.report.bibtex import bibtex_of
from dnml.report.drawing import png_of, svg_of
from dnml.report.exhibits import Chart, Exhibit, Picture, ReportTable
from dnml.report.latex import latex_of
from dnml.report.layout import answer_tables, layout_of
from dnml.report.paging import MOST_ROWS, file_of, paged
from dnml.report.points import SHAPES, looks_at, point_view
from dnml.report.summary import Summary

MOST_BYTES = 4_500_000
_MOST_VECTOR_BYTES = 400_000
_FEW_ROWS = 40


def figures_of(exhibits: Sequence[Exhibit]) -> dict[str, str]:
    return {exhibit.name: svg_of(exhibit) for exhibit in exhibits if not isinstance(exhibit, ReportTable)}


def page_of(selection: Summary, figures: Mapping[str, str]) -> str:
    """If it would be too large, its tables are cut shorter."""
    shared, script = _context(selection, figures, bool(selection.run and selection.run.in_python)), _script()
    picture, fitted = shared["layout"].picture, selection.exhibits_at(selection.fitted_groups)
    # The script recolours the answer's own chart, whatever level is shown first.
    chart = next((own for own in fitted if isinstance(own, Chart) and picture and own.name == picture.name), None)
    view = point_view(selection, chart) if chart else None
    levels = {size: answer_tables(selection.exhibits_at(size)) for size in selection.level_sizes}
    render = partial(
        _templates().get_template("report.html").render, **shared, script=script, view=view, chart=chart, shapes=SHAPES,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(), levels=levels,
        colourings=_colourings(selection) if chart and chart.has_rows and view else {},
        bibtex=bibtex_of(selection.references),
    )  # fmt: skip
    for most_rows in (MOST_ROWS, _FEW_ROWS, 5):
        page = render(most_rows=most_rows, few_rows=min(most_rows, _FEW_ROWS))
        if len(page.encode(errors="replace")) <= MOST_BYTES:
            break
    return page


def notebook_view(selection: Summary) -> str:
    template = _templates().get_template("notebook.html")
    return template.render(**_context(selection, {}, True), most_rows=_FEW_ROWS, few_rows=_FEW_ROWS)


def _context(selection: Summary, figures: Mapping[str, str], in_python: bool) -> dict[str, Any]:
    (notes, other_notes), (headline, stop, rest) = ranked_notes(selection), selection.verdict.partition(". ")
    return {
        "selection": selection,
        "headline": headline + stop.strip(),
        "sequel": rest,
        "layout": layout_of(selection),
        "notes": notes,
        "other_notes": other_notes,
        "false_rivals": false_rivals(selection),
        "steps": next_steps(selection, in_python),
        "meanings": glossary.meanings([selection.criterion, *selection.choices]),
        "source_of": cache(partial(_source_of, figures)),
    }


def _colourings(selection: Summary) -> dict[int, dict[str, Any]]:
    """By level: the group of each part, and the look of each group."""
    if not (selection.hierarchy and selection.level_sizes):
        return {}
    levels = zip(selection.level_sizes, selection.hierarchy.groups, strict=True)
    return {size: {"groups": groups.tolist(), "looks": looks_at(selection, size)} for size, groups in levels}


def _source_of(figures: Mapping[str, str], picture: Picture) -> str:
    svg = figures.get(picture.name) or svg_of(picture)
    return _data_address(svg if len(svg) <= _MOST_VECTOR_BYTES else png_of(picture))


def _data_address(image: str | bytes) -> str:
    kind, content = ("svg+xml", image.encode()) if isinstance(image, str) else ("png", image)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _script() -> str:
    return _templates().get_template("report.js").render()


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("dnml.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"paged": paged, "latex": latex_of, "file": file_of, "address": _data_address}
    # A line must not break inside a flag.
    environment.filters["at_flags"] = re.compile(r"((?<= )--[a-z][a-z-]{,24})").split
    environment.globals["glossary"] = glossary
    return environment
