"""Which columns of a table go into a model. Every other one is named, with the reason."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from dnml.errors import InputError, counted, listing
from dnml.io.tables.columns import Column
from dnml.io.tables.exports import bookkeeping
from dnml.io.tables.kinds import Kind, identifier, kind_of, words_of
from dnml.io.tables.missing_codes import undeclared_codes
from dnml.io.tables.shapes import ROWS, Shape, require_shape
from dnml.io.tables.table import Table, named_columns
from dnml.io.tables.ticks import option_named, with_options, with_ticks
from dnml.limits import require_rows

_LABEL_NAMES = {"label", "labels", "class", "cluster", "group", "target", "truth", "true class"}
_DESIGN_NAMES = {"batch", "plate", "site", "lane", "donor", "replicate", "stratum", "psu"}
_WEIGHT_NAMES = {"count", "counts", "freq", "frequency", "n", "weight", "weights", "wt", "wgt"}
_LONGEST_SCALE = 7
"""Rating scales are often left marked as nominal."""
BY_NAME = "Set aside by name alone:"
"""Starts the line of an account that an estimator also gives as a warning."""


@dataclass(frozen=True)
class ColumnSpec:
    """What the user said about the columns."""

    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    id: str | None = None
    reserved: Mapping[str, str] = field(default_factory=dict)
    """Columns with another job, such as weights or a target, and the name of that job."""
    also: Sequence[str] = ()
    """Columns whose kind the user gave. They join `columns`, if that names any."""
    shapes: Collection[Shape] = ROWS
    """Those that the command can read, besides a row per sample. Any other stops it, unless `columns` names some."""


class Objection(NamedTuple):
    reason: str
    is_final: bool = True
    """If not, the column is used after all when fewer than two others suit."""


Judge = Callable[[Column, Kind], Objection | None]


@dataclass(frozen=True)
class SelectedColumns:
    table: Table
    columns: Sequence[Column]
    id: Column | None
    set_aside: Mapping[str, str]
    """The reason, by column name."""
    by_name: Sequence[str] = ()
    """Those of them that would have been used under another name."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def without(self, reasons: Mapping[str, str]) -> Self:
        kept = [column for column in self.columns if column.name not in reasons]
        return replace(self, columns=kept, set_aside={**self.set_aside, **reasons})

    def with_constant_numbers(self) -> Self:
        """For a model whose results need a place for such columns."""
        constant = (name for name, reason in self.set_aside.items() if reason == Kind.CONSTANT.value)
        used = {*self.names, *(name for name in constant if self.table.column(name).is_numeric)}
        aside = {name: reason for name, reason in self.set_aside.items() if name not in used}
        return replace(self, columns=[column for column in self.table.columns if column.name in used], set_aside=aside)

    def account(self) -> list[str]:
        lines = [*self.table.account, f"Using {counted(len(self.columns), 'column')}: {listing(self.names, 12)}."]
        if self.set_aside:
            lines.append(f"Set aside: {self.reasons()}.")
        if self.by_name:
            lines.append(f"{BY_NAME} {listing(self.by_name, 12)}. To use them, name the columns with --columns.")
        if self.id:
            lines.append(f"Rows are named by {self.id.name}.")
        return lines if self.table.is_array else [*lines, *undeclared_codes(self.columns)]

    def reasons(self) -> str:
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.set_aside.items():
            by_reason.setdefault(reason, []).append(name)
        return listing((f"{listing(names, 12)} ({reason})" for reason, names in by_reason.items()), 12, "; ")

    def require(self, least: int, what: str, remedy: str) -> None:
        if len(self.columns) < least:
            aside = f" Set aside: {self.reasons()}." if self.set_aside else ""
            found = f"no usable column of {what}"
            if self.columns:
                found = f"only {counted(len(self.columns), 'usable column')} (n_features = {len(self.columns)})"
                found += f", and {least} are needed"
            raise InputError(f"{self.table.name} has {found}.{aside} {remedy}")


