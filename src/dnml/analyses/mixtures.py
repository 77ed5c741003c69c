"""What latent classes and clusters share: a fitted mixture over named columns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.random import Generator

from dnml.arrays import Flags, Floats, Ints
from dnml.errors import InputError, counted, listing
from dnml.io.choosing import Chosen, id_column
from dnml.io.columns import Column
from dnml.io.files import read_table
from dnml.io.reading import Reading
from dnml.io.table import Table
from dnml.models.family import never_stop
from dnml.models.mixture.posterior import chunks, posterior
from dnml.report.assignment import Assignment, largest_first
from dnml.report.exhibits import Sheet
from dnml.report.selection import Noun


class Components(Protocol):
    @property
    def shares(self) -> Floats: ...
    def keep(self, groups: Ints) -> Self: ...
    def log_joint(self, columns: Any) -> Floats: ...
    def draw(self, groups: Ints, rng: Generator) -> Any: ...


C = TypeVar("C", bound=Components)


class Encoded(NamedTuple):
    values: Any
    """(columns, rows), as the components take them."""
    observed: Flags
    notes: Sequence[str] = ()

    @property
    def usable(self) -> Flags:
        return np.asarray(self.observed.any(axis=0))


class Memberships(NamedTuple):
    probabilities: Floats
    """(rows, groups). A row with no value gets the groups' shares."""
    log_densities: Floats
    labels: Ints


@dataclass(frozen=True, eq=False)
class TableMixture(ABC):
    columns: Sequence[str]
    components: Any
    noun: ClassVar[Noun]

    @abstractmethod
    def encode(self, table: Table) -> Encoded: ...

    def assign(self, file: Path, reading: Reading, id_name: str | None) -> Assignment:
        table = read_table(file, reading)
        encoded = self.encode(table)
        return self.assignment(encoded, self.memberships(encoded), id_column(table, id_name))

    def memberships(self, encoded: Encoded) -> Memberships:
        rows, groups = encoded.observed.shape[1], len(self.components.shares)
        probabilities, log_densities = np.empty((rows, groups)), np.empty(rows)
        for part in chunks(rows, groups, never_stop()):
            probabilities[part], log_densities[part] = posterior(self.components.log_joint(encoded.values[:, part]))
        return Memberships(probabilities, log_densities, np.where(encoded.usable, probabilities.argmax(axis=1), -1))

    def assignment(self, encoded: Encoded, memberships: Memberships, ids: Column | None) -> Assignment:
        unusable = np.flatnonzero(memberships.labels < 0)
        names = ids.texts() if ids else None
        notes = list(encoded.notes)
        if len(unusable):
            which = listing(names[row] if names else row + 1 for row in unusable)
            notes.append(f"Label -1 marks {counted(len(unusable), 'row')} with no value in any column used: {which}.")
        values = {
            f"probability_{group}": np.where(memberships.labels < 0, np.nan, column.round(6))
            for group, column in enumerate(memberships.probabilities.T)
        }
        id_name = ids.name if ids else "id"
        return Assignment(len(memberships.labels), names, id_name, memberships.labels, self.noun.one, values, notes)


def in_order_of_size(components: C, encoded: Encoded) -> C:
    """Largest first by most probable label, without the groups that no row belongs to."""
    values, groups = encoded.values[:, encoded.usable], len(components.shares)
    parts = chunks(values.shape[1], groups, never_stop())
    labels = np.concatenate([components.log_joint(values[:, part]).argmax(axis=1) for part in parts])
    return components.keep(largest_first(labels, groups))


def usable_rows(chosen: Chosen, encoded: Encoded) -> tuple[Any, list[str]]:
    """The values of the rows that have any, and a line about blank cells."""
    usable = encoded.usable
    blanks = np.count_nonzero(~encoded.observed[:, usable], axis=1)
    values = encoded.values if usable.all() else encoded.values[:, usable]
    if not blanks.any():
        return values, []
    worst = [f"{chosen.names[j]} {blanks[j]:,}" for j in np.argsort(-blanks, kind="stable") if blanks[j]]
    return values, [
        f"{counted(int(blanks.sum()), 'cell is', 'cells are')} blank, and handled by the model: {listing(worst, 5)}."
    ]


def size_sheet(noun: Noun, shares: Floats, memberships: Memberships) -> Sheet:
    rows = []
    for group, share in enumerate(shares):
        own = memberships.probabilities[memberships.labels == group, group]
        rows.append([group, len(own), float(share), float(own.mean()) if len(own) else None])
    header = [noun.one, "rows", "share", "average posterior"]
    caption = f"Rows by most probable {noun.one}, the model's share, and how sure its rows are on average."
    return Sheet("sizes", f"Sizes of the {noun.many}", header, rows, caption, ".3f")


def outside_labels(labels: Any, encoded: Encoded) -> tuple[Any, Ints]:
    """The usable rows' values, and another tool's labels for them as numbers from 0."""
    given = np.asarray(labels)
    if given.shape != encoded.usable.shape:
        raise InputError(f"labels must have one entry for each of the {len(encoded.usable):,} rows; got {given.shape}.")
    _, numbered = np.unique(given[encoded.usable].astype(str), return_inverse=True)
    return encoded.values[:, encoded.usable], numbered
