"""What a column is: an ID, a date, free text, a category or a measurement."""

import re
from enum import Enum

import numpy as np
import polars as pl

from dnml.io.spelling import words_of as words_of
from dnml.io.tables.columns import Column, varies
from dnml.io.tables.table import Table

MOST_CODES = 12
"""A numeric column with more different values than this is a measurement."""

_ID_NAME = re.compile(
    r"(.* )?(id|uuid|identifier)|id .*|(case|resp|response|respondent|subject|sample|user|row|record) ?"
    r"(id|no|nr|num|number|names?|code)?|participant|patient|names?|index|key|no|nr|obs|serial|unnamed 0"
)
_DATE = (
    r"(?i)^(\d{4}[-/.]\d{1,2}([-/.]\d{1,2})?([T ].*)?|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}([, ].*)?|\d{1,2}:\d\d.*|"
    r"(\w+,? )?(\d{1,2}(st|nd|rd|th|\.)?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[- ,]+\d.*)$"
)
_GLANCE = 2_000


class Kind(Enum):
    """The value is the reason given for setting such a column aside."""

    EMPTY = "empty"
    CONSTANT = "constant"
    ID = "an identifier"
    DATE = "dates"
    FREE_TEXT = "free text"
    WORDS = "text"
    CODES = "only a few different values"
    MEASUREMENT = "a measurement"


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(words_of(name)))


def kind_of(column: Column, as_given: bool = False) -> Kind:
    """`as_given` is for a column that the user picked: only its values count, and only as far as they must."""
    if column.level == "index" and not as_given:
        return Kind.DATE if not column.is_numeric and _unusable_text(column) is Kind.DATE else Kind.ID
    if column.is_numeric:
        return _numeric_kind(column, as_given)
    if not as_given and (kind := _unusable_text(column)):
        return kind
    if column.distinct > 100:
        return Kind.WORDS
    return {0: Kind.EMPTY, 1: Kind.CONSTANT}.get(len(column.categories.keys), Kind.WORDS)


def identifier(table: Table) -> Column | None:
    """The column that names the rows, if there clearly is one."""
    if table.is_array:
        return None
    named = [column for column in table.columns if is_named_as_id(column.name)]
    named += [column for column in table.columns if column.level == "index"]
    leading = table.columns[:3] if len(table.columns) > 1 else []
    for column in [*named, *leading]:
        if kind_of(column) is Kind.ID and column.cells.n_unique() >= 0.9 * table.rows:
            return column
    return None


def _numeric_kind(column: Column, as_given: bool) -> Kind:
    values = column.numbers[~np.isnan(column.numbers)]
    if not varies(values) and not len(column.strays):
        return Kind.CONSTANT
    few = len(np.unique(values[:_GLANCE])) <= MOST_CODES and column.distinct <= MOST_CODES
    if not as_given and (values[:_GLANCE] % 1 == 0).all():
        counts_rows = len(values) >= 10 and bool((np.diff(values) == 1).all())
        name = words_of(column.name)
        numbered = name == "column 1" and bool((np.diff(values) > 0).all())
        if counts_rows or numbered or (_ID_NAME.fullmatch(name) and (not few or column.distinct == len(values))):
            return Kind.ID
        if not few and re.search(r"\b(date|timestamp)\b", name):
            return Kind.DATE
    return Kind.CODES if few or column.is_declared_category else Kind.MEASUREMENT


def _unusable_text(column: Column) -> Kind | None:
    words = column.cells.head(_GLANCE).cast(pl.String).str.strip_chars().drop_nulls()
    words = words.filter(words != "")
    if len(words) < 2:
        return None
    if words.str.contains(_DATE).sum() > 0.8 * len(words):
        return Kind.DATE
    varied, named = words.n_unique() / len(words), is_named_as_id(column.name)
    if varied > 0.9 and (named or len(words) >= 8):
        is_prose = words.str.count_matches(" ").sum() > 3 * len(words)
        return Kind.FREE_TEXT if is_prose and not named else Kind.ID
    if words.n_unique() > 60 or (varied > 0.5 and len(words) >= 20):
        return Kind.ID if named else Kind.FREE_TEXT
    return None
