"""Tables whose rows are not samples. Every command reads such a table knowingly, or stops and names its shape."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from itertools import permutations

import numpy as np
import polars as pl

from dnml.arrays import Floats
from dnml.errors import InputError
from dnml.io.spelling import words_of
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import Kind, is_named_as_id, kind_of
from dnml.io.tables.table import Table


class Shape(Enum):
    LONG = auto()
    """A row for each subject and variable."""
    WORD_COUNTS = auto()
    """A row for each document and word."""
    TRAJECTORIES = auto()
    """One value for each subject and time."""
    STACKED = auto()
    """Several series in the same columns, so that times repeat."""
    FREQUENCIES = auto()
    """A row for each value or pattern, with how often it occurs."""
    CORRELATIONS = auto()
    """Or covariances, or other similarities."""
    DISTANCES = auto()


# What each kind of command can read. One that learns a shape adds it to its own set.
ROWS = frozenset({Shape.STACKED})
SAMPLES = ROWS | {Shape.TRAJECTORIES}
"""Of one column, in any order."""
SERIES = frozenset({Shape.FREQUENCIES, Shape.TRAJECTORIES})
"""Counts over time can look like frequencies."""
DOCUMENTS = ROWS | {Shape.CORRELATIONS, Shape.FREQUENCIES}
PREDICTORS = frozenset(Shape) - {Shape.CORRELATIONS, Shape.DISTANCES}
"""A regression takes a subject, an item or a time as one more predictor."""

_VARIABLE = re.compile(
    r"(item|variable|question|measure|metric|indicator|analyte|parameter|feature|attribute|gene|protein|"
    r"metabolite|marker|trait|test|otu|taxon|key|name)( (id|name|code|no|number))?"
)
_VALUE = re.compile(r"value|val|resp|response|answer|score|result|rating")
_WORD = re.compile(r"(word|term|token|lemma|stem|ngram|bigram)( ?id)?")
_COUNT = re.compile(r"n|counts?|freq|frequency|frequencies|tally|occurrences|(n|no|num|number) of .*")
_TIME = re.compile(
    r"t|time|time ?(point|stamp)|step|period|date|day|week|month|quarter|year|yr|mon|qtr|season|weekday|hour|minute|"
    r"wave|visit|occasion"
)
_SEASON = r"(?i)^(q[1-4]|m\d\d|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*|spring|summer|autumn|fall|winter)$"
_SUBJECT = re.compile(r"subject|person|respondent|user|student|sample|case|unit|doc|document|series|sequence")
_MOST_COLUMNS = 12
"""A table that is long or holds frequencies has few columns."""
_LEAST_COINCIDENCES = 8
"""Rows that are all different show a design once chance would have made this many pairs of them alike."""
_AS_IT_IS = "If its rows are the samples after all, say so by naming columns with --columns."


def require_shape(
    table: Table, reads: Collection[Shape], columns: Sequence[Column] | None = None, flag: str = "--columns"
) -> None:
    """`reads` are the shapes that the caller can read, `columns` those in question, and `flag` how it names some."""
    columns = table.columns if columns is None else columns
    for finder, shapes in _FINDERS.items():
        if not set(shapes) <= set(reads) and (finder is _pairwise or not table.is_array):
            for shape, message in finder(table, columns):
                if shape not in reads:
                    raise InputError(
                        f"{table.name} " + message.replace(_AS_IT_IS, _AS_IT_IS.replace("--columns", flag))
                    )


def shape_of_square(values: Floats) -> Shape | None:
    """Either triangle, and the diagonal, may be blank."""
    if values.ndim != 2 or values.shape[0] != values.shape[1] or len(values) < 4:
        return None
    # A corner is enough to tell.
    values = values[:200, :200]
    upper, lower = (side[np.triu_indices(len(values), 1)] for side in (values, values.T))
    cells, diagonal = np.fmax(upper, lower), values.diagonal()
    with np.errstate(all="ignore"):
        is_symmetric = not (np.abs(upper - lower) > 1e-6 * np.abs(cells)).any()
    # Mostly zeros, or two values, make a network.
    if not is_symmetric or np.mean(np.abs(cells) > 0) < 0.7 or len(np.unique(cells)) < 3:
        return None
    if not (np.abs(diagonal) > 1e-7).any() and not (cells < 0).any():
        return Shape.DISTANCES
    return Shape.CORRELATIONS


def about_square(shape: Shape) -> str:
    what = "distance" if shape is Shape.DISTANCES else "correlation, covariance or similarity"
    other = "for a network of ties, use `dnml blocks`" if shape is Shape.DISTANCES else "for factors, use `dnml rank`"
    return (
        f"looks like a {what} matrix: it is square and symmetric, so its rows are not samples. Give the table that "
        f"it was computed from; {other}. {_AS_IT_IS}"
    )


Found = Iterator[tuple[Shape, str]]


def _pairwise(table: Table, columns: Sequence[Column]) -> Found:
    if 0 <= len(columns) - table.rows <= 3 and table.rows >= 4:
        # An upper triangle leaves its first column empty, and a lower one its last.
        numeric = [column for column in columns if column.is_numeric or not len(column.strays)]
        spare = len(numeric) - table.rows
        for first in {0, spare} if spare >= 0 else ():
            corner = np.array([column.numbers[:200] for column in numeric[first : first + table.rows][:200]])
            if shape := shape_of_square(corner):
                yield shape, about_square(shape)


def _long(table: Table, columns: Sequence[Column]) -> Found:
    if not 2 <= len(columns) <= _MOST_COLUMNS or table.rows < 12 or any(map(_is_prose, columns)):
        return
    keys = [column for column in columns if _is_key(column)]
    values = [column for column in columns if _is(_VALUE, column)]
    words = [column for column in keys if _is(_WORD, column)]
    if words and len(keys) > 1 and words[0].distinct > 12:
        document = next(column for column in keys if column is not words[0])
        yield _long_format(Shape.WORD_COUNTS, document, words[0])
    variables = [column for column in keys if _is(_VARIABLE, column) and not (values and column is values[0])]
    subjects = [column for column in keys if _is_subject(column) and column not in (*variables, *values)]
    if values and variables and (subjects or (len(columns) == 2 and words_of(values[0].name) == "value")):
        yield _long_format(Shape.LONG, subjects[0] if subjects else None, variables[0])
    for subject, key in sorted(permutations(keys, 2), key=lambda pair: (not _is_subject(pair[0]), -pair[0].distinct)):
        is_named = _is_subject(subject) or key in variables or bool(values)
        is_many = subject.distinct >= 20 and not is_time(subject)
        has_names = not (subject.is_numeric and key.is_numeric) or _is_subject(subject) or _is_triplets(columns)
        if (is_named or is_many) and has_names and _is_design([subject, key]):
            others = (column for column in columns if column not in (subject, key))
            varying = [column for column in others if not _follows(column, subject) and not _follows(column, key)]
            if 1 <= len(varying) <= (3 if key in variables else 1):
                is_timed = is_time(key) or is_time(subject)
                yield _long_format(Shape.TRAJECTORIES if is_timed else Shape.LONG, subject, key)
                return


def _long_format(shape: Shape, subject: Column | None, key: Column) -> tuple[Shape, str]:
    row = repr(subject.name) if subject else "sample"
    what = "a document-word-count table in long format" if shape is Shape.WORD_COUNTS else "a table in long format"
    return shape, (
        f"looks like {what}, with a row for each {row} and {key.name!r}. Make it wide, with a row for each {row} "
        f"and a column for each {key.name!r} (pivot_table in pandas, pivot_wider in R, or a pivot table in a "
        f"spreadsheet). {_AS_IT_IS}"
    )


def _stacked(table: Table, columns: Sequence[Column]) -> Found:
    if not (clocks := [column for column in columns[:100] if is_time(column)]) or table.rows < 12:
        return
    if len(clocks) == 1 and words_of(clocks[0].name) in ("year", "yr", "day"):
        clocks += [column for column in columns[:100] if column not in clocks and _is_cycle(column)][:1]
    # Year and month each repeat in one series, but not together.
    times = pl.DataFrame([column.cells.alias(str(j)) for j, column in enumerate(clocks)])
    if times.n_unique() > 0.6 * table.rows:
        return
    groups = [column for column in columns[:100] if column not in clocks and _is_key(column, least=5)]
    group = next((column for column in groups if _is_design([column, *clocks])), None)
    moments = times.select(pl.struct(pl.all()).rle_id()).to_series()
    is_dated = any(not c.is_numeric and c.cells.head(20).str.contains(r"\d{4}").any() for c in clocks)
    if group or (is_dated and moments.n_unique() > 1.5 * times.n_unique()):
        each = f", once for each {group.name!r}" if group else ""
        yield Shape.STACKED, (
            f"holds several stacked series: the dates or times in {clocks[0].name!r} repeat{each}. "
            "Keep the rows of one series, or give each series a column."
            + (f" `dnml order` takes them together with --sequence {group.name!r}." if group else "")
        )  # fmt: skip


def _frequencies(table: Table, columns: Sequence[Column]) -> Found:
    if not 2 <= len(columns) <= _MOST_COLUMNS or table.rows < 4:
        return
    whole = [column for column in columns if _is_tally(column)]
    named = [column for column in whole if _is(_COUNT, column)]
    for count in named or whole[-1:]:
        others = [
            column
            for column in columns
            if column is not count and not _is_share_of(column, count) and column.name != "column 1"
        ]
        if not others or any(is_time(column) or _is_subject(column) for column in others):
            continue
        if len(others) == 1 and lists_values(others[0]) and (named or _has_one_peak(others[0], count)):
            yield Shape.FREQUENCIES, (
                f"looks like a frequency table: {count.name!r} says how often each value of {others[0].name!r} "
                f"occurs. Give {count.name!r} as --weights to distribution, or repeat each row that many times "
                "(numpy.repeat, or uncount in R). "
                f"If the counts themselves are the data, add --column {count.name!r}."
            )  # fmt: skip
        elif named and len(others) > 1 and all(map(_is_key, others)) and _is_design(others, least=3):
            yield Shape.FREQUENCIES, (
                f"looks like a frequency table: each pattern has one row, and {count.name!r} says how often it "
                f"occurs. Give {count.name!r} as --weights to classes or clusters, or repeat each row that many "
                f"times. If the rows are the samples after all, leave that column out with --ignore."
            )  # fmt: skip


_FINDERS = {
    _pairwise: (Shape.CORRELATIONS, Shape.DISTANCES),
    _stacked: (Shape.STACKED,),
    _long: (Shape.LONG, Shape.WORD_COUNTS, Shape.TRAJECTORIES),
    _frequencies: (Shape.FREQUENCIES,),
}


def _is(pattern: re.Pattern[str], column: Column) -> bool:
    return bool(pattern.fullmatch(words_of(column.name)))


def is_time(column: Column) -> bool:
    return _is(_TIME, column) or (not column.is_numeric and kind_of(column) is Kind.DATE)


def _is_cycle(column: Column) -> bool:
    """Months, quarters, weeks or hours under any name: they count up row by row, and start again."""
    if not column.is_numeric:
        return bool(column.cells.head(50).cast(pl.String).str.contains(_SEASON).all())
    is_counting = np.mean(np.diff(column.numbers[:500]) == 1) > 0.7
    return bool(is_counting and column.distinct in (4, 12, 24, 52, 53)) and not _is_subject(column)


def _is_subject(column: Column) -> bool:
    return _is(_SUBJECT, column) or is_named_as_id(column.name)


def _is_prose(column: Column) -> bool:
    if column.is_numeric or column.cells.dtype != pl.String:
        return False
    words = column.cells.head(500).drop_nulls()
    return words.str.count_matches(" ").sum() > 1.5 * len(words) and words.n_unique() > len(words) / 4


def _is_key(column: Column, least: float = 1.5) -> bool:
    """Names or whole numbers without blanks, each in `least` rows on average."""
    if column.is_numeric and not is_time(column) and (column.numbers[:500] % 1 != 0).any():
        return False
    return not column.cells.has_nulls() and 1 < column.distinct <= len(column.cells) / least


def _is_tally(column: Column) -> bool:
    if not column.is_numeric or column.numbers[0] % 1:
        return False
    return bool(((column.numbers % 1 == 0) & (column.numbers >= 0) & (column.numbers < 1e15)).all())


def _is_triplets(columns: Sequence[Column]) -> bool:
    """Row, column and count, with the zeros left out."""
    if len(columns) != 3 or not _is_tally(columns[2]) or columns[2].numbers.min() < 1:
        return False
    return columns[0].distinct * columns[1].distinct > 1.2 * len(columns[0].cells)


def _combinations(columns: Sequence[Column]) -> int:
    return pl.DataFrame([column.cells.alias(str(j)) for j, column in enumerate(columns)]).n_unique()


def _follows(column: Column, key: Column) -> bool:
    return _combinations([key, column]) <= _combinations([key])


def _is_design(keys: Sequence[Column], least: float = _LEAST_COINCIDENCES) -> bool:
    """Whether each combination has one row, where independent columns would often have repeated one."""
    rows = len(keys[0].cells)
    chance = np.prod([((key.cells.unique_counts().to_numpy() / rows) ** 2).sum() for key in keys])
    expected = rows**2 / 2 * chance
    return bool(expected >= least and rows - _combinations(keys) <= min(expected / 20, rows / 50))


def _is_share_of(column: Column, count: Column) -> bool:
    """A percentage or a running total beside the counts."""
    if not column.is_numeric or np.isnan(column.numbers).any() or column.numbers.max() <= 0 or not count.numbers.any():
        return False
    is_named = bool(re.search(r"%|percent|pct|share|prop|cum|relative", column.name, re.IGNORECASE))
    return is_named or bool(np.allclose(column.numbers / column.numbers.max(), count.numbers / count.numbers.max()))


def lists_values(column: Column) -> bool:
    """Each value or interval once, in order."""
    if column.distinct + len(column.strays) * column.is_numeric < len(column.cells):
        return False
    if not column.is_numeric:
        return bool(
            column.cells.cast(pl.String).str.contains(r"\d\s*(-|\u2013|to|,)\s*-?\d").sum() > column.distinct / 2
        )
    steps = np.diff(column.numbers[~np.isnan(column.numbers)])
    return bool((steps > 0).all() or (steps < 0).all())


def _has_one_peak(values: Column, count: Column) -> bool:
    """Without a telling name, counts give themselves away by rising and falling once over evenly spaced values."""
    counts, steps = count.numbers, np.diff(values.numbers[~np.isnan(values.numbers)])
    if not 5 <= len(counts) <= 100 or (len(steps) and np.mean(np.isclose(steps, steps[0])) < 0.8):
        return False
    thins_out = counts[-1] <= counts.max() / 5 and counts.max() >= 20
    return bool(thins_out and np.abs(np.diff(counts)).sum() <= 1.25 * (2 * counts.max() - counts[0] - counts[-1]))
