"""Which columns the states emit, and as what."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError, unknown
from dnml.families.states.model.data import Roles, Sequences
from dnml.families.states.options import StateOptions
from dnml.families.states.steps import Steps, steps_of
from dnml.interface.request import columns_of, names_from
from dnml.interface.timeline import judge_signal
from dnml.io.spelling import words_of
from dnml.io.tables.choosing import SelectedColumns, choose_columns
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import MOST_CODES
from dnml.io.tables.panels import repeated_subject
from dnml.io.tables.shapes import SERIES, Shape, is_time
from dnml.io.tables.table import Table, named_columns
from dnml.limits import require_categories, require_magnitude, require_memory, require_rows
from dnml.mixture.fitted import Items
from dnml.mixture.model.gaussian.data import Scaling, prepare
from dnml.mixture.model.gaussian.forms import FORMS, SCALED

MOST_ROWS = 2_000_000
CATEGORICAL, POISSON = "categorical", "poisson"
_LEAST_ROWS = 10
_LONGEST_SCALE = 7
_MOST_CORRELATED = 30
_ROWS_PER_COVARIANCE = 30
"""Fresh starts have full covariances only if there are this many rows for each number in one."""


class Prepared(NamedTuple):
    chosen: SelectedColumns
    sequence: str | None
    steps: Steps
    data: Sequences
    keys: list[list[str]]
    names: list[list[str]]
    """Of each column's categories; none for a column that is never read so."""
    notes: list[str]


def prepared(table: Table, options: StateOptions, lengths: Any = None) -> Prepared:
    require_rows(table.name, table.rows, _LEAST_ROWS)
    if table.rows > MOST_ROWS:
        raise InputError(f"{table.name} has {table.rows:,} rows, and the limit is {MOST_ROWS:,}. Fit to a part of it.")
    told = {
        kind: [column.name for column in named_columns(table, names_from(getattr(options, kind)))]
        for kind in ("categories", "counts", "measurements")
    }
    also = [name for names in told.values() for name in names]
    if twice := [name for name in also if also.count(name) > 1]:
        raise InputError(f"Column {twice[0]!r} is named under two of --categories, --counts and --measurements.")
    sequence, notes = _sequence_of(table, options, lengths)
    reserved = {sequence: "names the sequences"} if sequence else {}
    choice, shapes = columns_of(options), SERIES | {Shape.STACKED}
    if sequence and not choice.columns:
        counters = [name for name in _counters(table, sequence) if name not in also]
        reserved |= dict.fromkeys(counters, "counts the steps")
        # Numbered items count up too, so it takes the user's word or an age to make such a table a panel.
        if any(options.sequence is not None or "age" in words_of(name).split() for name in counters):
            shapes |= {Shape.LONG}
    choice = replace(choice, reserved=reserved, also=also, shapes=shapes)
    chosen = choose_columns(table, choice, lambda c, kind: None if c.name in also else judge_signal(c, kind))
    if sequence and not choice.columns:
        chosen = chosen.without(_fixed(chosen, sequence, also))
    chosen.require(1, "measurements, counts or categories", "Name some with --columns.")
    table, columns = chosen.table, chosen.columns
    steps = steps_of(table, sequence, chosen.names, lengths)
    if clock := steps.timeline.clock:
        chosen = replace(chosen, by_name=[name for name in chosen.by_name if name != clock.name])
    if steps.is_first.all():
        raise InputError("No sequence has a second step. Give a row for each sequence and time.")
    require_memory(
        8 * len(steps.is_first) * (12 * len(columns) + 400), f"Fitting states to {table.name}", "Use fewer rows."
    )
    variants = _variants(columns, told, options.covariance, table.rows)
    numeric = sorted({j for roles in variants.values() for j in (*roles.measured, *roles.counted)})
    listed = sorted({j for roles in variants.values() for j in roles.items})
    numbers, answers = np.full((len(columns), table.rows), np.nan), np.full((len(columns), table.rows), -1, np.int32)
    numbers[numeric] = table.measurements([columns[j] for j in numeric])
    require_magnitude(table.name, numbers.T, chosen.names)
    require_counts([column for column in columns if column.name in told["counts"]])
    keys, names = [list[str]() for _ in columns], [list[str]() for _ in columns]
    for j in listed:
        require_categories(columns[j].name, columns[j].distinct)
    items = Items.of([columns[j] for j in listed], np.ones(table.rows))
    for j, *own in zip(listed, *items, strict=True):
        answers[j], keys[j], names[j] = own
    levels = np.array([len(own) for own in keys], np.int64)
    data = Sequences(
        steps.spread(numbers, np.nan), steps.spread(answers, -1), steps.is_first, levels, _scaling(numbers, numeric),
        variants,
    )  # fmt: skip
    return Prepared(chosen, sequence, steps, data, keys, names, [*notes, *steps.notes])


