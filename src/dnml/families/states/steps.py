"""From the rows of a table to the steps of the chain. A wave that someone missed is a step with no row."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Flags, Ints
from dnml.errors import InputError, counted
from dnml.interface.timeline import Timeline, timeline_of
from dnml.io.tables.table import Table

_MOST_WAVES = 100
_LEAST_ATTENDANCE = 0.4
"""With fewer of the people at an average time, the times are each one's own and not waves."""


class Steps(NamedTuple):
    of_rows: Ints
    """The step of each row of the table."""
    is_first: Flags
    timeline: Timeline
    notes: Sequence[str]
    waves: Ints | None = None
    """For a panel, the wave of each step."""
    wave_names: Sequence[str] = ()

    @property
    def sequences(self) -> int:
        return int(self.is_first.sum())

    def spread(self, columns: np.ndarray, blank: float) -> np.ndarray:
        """(columns, rows) values as (columns, steps)."""
        values = np.full((len(columns), len(self.is_first)), blank, columns.dtype)
        values[:, self.of_rows] = columns
        return values


def steps_of(
    table: Table, sequence: str | None, measured: Collection[str], lengths: Any = None, is_new: bool = False
) -> Steps:
    """`lengths` are those of sequences that follow each other, in place of a column that names them."""
    if is_new and sequence and lengths is None and table.column(sequence).distinct == table.rows:
        # Too little to fit to, but enough to assign.
        lengths = np.ones(table.rows, np.int64)
    line = timeline_of(table, sequence, measured) if lengths is None else _by_lengths(table, lengths)
    firsts, at = np.flatnonzero(line.is_first), np.arange(table.rows)
    places = at - firsts[line.sequences]
    if len(firsts) == 1 or places.max() >= _MOST_WAVES:
        return Steps(line.in_table_order(at), line.is_first, line, line.notes)
    if line.clock and line.times is not None:
        _, examples, waves = np.unique(line.times[line.rows], return_index=True, return_inverse=True)
        moves = np.where(line.is_first, 1, np.diff(waves, prepend=0))
        if moves.min() > 0 and table.rows >= _LEAST_ATTENDANCE * len(firsts) * len(examples):
            names = [line.clock.text(row) for row in line.rows[examples]]
            return _in_waves(line, waves, moves, names)
    names = [str(place + 1) for place in range(places.max() + 1)]
    return Steps(line.in_table_order(at), line.is_first, line, line.notes, places, names)


def _in_waves(line: Timeline, waves: Ints, moves: Ints, names: Sequence[str]) -> Steps:
    assert line.clock
    assert line.times is not None
    steps = np.cumsum(moves) - 1
    is_first, at = np.zeros(steps[-1] + 1, bool), np.arange(steps[-1] + 1)
    is_first[steps[line.is_first]] = True
    # Skips have just been dealt with.
    notes = [note for note in line.notes if not note.startswith(f"{line.clock.name} skips")]
    if missed := len(at) - len(steps):
        notes.append(f"The chain runs on through {counted(missed, 'missed wave')} inside the sequences.")
    if len(gaps := np.diff(np.unique(line.times))) and gaps.max() > 1.5 * gaps.min():
        notes.append(f"The waves of {line.clock.name} are not evenly spaced, but each counts as one step.")
    return Steps(line.in_table_order(steps), is_first, line, notes, at + np.repeat(waves - steps, moves), names)


def _by_lengths(table: Table, lengths: Any) -> Timeline:
    given = np.asarray(lengths)
    if given.ndim != 1 or given.dtype.kind not in "iu" or (given < 1).any() or given.sum() != table.rows:
        raise InputError(f"lengths must be whole numbers from 1 up that add up to the {table.rows:,} rows of X.")
    rows = np.arange(table.rows)
    return Timeline(rows, np.isin(rows, given.cumsum() - given), [str(j + 1) for j in range(len(given))], None, [])
