"""The model that is saved: lags, and the baseline beneath them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.codes.checks import whole_number
from dnml.errors import InputError, listing
from dnml.families.order.model.baseline import Baseline, Stack, start_of
from dnml.families.order.model.model import Forecast, LagModel
from dnml.interface.one_column import ColumnModel, assignment_of
from dnml.interface.timeline import Timeline, timeline_of
from dnml.io.tables.choosing import matching_columns
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table
from dnml.online import Prediction
from dnml.records import stored
from dnml.report.assignment import Assignment
from dnml.series.pattern import Pattern

MOST_STEPS = 10_000
_NO_BASELINE = Baseline(np.zeros(1), np.ones(1), Pattern())


@stored("order")
@dataclass(frozen=True, eq=False)
class FittedOrder(ColumnModel):
    lags: LagModel
    step_lengths: Floats
    baseline: Baseline = _NO_BASELINE
    names: Sequence[str] = ("",)
    """Of the sequences. If there are several, the second of `columns` holds them."""
    ends: Sequence[int] = (0,)
    """The time after each sequence's last row."""
    latest: Sequence[Floats] = ()
    """As in `lags`, for each sequence."""

    @property
    def season(self) -> float | None:
        return next(iter(self.baseline.pattern.periods), None)

    @property
    def has_sequences(self) -> bool:
        return len(self.columns) > 1

    def assign_table(self, table: Table, ids: Column | None) -> Assignment:
        if not self.has_sequences:
            return super().assign_table(table, ids)
        value, key = matching_columns(table, self.columns)
        timeline = timeline_of(table, key.name, [value.name])
        stack = stack_of(self.values_in(table), timeline)
        columns = self.per_row(*self._placed(stack, timeline.names))
        by_row = {name: timeline.in_table_order(own) for name, own in columns.items()}
        return assignment_of(table.rows, None if ids is value else ids, by_row, notes=timeline.notes)

    def assignment(self, values: Floats, ids: Column | None) -> Assignment:
        stack, baseline = self._placed(Stack(values, np.zeros(len(values), np.int64), np.arange(len(values))), [""])
        notes = [f"By its values, the first row was taken as row {stack.times[0] + 1:,} of the fitted season or trend."]
        return assignment_of(len(values), ids, self.per_row(stack, baseline), notes=notes * bool(baseline.pattern))

    def per_row(self, stack: Stack, baseline: Baseline) -> dict[str, Floats]:
        rest, places = stack.spaced(baseline.removed(stack)), stack.places
        return {
            "predicted": baseline.restored(self.lags.predictions(rest)[places], stack.sequences, stack.times),
            "code_length": self.lags.lengths(rest)[places] + np.log(baseline.scales)[stack.sequences],
        }

    def forecast(self, steps: int, level: float = 0.95) -> Forecast:
        """With sequences, each part has a row for each."""
        if whole_number("The number of steps to forecast (--horizon)", steps, 1) > MOST_STEPS:
            raise InputError(f"A forecast can have at most {MOST_STEPS:,} steps; got {steps:,}.")
        deviations, paths = Prediction(0, 1).interval(level)[1], []
        for number, (end, latest) in enumerate(zip(self.ends, self.latest or [self.lags.latest], strict=True)):
            with np.errstate(over="ignore", invalid="ignore"):
                path = np.array(replace(self.lags, latest=latest).forecast(int(steps), deviations))
            paths.append(self.baseline.restored(path, np.array(number), end + np.arange(int(steps))))
        return Forecast(*(np.stack(paths, axis=1) if self.has_sequences else paths[0]))

    def _placed(self, stack: Stack, names: Sequence[str]) -> tuple[Stack, Baseline]:
        """New rows on the fitted count of time, and the baseline of their sequences."""
        known, baseline = {name: number for number, name in enumerate(self.names)}, self.baseline
        if baseline.levels.any() and (new := [name for name in names if name not in known]):
            raise InputError(
                f"The model has a level for each {self.columns[1]}, and none for {listing(new)}. Fit it with them."
            )
        own: Ints = np.array([known.get(name, 0) for name in names])
        baseline = replace(baseline, levels=baseline.levels[own], scales=baseline.scales[own])
        if not baseline.pattern:
            return stack, baseline
        rest = replace(baseline, pattern=Pattern()).removed(stack) - self.lags.centre
        counts = np.bincount(stack.times, ~np.isnan(rest))
        means = np.bincount(stack.times, np.nan_to_num(rest)) / np.where(counts, counts, np.nan)
        return stack._replace(times=stack.times + start_of(means, baseline.pattern, max(self.ends))), baseline


def stack_of(values: Floats, timeline: Timeline) -> Stack:
    return Stack(values[timeline.rows], timeline.sequences, timeline.steps())
