"""What a model says about each row, document or node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.io.tables.columns import Column
from dnml.records import stored


@stored("assignment")
@dataclass(frozen=True, eq=False)
class Assignment:
    """One entry per input row, in input order."""

    rows: int
    names: Sequence[str] | None = None
    """The user's IDs. Without them, rows are numbered from 1."""
    id_name: str = "id"
    labels: Ints | None = None
    """Groups from 0, largest first; -1 for a row that could not be used."""
    label_name: str = "group"
    values: Mapping[str, Floats] = field(default_factory=dict)
    """Further columns, such as the probability of each group. NaN is written as a blank."""
    notes: Sequence[str] = ()
    first: int = 1
    """The number of the first row, in a later part of a table."""
    atypical: Flags | None = None
    """New rows that are unlike those that the model was fitted to."""
    group_names: Sequence[str] = ()
    """The user's name for each label."""

    @classmethod
    def of(cls, rows: int, ids: Column | None, values: Mapping[str, Floats], **others: Any) -> "Assignment":
        return cls(rows, ids.texts() if ids else None, ids.name if ids else "id", values=values, **others)

    @property
    def ids(self) -> list[str]:
        return list(map(str, range(self.first, self.first + self.rows)) if self.names is None else self.names)

    def noting(self, remarks: Sequence[str]) -> "Assignment":
        """With the remarks on how new data were read."""
        return replace(self, notes=[*self.notes, *remarks])

    def to_dict(self) -> dict[str, Any]:
        per_row = {"labels": self.labels, "atypical": self.atypical}
        names = {"names": list(self.group_names)} if self.group_names else {}
        return {"ids": self.ids} | {key: own.tolist() for key, own in per_row.items() if own is not None} | names


def largest_first(labels: Ints, groups: int, weights: Floats | None = None) -> Ints:
    """The occupied groups by falling size. Equal ones come in the order of their first rows."""
    sizes, first = np.bincount(labels, weights, groups), np.zeros(groups, np.int64)
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    return np.lexsort((first, -sizes))[: np.count_nonzero(sizes)]
