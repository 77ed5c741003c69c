"""Fitted states over named columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.errors import InputError, counted
from dnml.families.states.inputs import require_counts
from dnml.families.states.model.model import StateModel
from dnml.families.states.steps import Steps, steps_of
from dnml.interface.assigning import TableModel
from dnml.io.tables.choosing import matching_columns
from dnml.io.tables.columns import Column
from dnml.io.tables.recoding import recoded
from dnml.io.tables.table import Table
from dnml.limits import require_magnitude
from dnml.records import stored
from dnml.report.assignment import Assignment


class Decoded(NamedTuple):
    steps: Steps
    probabilities: Floats
    """(steps, states)."""
    is_seen: Flags
    """The steps with any value."""
    log_likelihood: float
    notes: Sequence[str] = ()

    @property
    def labels(self) -> Ints:
        """By step. A sequence with no value at all has -1."""
        sequences = np.cumsum(self.steps.is_first) - 1
        return np.where(np.bincount(sequences, self.is_seen)[sequences] > 0, self.probabilities.argmax(axis=1), -1)

    def assignment(self, ids: Column | None) -> Assignment:
        rows, notes = self.steps.of_rows, list(self.notes)
        labels = self.labels[rows]
        chances = np.where(labels[:, None] >= 0, self.probabilities[rows].round(6), np.nan)
        if blank := int((~self.is_seen[rows] & (labels >= 0)).sum()):
            notes.append(f"For {counted(blank, 'row')} with no value, the state comes from the rows before and after.")
        if lost := int((labels < 0).sum()):
            notes.append(f"Label -1 marks {counted(lost, 'row')} of sequences that have no value at all.")
        values = {"probability": chances.max(axis=1)} | {f"probability_{k}": own for k, own in enumerate(chances.T)}
        return Assignment.of(len(rows), ids, values, labels=labels, label_name="state", notes=notes)


@stored("state-profiles")
class StateProfiles(NamedTuple):
    """Of the rows, each weighted by its probability of the state."""

    shares: Floats
    means: Floats
    deviations: Floats
    """(states, columns), NaN for a column of categories."""
    answers: Sequence[Floats]
    """For each column, (states, categories)."""


@stored("states")
@dataclass(frozen=True, eq=False)
class FittedStates(TableModel):
    emitted: Sequence[str]
    sequence: str | None
    chain: StateModel
    keys: Sequence[Sequence[str]]
    names: Sequence[Sequence[str]]
    """Of each column's categories."""
    profiles: StateProfiles

    @property
    def columns(self) -> list[str]:
        return [*self.emitted, *filter(None, [self.sequence])]

    @property
    def carry(self) -> dict[str, float]:
        """The autoregression's coefficients by column, if there is one."""
        if self.chain.slopes is None:
            return {}
        return dict(zip((self.emitted[j] for j in self.chain.roles.measured), self.chain.slopes.tolist(), strict=True))

    def assign_table(self, table: Table, ids: Column | None) -> Assignment:
        return self.decode(table).assignment(ids)

    def decode(self, table: Table, lengths: Any = None) -> Decoded:
        columns, roles = matching_columns(table, self.emitted), self.chain.roles
        if self.sequence and lengths is None and not table.find(self.sequence):
            raise InputError(
                f"{table.name} lacks the column {self.sequence!r}, which names the sequences. "
                "Add it, with one value throughout if the rows are one sequence."
            )
        steps = steps_of(table, self.sequence, self.emitted, lengths, is_new=True)
        numbers, answers = (
            np.full((len(columns), table.rows), np.nan),
            np.full((len(columns), table.rows), -1, np.int32),
        )
        numeric = [*roles.measured, *roles.counted]
        numbers[numeric] = table.measurements([columns[j] for j in numeric])
        require_magnitude(table.name, numbers)
        require_counts([columns[j] for j in roles.counted])
        items, keys, names = ([own[j] for j in roles.items] for own in (columns, self.keys, self.names))
        answers[roles.items], notes = recoded(items, keys, names, table.rows)  # type: ignore[arg-type]
        numbers, answers = steps.spread(numbers, np.nan), steps.spread(answers, -1)
        found = self.chain.smoothed(numbers, answers, steps.is_first)
        is_seen = ~np.isnan(numbers).all(axis=0) | (answers >= 0).any(axis=0)
        return Decoded(steps, found.states, is_seen, found.log_likelihood, [*steps.notes, *notes])