def choose_columns(table: Table, choice: ColumnSpec, judge: Judge) -> SelectedColumns:
    """`judge` sees each column that the user did not name, unless it is an ID, dates, free text or constant."""
    require_rows(table.name, table.rows, 2)
    table, choice = _with_answers(table, choice, judge)
    ids = id_column(table, choice.id)
    named = named_columns(table, choice.columns) and named_columns(table, [*choice.columns, *choice.also])
    if not choice.id and ids in named:
        ids = None
    jobs = {table.column(name).name: job for name, job in choice.reserved.items()}
    ignored = {column.name for column in named_columns(table, choice.ignore)}
    as_given = bool(named) or table.is_array
    own = {} if as_given else bookkeeping([column.name for column in table.columns])
    if not named:
        left_out = {*ignored, *own, *(name for name, job in jobs.items() if job == "weights")}
        require_shape(table, choice.shapes, [column for column in table.columns if column.name not in left_out])

    def objection_to(column: Column) -> Objection | None:
        kind = kind_of(column, as_given)
        if column.name in jobs:
            return Objection(jobs[column.name])
        if column.name in own and column.name not in choice.also:
            return Objection(own[column.name])
        if kind in (Kind.EMPTY, Kind.CONSTANT, Kind.ID, Kind.DATE, Kind.FREE_TEXT):
            return Objection(kind.value)
        return None if as_given else judge(column, kind)

    candidates = [c for c in named or table.columns if c is not ids and c.name not in ignored]
    objections = {column: objection for column in candidates if (objection := objection_to(column))}
    if len(candidates) - len(objections) < 2:
        objections = {column: objection for column, objection in objections.items() if objection.is_final}
    guessed = [column for column in objections if column.name not in jobs and not as_given]
    by_name = [column.name for column in guessed if _is_for_its_name(column, objections[column], objection_to)]
    used = [column for column in candidates if column not in objections]
    return SelectedColumns(table, used, ids, {c.name: own.reason for c, own in objections.items()}, by_name)


def _is_for_its_name(column: Column, objection: Objection, judge: Callable[[Column], Objection | None]) -> bool:
    """Only the reasons that a name can give are worth a second look."""
    by_values = (Kind.EMPTY, Kind.CONSTANT, Kind.FREE_TEXT, Kind.WORDS, Kind.CODES, Kind.MEASUREMENT)
    return objection.reason not in [kind.value for kind in by_values] and not judge(replace(column, name="\0"))


def _with_answers(table: Table, choice: ColumnSpec, judge: Judge) -> tuple[Table, ColumnSpec]:
    """With an item for each box and, if the model takes words, for each option of a cell that lists several."""
    table = with_ticks(table)
    named = named_columns(table, [name for name in choice.columns if not option_named(table, name)])
    spared = named_columns(table, [*choice.also, *choice.reserved, *filter(None, [choice.id])])
    spared += named_columns(table, [name for name in choice.ignore if not option_named(table, name)])
    table, split = with_options(
        table, lambda column: column not in spared and (column in named or not judge(column, Kind.WORDS))
    )
    if not split:
        return table, choice
    items = [item.name for column in named for item in split.get(column, ())]
    lists = dict.fromkeys((column.name for column in split), "now an item for each option")
    return table, replace(choice, columns=[*choice.columns, *items], reserved={**choice.reserved, **lists})


def id_column(table: Table, name: str | None) -> Column | None:
    return table.column(name) if name else identifier(table)


def judge_measurement(column: Column, kind: Kind) -> Objection | None:
    if kind is Kind.WORDS:
        return Objection(kind.value)
    name = words_of(column.name)
    if column.is_declared_category and column.distinct > _LONGEST_SCALE:
        return Objection("declared nominal")
    if name in _LABEL_NAMES and _numbers_groups(column):
        return Objection("looks like known labels")
    if name in _DESIGN_NAMES and _numbers_groups(column):
        return Objection(f"looks like the number of a {name}", is_final=False)
    if {"year", "yr"} & set(name.split()) and (column.numbers > 1000).any():
        return Objection("a year")
    if kind is Kind.CODES and len(column.cells) > 2 * column.distinct:
        is_code = column.distinct <= 5 and not (column.numbers % 1 > 0).any()
        if column.distinct == 2 or is_code or column.is_labelled:
            return Objection(kind.value, is_final=False)
    return None


def _numbers_groups(column: Column) -> bool:
    return column.distinct <= 100 and not (column.numbers % 1 > 0).any()


def judge_category(column: Column, kind: Kind) -> Objection | None:
    name = words_of(column.name)
    if name in _WEIGHT_NAMES and column.is_numeric and (name != "n" or kind is Kind.MEASUREMENT):
        return Objection("perhaps weights: see --weights")
    if kind is Kind.MEASUREMENT and not column.is_labelled:
        return Objection(kind.value)
    return Objection("looks like known labels", is_final=False) if name in _LABEL_NAMES else None


def matching_columns(table: Table, names: Sequence[str]) -> list[Column]:
    """A fitted model's columns in new data, by name."""
    table = with_ticks(table)
    found = {name: table.find(name) or option_named(table, name) for name in names}
    if absent := [name for name, column in found.items() if not column]:
        is_turned = set(absent) <= set(table.columns[0].texts())
        remedy = "They are among its rows, so add --transpose." if is_turned else "Rename or add them."
        raise InputError(
            f"{table.name} lacks {counted(len(absent), 'column')} that the model uses: {listing(absent)}. "
            f"Its own are: {listing(column.name for column in table.columns)}. {remedy}"
        )
    return [found[name] or table.column(name) for name in names]