def require_counts(columns: Sequence[Column]) -> None:
    for column in columns:
        for row in np.flatnonzero((column.numbers < 0) | (column.numbers % 1 > 0))[:1]:
            raise InputError(
                f"Column {column.name!r} has {column.text(row)} in row {row + 1:,}, which is not a count. "
                "Correct it, or fit with the column under --measurements."
            )


def _sequence_of(table: Table, options: StateOptions, lengths: Any) -> tuple[str | None, list[str]]:
    """The one that was named, or else a column of people that repeat."""
    if options.sequence is not None:
        if lengths is not None:
            raise InputError("Give either --sequence or lengths, and not both.")
        return table.column(names_from([options.sequence])[0]).name, []  # type: ignore[list-item]
    used = named_columns(table, [*names_from(options.columns), *names_from(options.ignore)])
    if lengths is not None or not (column := repeated_subject(table, used)):
        return None, []
    return column.name, [
        f"{column.name} repeats, and so was taken to name the sequences. Name another with --sequence."
    ]


def _fixed(chosen: SelectedColumns, sequence: str, spared: Sequence[str]) -> dict[str, str]:
    """What describes the person, such as their sex, would make states that nobody ever leaves."""
    fixed = {
        name: f"the same throughout each {sequence}"
        for name, changes in _changes(chosen.columns, chosen.table.column(sequence))
        if name not in spared and len(changes) and not (np.abs(changes) > 0).any()
    }
    return fixed if len(fixed) < len(chosen.columns) else {}


def _counters(table: Table, sequence: str) -> list[str]:
    """A column that always rises, and mostly by the same amount, would make a state of each wave."""
    numeric = [column for column in table.columns if column.is_numeric and not is_time(column)]
    return [
        name
        for name, changes in _changes(numeric, table.column(sequence))
        if len(changes) >= _LEAST_ROWS and (changes > 0).all() and np.isclose(changes, np.median(changes)).mean() > 0.5
    ]


def _changes(columns: Sequence[Column], people: Column) -> Iterator[tuple[str, Floats]]:
    """Of each column, from a row to the same person's next."""
    order = np.argsort(people.categories.codes, kind="stable")
    is_same = np.diff(people.categories.codes[order]) == 0
    for column in columns:
        codes = None if column.is_numeric else column.categories.codes
        values = column.numbers if codes is None else np.where(codes < 0, np.nan, codes)
        yield column.name, np.diff(values[order])[is_same]


def _variants(columns: Sequence[Column], told: dict[str, list[str]], covariance: str, rows: int) -> dict[str, Roles]:
    def marked(kind: str) -> np.ndarray:
        return np.array([column.name in told[kind] for column in columns])

    is_free = ~(marked("categories") | marked("counts") | marked("measurements"))
    are_words = np.array([not column.is_numeric or column.is_labelled for column in columns])
    distinct = np.array([column.distinct for column in columns])
    are_whole = np.array([not (column.numbers % 1 > 0).any() for column in columns])
    is_item = marked("categories") | (is_free & (are_words | (are_whole & (distinct <= MOST_CODES)) | (distinct <= 2)))
    is_count = marked("counts")

    def roles(form: str, counted: np.ndarray) -> Roles:
        return Roles(
            np.flatnonzero(~is_item & ~counted), form, np.flatnonzero(is_item & ~counted), np.flatnonzero(counted)
        )

    forms = _forms(covariance, int((~is_item & ~is_count).sum()), rows)
    variants = {form: roles(form, is_count) for form in forms}
    variants = variants or {CATEGORICAL if is_item.any() else POISSON: roles("", is_count)}
    may_count = is_free & ~are_words & are_whole & (distinct > 2)
    may_count &= [not (column.numbers < 0).any() for column in columns]
    # Many columns with few values are rating scales.
    if covariance == "auto" and may_count.any() and (len(columns) <= 2 or distinct[may_count].max() > _LONGEST_SCALE):
        variants[POISSON] = roles(forms[0] if forms else "", is_count | may_count)
    return variants


def _forms(covariance: str, m: int, rows: int) -> list[str]:
    known = [name for name, form in FORMS.items() if form.sharing != SCALED]
    asked = "diagonal" if covariance == "diag" else covariance
    if asked not in ("auto", *known):
        raise unknown("covariance", covariance, ["auto", *known])
    if not m or asked != "auto":
        return [asked] * bool(m)
    if m == 1:
        return ["full", "tied"]
    if m > _MOST_CORRELATED:
        return ["diagonal", "tied-diagonal"]
    if rows >= _ROWS_PER_COVARIANCE * m * (m + 1) / 2:
        return ["full", "tied", "diagonal", "tied-diagonal"]
    return ["diagonal", "tied-diagonal", "tied", "full"]


def _scaling(numbers: Floats, numeric: list[int]) -> Scaling:
    values = np.ones((3, len(numbers)))
    if numeric:
        values[:, numeric] = list(vars(prepare(numbers[numeric])[0].scaling).values())
    return Scaling(*values)
