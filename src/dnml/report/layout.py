"""Which exhibits make the answer, which the evidence, and which the rest. Every medium keeps that order."""

from collections.abc import Sequence
from typing import NamedTuple

from dnml.report.exhibits import Exhibit, Picture, ReportTable
from dnml.report.fit_exhibits import CURVES
from dnml.report.summary import Summary

_BARE_COLUMNS = 5
_DESCRIPTIONS = ("marks", "means", "profiles")


class ReportLayout(NamedTuple):
    picture: Picture | None
    """The best one of the groups."""
    answer: list[ReportTable]
    curve: Picture | None
    """The deciding criterion, and BIC."""
    other_curves: list[Picture]
    other_pictures: list[Picture]
    tables: list[ReportTable]
    """All of them, in full."""


def layout_of(selection: Summary) -> ReportLayout:
    exhibits = selection.all_exhibits
    pictures = [own for own in exhibits if not isinstance(own, ReportTable)]
    curves, others = ([own for own in pictures if (own.name in CURVES) is is_curve] for is_curve in (True, False))
    curve = curves.pop(0) if curves and curves[0].name == CURVES[0] else None
    tables = [own for own in exhibits if isinstance(own, ReportTable)]
    answer = answer_tables([*selection.exhibits_at(selection.shown_level), *selection.resampling_tables])
    return ReportLayout(others.pop(0) if others else None, answer, curve, curves, others, tables)


def answer_tables(exhibits: Sequence[Exhibit]) -> list[ReportTable]:
    """A family's first table, and those that say that they lead. Sizes bring the next that describes them."""
    tables = [own for own in exhibits if isinstance(own, ReportTable) and own.rows]
    short = [own for own in tables if own.in_terminal]
    first = short[:1]
    if first and first[0].name == "sizes":
        # A marked row is the winner among models, which is evidence.
        is_bare = len(first[0].header) <= _BARE_COLUMNS
        others = [own for own in short[1:] if own.name in _DESCRIPTIONS or (is_bare and own.marked_row is None)]
        first += others[:1]
    return [own for own in tables if own in first or own.leads]
