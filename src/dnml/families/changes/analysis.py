"""From the input to the result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import counted, listing
from dnml.families.changes.detection import COARSE, Detected, Segmentations, tracks_of
from dnml.families.changes.model.adjusting import adjusted
from dnml.families.changes.model.description import course_of, evidence_of
from dnml.families.changes.model.fitting import wandering
from dnml.families.changes.model.noise import COARSE_SHARE, Segmentation
from dnml.families.changes.model.segments import places_length
from dnml.families.changes.options import ChangeOptions
from dnml.families.changes.report import ChangeReport
from dnml.interface.assigning import TableModel
from dnml.interface.request import columns_of, names_from
from dnml.interface.result import Result, selection_of
from dnml.interface.timeline import Timeline, judge_signal, timeline_of
from dnml.io.tables.choosing import choose_columns, matching_columns
from dnml.io.tables.columns import Column
from dnml.io.tables.shapes import SERIES, Shape, require_shape
from dnml.io.tables.table import Table, named_columns
from dnml.records import stored
from dnml.report.assignment import Assignment
from dnml.report.summary import Noun
from dnml.search.pool import open_workers
from dnml.search.select import select
from dnml.search.settings import Settings

NOUN = Noun("change", "changes")

_METHODS = (
    "We divided {n:,} rows of {names} into the segments with the shortest code length. The code states the places "
    "of the changes, and then each segment by a Bayesian mixture: a level or a line with first-order autoregressive "
    "Gaussian noise for measurements, a Poisson rate for counts, and shares for categories. Under a given law of the "
    "noise the search is exact, by optimal partitioning (Jackson et al. 2005); it took turns with the choice of that "
    "law. The code and the pruning of the search are extensions in the dnml software."
)
_COARSE_METHOD = f" Detail below {COARSE_SHARE:.0%} of a column's variance was overlooked."
_GRID_METHOD = " Here the search ran on a grid of rows, and each change was then refined, so it was not exact."
_PARTITIONING = (
    "Jackson, B. et al. (2005). An algorithm for optimal partitioning of data on an interval. "
    "IEEE Signal Processing Letters 12, 105-108."
)


@stored("changes")
@dataclass(frozen=True, eq=False)
class FittedChanges(TableModel):
    columns: Sequence[str]
    categories: Sequence[str]
    positions: Ints
    intervals: Ints
    savings: Floats
    outliers: Ints
    season: float | None
    asked_season: float | None
    asked_sizes: tuple[int, ...] | None
    asked_criterion: str

    def assign_table(self, table: Table, ids: Column | None) -> Assignment:
        """Segments belong to their own series, so a new one is searched afresh."""
        columns = matching_columns(table, self.columns)
        categories = [own.name for own, name in zip(columns, self.columns, strict=True) if name in self.categories]
        family = Segmentations(tracks_of(table, columns, categories), self.asked_season)
        found = select(family, Settings(self.asked_sizes, self.asked_criterion)).fit
        note = f"This series was searched with the saved settings, and has {counted(found.fit.k, *NOUN)}."
        timeline = timeline_of(table, measured=[column.name for column in columns])
        return _assignment(found, None if ids in columns else ids).noting([note, *timeline.notes])


class Shifts(NamedTuple):
    """What another family needs to weigh changes against its own model."""

    positions: Ints
    means: Floats
    deviations: Floats
    """Both by row."""
    cost: float
    """The nats that state the places and the means."""


def analyse(table: Table, options: ChangeOptions, settings: Settings) -> Result[FittedChanges]:
    named = [column.name for column in named_columns(table, names_from(options.categories))]
    # Naming the columns does not make stacked series one.
    require_shape(table, set(Shape) - {Shape.STACKED})
    chosen = choose_columns(table, replace(columns_of(options), also=named, shapes=SERIES), judge_signal)
    chosen.require(1, "measurements, counts or categories", "Name one that varies with --columns.")
    tracks = tracks_of(table, chosen.columns, named)
    outcome = select(Segmentations(tracks, options.season), settings)
    found, timeline = outcome.fit, timeline_of(table, measured=chosen.names)
    positions, (intervals, savings) = found.fit.bounds[1:-1], evidence_of(found.searched, found.fit)
    outliers = np.unique(np.concatenate([own.outliers for own in found.adjustments]))
    season = next((own.periods[0] for own in found.adjustments if own.periods), None)
    categories = [track.name for track in tracks if track.categories and track.name in chosen.names]
    model = FittedChanges(
        chosen.names, categories, positions, intervals, savings, outliers, season,
        options.season, settings.sizes, settings.criterion,
    )  # fmt: skip
    report = ChangeReport(found, described := found.described(), timeline, intervals, savings)
    methods = _METHODS.format(n=table.rows, names=listing(chosen.names))
    selection = selection_of(
        outcome, "changes", NOUN, settings.seed,
        source=table.name,
        reading=chosen.account(),
        qualifier=report.qualifier,
        notes=[*timeline.notes, *_notes(found, described, timeline)],
        assignment=_assignment(found, chosen.id),
        keys={
            "columns": chosen.names, "positions": positions, "dates": report.dates if timeline.clock else None,
            "intervals": intervals, "savings": savings, "shifts": report.shifts, "segments": report.segments,
            "outliers": outliers, "season": season,
        },
        exhibits=report.exhibits(),
        methods=methods + _COARSE_METHOD * (outcome.criterion == COARSE) + _GRID_METHOD * (found.searched.grid > 1),
        references=[_PARTITIONING],
    )  # fmt: skip
    return Result(selection, model, "ChangePoints")


def shifts_in(values: Floats) -> Shifts:
    """Of one column of numbers, whose season is already gone."""
    with open_workers(Settings(), is_local=True) as workers:
        # On a worker, so that this thread hears Ctrl-C.
        (found,) = workers.map(lambda own: adjusted(own, 0, workers.stop), [values])
    course, rows = course_of(found.signals, found.fit, 0), len(values)
    # A slope is one parameter, and so is each level after the first.
    cost = places_length(rows, found.fit.k) + np.log(np.maximum(course.counts, 1)) @ (1 + (course.slopes != 0)) / 2
    deviations = np.repeat(course.deviations, np.diff(course.bounds))
    return Shifts(course.bounds[1:-1], course.means(), deviations, float(cost) - math.log(rows) / 2)


def _assignment(found: Detected, ids: Column | None) -> Assignment:
    labels = np.repeat(np.arange(found.fit.k + 1), np.diff(found.fit.bounds))
    return Assignment.of(len(labels), ids, {}, labels=labels, label_name="segment")


def _notes(found: Detected, described: Segmentation, timeline: Timeline) -> list[str]:
    notes, names = [], [track.name for track in found.tracks]
    by_periods: dict[str, list[str]] = {}
    for name, own in zip(names, found.adjustments, strict=True):
        if own.periods:
            by_periods.setdefault(" and ".join(f"{period:g}" for period in own.periods), []).append(name)
    for periods, seasonal in by_periods.items():
        notes.append(f"A season of {periods} rows was taken out of {listing(seasonal)}. To keep it in, use --season 0.")
    outliers = [
        (name, row) for name, own in zip(names, found.adjustments, strict=True) for row in own.outliers.tolist()
    ]
    if outliers:
        places = [f"{name} at " * (len(names) > 1) + timeline.when(row) for name, row in outliers[:5]]
        more = f" and {len(outliers) - 5:,} more" * (len(outliers) > 5)
        notes.append(f"Left out {counted(len(outliers), 'outlier')}: {listing(places)}{more}.")
    if (grid := found.searched.grid) > 1:
        notes.append(
            "The exact search took too long, as it does where a series bends smoothly. Changes were placed every "
            f"{grid:,} rows, and then each was moved to its best row."
        )
    if steady := [name for name, noise in zip(names, described.noises, strict=True) if noise.is_steady]:
        notes.append(f"The changes do not show in {listing(steady)}.")
    if not found.fit.k and (loose := [name for name, own in zip(names, wandering(described), strict=True) if own]):
        notes.append(
            f"The values of {listing(loose)} wander like a random walk, which accounts for their ups and downs. "
            f"For the turns in their outline, use --criterion {COARSE}."
        )
    return notes
