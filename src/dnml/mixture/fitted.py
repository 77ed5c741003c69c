"""A fitted mixture over named columns."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from dnml.arrays import Codes, Flags, Floats, Ints
from dnml.errors import counted, listing
from dnml.interface.assigning import TableModel
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table
from dnml.mixture.model.posterior import chunks, posterior
from dnml.numerics.stop import never_stop
from dnml.report.assignment import Assignment, largest_first
from dnml.report.summary import Noun


class Components(Protocol):
    @property
    def shares(self) -> Floats: ...
    def keep(self, groups: Ints) -> Self: ...
    def log_joint(self, columns: Any) -> Floats: ...


C = TypeVar("C", bound=Components)


class Encoded(NamedTuple):
    values: Any
    """(columns, rows), as the components take them."""
    usable: Flags
    """The rows that have any value."""
    notes: Sequence[str] = ()
    log_slopes: Floats | float = 0.0
    """Each row's ln Jacobian, if the columns were transformed."""


class Memberships(NamedTuple):
    probabilities: Floats
    """(rows, groups). A row with no value gets the groups' shares. An outlier's add up to less than 1."""
    log_densities: Floats
    labels: Ints
    traits: tuple[Floats, Floats] | None = None
    """If there are traits inside the groups: each row's posterior means, and their covariance."""


@dataclass(frozen=True, eq=False)
class TableMixture(TableModel):
    columns: Sequence[str]
    components: Any
    noun: ClassVar[Noun]

    @abstractmethod
    def encode(self, table: Table) -> Encoded: ...

    @abstractmethod
    def decode(self, values: np.ndarray) -> np.ndarray:
        """Drawn (columns, rows) values as the data would have them."""

    def assign_table(self, table: Table, ids: Column | None) -> Assignment:
        encoded = self.encode(table)
        return self.assignment(encoded, self.memberships(encoded), ids)

    def memberships(self, encoded: Encoded) -> Memberships:
        rows, groups = len(encoded.usable), len(self.components.shares)
        probabilities, log_densities, labels = np.empty((rows, groups)), np.empty(rows), np.empty(rows, np.int64)
        for part in chunks(rows, groups, never_stop()):
            shares, log_densities[part] = posterior(self.components.log_joint(encoded.values[:, part]))
            probabilities[part], labels[part] = shares[:, :groups], shares.argmax(axis=1)
        labels[~encoded.usable | (labels == groups)] = -1
        return Memberships(probabilities, log_densities + encoded.log_slopes, labels)

    def assignment(self, encoded: Encoded, memberships: Memberships, ids: Column | None) -> Assignment:
        notes = list(encoded.notes)
        reasons = {
            "with no value in any column used": ~encoded.usable,
            "that the background of outliers explains best": encoded.usable & (memberships.labels < 0),
        }
        for reason, marked in reasons.items():
            if marked.any():
                names = ids.texts() if ids else None
                which = listing(names[row] if names else row + 1 for row in np.flatnonzero(marked))
                notes.append(f"Label -1 marks {counted(int(marked.sum()), 'row')} {reason}: {which}.")
        values = {
            f"probability_{group}": np.where(encoded.usable, column.round(6), np.nan)
            for group, column in enumerate(memberships.probabilities.T)
        }
        labels = memberships.labels
        return Assignment.of(len(labels), ids, values, labels=labels, label_name=self.noun.one, notes=notes)


def in_order_of_size(components: C, values: Any, weights: Floats) -> C:
    """Largest first by most probable label, without the groups that no row belongs to."""
    groups = len(components.shares)
    parts = chunks(values.shape[1], groups, never_stop())
    labels = np.concatenate([components.log_joint(values[:, part]).argmax(axis=1) for part in parts])
    return components.keep(largest_first(labels[labels < groups], groups, weights[labels < groups]))


class Items(NamedTuple):
    """Columns of categories, each numbered by falling weight."""

    answers: Codes
    keys: list[list[str]]
    names: list[list[str]]

    @classmethod
    def of(cls, columns: Sequence[Column], weights: Floats) -> "Items":
        """Equal weights are ordered by the company that they keep, so that neither names nor row order count."""
        items = cls(np.empty((len(columns), len(weights)), np.int32), [], [])
        given = [column.categories for column in columns]
        totals = [np.bincount(own.codes + 1, weights, len(own.keys) + 1) for own in given]
        company = weights * sum(np.log1p(total)[own.codes + 1] for own, total in zip(given, totals, strict=True))
        for j, (codes, keys, names) in enumerate(given):
            kept = np.bincount(codes + 1, company, len(keys) + 1)
            order = np.lexsort((np.array(keys), kept[1:].astype(np.float32), -totals[j][1:].astype(np.float32)))
            items.answers[j] = np.append(np.argsort(order), -1)[codes]
            items.keys.append([keys[code] for code in order])
            items.names.append([names[code] for code in order])
        return items

    @property
    def levels(self) -> Ints:
        return np.array([len(keys) for keys in self.keys], np.int64)


def named_answers(answers: np.ndarray, names: Sequence[Sequence[str]]) -> np.ndarray:
    return np.array([np.array(own, object)[codes.astype(int)] for own, codes in zip(names, answers, strict=True)])
