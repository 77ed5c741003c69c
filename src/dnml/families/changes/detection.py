"""From columns to the chosen segmentation."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError, listing
from dnml.families.changes.model.adjusting import Adjusted, adjusted, as_it_is, decorrelated
from dnml.families.changes.model.fitting import fit_changes, fit_coarsely, is_coarse, rivals_of, wandering
from dnml.families.changes.model.noise import COARSE_SHARE, Segmentation, Signal, Signals
from dnml.families.changes.model.pruning import LEAST_ROWS
from dnml.families.changes.model.segments import GAUSSIAN_WIDTH, places_length
from dnml.io.tables.columns import Column, varies
from dnml.io.tables.kinds import MOST_CODES
from dnml.io.tables.table import Table
from dnml.limits import require_categories, require_magnitude, require_memory, require_rows
from dnml.numerics.stop import Stop
from dnml.search.contract import Candidate, Explored, Family, FitScores, Size, nats
from dnml.search.settings import Settings, possible_sizes
from dnml.search.workers import Workers
from dnml.series.seasons import checked_period

FINE, COARSE = "mdl", "mdl-coarse"
LEAST_VALUES = 6
_MOST_SWEPT = 50_000_000
"""Rows times the largest number of changes that may be asked for."""


class Track(NamedTuple):
    name: str
    values: Floats
    """NaN for a blank. Categories are numbered from 0."""
    categories: Sequence[str] = ()


class Detected(NamedTuple):
    tracks: Sequence[Track]
    adjustments: Sequence[Adjusted]
    signals: Signals
    searched: Signals
    """The same or, if columns share their noise, decorrelated."""
    fit: Segmentation
    """Of `searched`."""

    def described(self) -> Segmentation:
        """The fit of `signals` with the same changes."""
        return self.fit if self.searched is self.signals else self.signals.refitted([self.fit.bounds])[0]


def tracks_of(table: Table, columns: Sequence[Column], categories: Collection[str]) -> list[Track]:
    tracks = [part for column in columns for part in _parts(_track(table, column, column.name in categories))]
    width = sum(len(track.categories) * min(len(track.categories), 6) or GAUSSIAN_WIDTH for track in tracks)
    require_memory(8 * table.rows * (width + 12 * len(tracks) + 20), "The search", "Use fewer columns or categories.")
    return tracks


def _track(table: Table, column: Column, is_category: bool) -> Track:
    place = f"Column {column.name!r} of {table.name}"
    if is_category or not column.is_numeric or column.is_labelled or (column.distinct == 2 and not len(column.strays)):
        codes, _, names = column.categories
        require_categories(column.name, len(names))
        track = Track(column.name, np.where(codes < 0, np.nan, codes), names)
    else:
        track = Track(column.name, table.measurements([column])[0])
        require_magnitude(table.name, track.values[:, None], [column.name])
    require_rows(place, int(np.count_nonzero(~np.isnan(track.values))), LEAST_VALUES, "Use more data.")
    if not varies(track.values):
        raise InputError(f"{place} is constant, so it has no changes to find.")
    return track


def _parts(track: Track) -> list[Track]:
    """A lowest value that towers over the others, as 0 does in rainfall, is coded as a category of its own."""
    is_lowest = track.values == (lowest := np.nanmin(track.values))
    if track.categories or is_lowest.mean() < 0.05:
        return [track]
    others, counts = np.unique(track.values[track.values > lowest], return_counts=True)
    if len(others) <= MOST_CODES or is_lowest.sum() < 5 * counts.max():
        return [track]
    return [
        Track(f"{track.name} above {lowest:g}", np.where(is_lowest, np.nan, track.values)),
        Track(f"{track.name} is {lowest:g}", is_lowest + 0 * track.values, ["no", "yes"]),
    ]


@dataclass(frozen=True, eq=False)
class Segmentations(Family[Detected]):
    """One exact search covers every number of changes."""

    tracks: Sequence[Track]
    season: float | None

    criteria = nats(FINE, COARSE)

    def explore(self, settings: Settings, workers: Workers) -> Explored[Detected]:
        rows = len(self.tracks[0].values)
        possible = range(rows // LEAST_ROWS)
        sizes = possible_sizes(settings.sizes, possible) if settings.sizes else None
        if sizes and sizes[-1] * rows > _MOST_SWEPT:
            raise InputError(
                f"With {rows:,} rows, --k can be at most {_MOST_SWEPT // rows:,}. Leave it out, which is far quicker."
            )
        period = checked_period(self.season, rows)
        task = partial(self._candidates, period, sizes, settings.criterion, workers.stop)
        # On a worker, so that this thread hears Ctrl-C.
        return Explored(workers.map(lambda _: task(), [0])[0], possible)

    def decide(self, winners: Mapping[str, Detected]) -> tuple[str, str]:
        if COARSE not in winners:
            return FINE, ""
        found = winners[COARSE]
        names = [track.name for track, noise in zip(found.tracks, found.fit.noises, strict=True) if noise.is_coarse]
        return COARSE, (
            f"The values of {listing(names)} wander, with no level or line to come back to. So the changes are turns "
            f"in the outline, where detail below {COARSE_SHARE:.0%} of the variance is overlooked; a random walk has "
            f"such turns too. For changes in how the series moves from row to row, use --criterion {FINE}."
        )

    def _candidates(
        self, period: float | None, sizes: Sequence[int] | None, criterion: str, stop: Stop
    ) -> list[Candidate[Detected]]:
        adjustments = [_adjusted(track, period, stop) for track in self.tracks]
        own, searched, best = _search(adjustments, stop)
        found = partial(Detected, self.tracks, adjustments, own)
        fits = [found(searched, fit) for fit in rivals_of(searched, best, sizes, stop)]
        described = found(searched, best).described()
        outlined = wandering(described)
        if criterion == COARSE and not any(outlined):
            outlined = [not column.levels for column in own.columns]
            if not any(outlined):
                raise InputError(f"{COARSE} needs a column of measurements. Leave --criterion out.")
        # The fine code says whether anything changed at all, and so keeps false alarms rare.
        if criterion == COARSE or (criterion == "auto" and best.k and any(outlined)):
            fits += [
                found(own, fit) for fit in rivals_of(own, fit_coarsely(own, described, outlined, stop), sizes, stop)
            ]
        return [_candidate(fit) for fit in fits]


def _adjusted(track: Track, period: float | None, stop: Stop) -> Adjusted:
    if track.categories:
        return as_it_is(Signal(track.values, len(track.categories)), stop)
    return adjusted(track.values, period, stop)


def _search(adjustments: Sequence[Adjusted], stop: Stop) -> tuple[Signals, Signals, Segmentation]:
    """The columns as they are described and as they are searched, and the best fit."""
    if len(adjustments) == 1:
        return adjustments[0].signals, adjustments[0].signals, adjustments[0].fit
    own = Signals([each.signal for each in adjustments])
    if (columns := decorrelated(adjustments)) is None:
        return own, own, fit_changes(own, stop, [each.fit for each in adjustments])
    searched = Signals(columns)
    return own, searched, fit_changes(searched, stop, [as_it_is(column, stop).fit for column in columns])


def _candidate(found: Detected) -> Candidate[Detected]:
    fit, signals = found.fit, found.searched
    places = places_length(signals.rows, fit.k)
    noise = sum(column.settings_length(own) for column, own in zip(signals.columns, fit.noises, strict=True))
    noise += bool(fit.k) * signals.subset_length(sum(not own.is_steady for own in fit.noises))
    terms = {"segments": fit.length - places - noise, "places": places, "noise": noise}
    scores = FitScores({COARSE if is_coarse(fit) else FINE: fit.length}, -terms["segments"], terms=terms)
    return Candidate(Size(fit.k), found, scores)
