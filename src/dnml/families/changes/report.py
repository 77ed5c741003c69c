"""Changes and segments as pictures and tables."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import listing
from dnml.families.changes.detection import Detected
from dnml.families.changes.model.description import Course, counts_of, course_of, shifts_of_shares
from dnml.families.changes.model.noise import Noise, Segmentation
from dnml.families.changes.model.segments import CATEGORICAL, GAUSSIAN, POISSON
from dnml.interface.timeline import Timeline
from dnml.report.exhibits import Cell, Chart, Exhibit, ReportTable, Series

_MOST_CHARTS, _MOST_POINTS, _MOST_BANDS, _MOST_CATEGORIES = 8, 2_000, 40, 8


@dataclass(frozen=True, eq=False)
class ChangeReport:
    found: Detected
    fit: Segmentation
    """As `found` describes it."""
    timeline: Timeline
    intervals: Ints
    savings: Floats

    @cached_property
    def dates(self) -> list[str]:
        return [self.timeline.when(row) for row in self.fit.bounds[1:-1].tolist()]

    @cached_property
    def shifts(self) -> list[dict[str, list[str]]]:
        """At each change, what differs clearly in each column; or, if nothing does in any, what differs most."""
        squares = {}
        for j, (track, noise) in enumerate(zip(self.found.tracks, self.fit.noises, strict=True)):
            if track.categories and not noise.is_steady:
                squares[track.name, "shares"] = shifts_of_shares(self._counts[j])
            elif not noise.is_steady:
                own = self._courses[j].shifts(noise.rho, noise.kind == GAUSSIAN)
                squares |= {(track.name, kind): values for kind, values in own.items()}
        table, keys = np.column_stack(list(squares.values())), list(squares)
        is_clear = table >= np.minimum(table.max(axis=1, keepdims=True), 2 * math.log(self.fit.bounds[-1]))
        shifts: list[dict[str, list[str]]] = [{} for _ in table]
        for change, place in np.argwhere(is_clear).tolist():
            shifts[change].setdefault(keys[place][0], []).append(keys[place][1])
        return shifts

    @property
    def qualifier(self) -> str:
        """To follow the number of changes."""
        if self.dates:
            return f", at {listing(self.dates)}" if len(self.dates) <= 5 else ""
        sloped = [self.found.tracks[j].name for j, course in self._courses.items() if course.slopes.any()]
        return f", but a steady trend in {listing(sloped)}" if sloped else ""

    @cached_property
    def segments(self) -> list[dict[str, Any]]:
        """A record for each column and segment."""
        records = []
        for j, track in enumerate(self.found.tracks):
            for i, (start, end) in enumerate(pairwise(self._bounds(j).tolist())):
                record = {"column": track.name, "start": start, "end": end}
                if track.categories:
                    record["shares"] = dict(zip(track.categories, self._shares[j][i].tolist(), strict=True))
                else:
                    _, _, levels, slopes, deviations = self._courses[j]
                    record |= {"mean": float(levels[i]), "slope": float(slopes[i]), "deviation": float(deviations[i])}
                records.append(record)
        return records

    def exhibits(self) -> list[Exhibit]:
        noises = self.fit.noises
        shown = sorted(range(len(noises)), key=lambda j: noises[j].is_steady)[:_MOST_CHARTS]
        charts = [self._chart(j, "segments" + f"-{place + 1}" * bool(place)) for place, j in enumerate(shown)]
        return [*charts, *([self._changes()] if self.dates else []), self._segments(), self._noise()]

    @cached_property
    def _courses(self) -> dict[int, Course]:
        signals = self.found.signals
        return {j: course_of(signals, self.fit, j) for j, column in enumerate(signals.columns) if not column.levels}

    @cached_property
    def _counts(self) -> dict[int, Ints]:
        columns = self.found.signals.columns
        return {j: counts_of(column, self._bounds(j)) for j, column in enumerate(columns) if column.levels}

    @cached_property
    def _shares(self) -> dict[int, Floats]:
        return {j: own / np.maximum(own.sum(axis=1, keepdims=True), 1) for j, own in self._counts.items()}

    def _bounds(self, j: int) -> Ints:
        return self.fit.bounds[[0, -1]] if self.fit.noises[j].is_steady else self.fit.bounds

    def _changes(self) -> ReportTable:
        rows: list[list[Cell]] = []
        parts = zip(self.dates, self.intervals.tolist(), self.savings.tolist(), self.shifts, strict=True)
        for date, ends, saving, shifts in parts:
            named = [f"{name}: " * (len(self.found.tracks) > 1) + ", ".join(own) for name, own in shifts.items()]
            rows.append([date, *map(self.timeline.when, ends), saving, listing(named, 4, "; ")])
        caption = (
            "Each change is dated by the first row after it. With the other changes held, it lies between the "
            "earliest and the latest with 95% probability, and the code would grow by these nats without it."
        )
        return ReportTable(
            "changes", "Changes", ["at", "earliest", "latest", "nats saved", "what shifts"], rows, caption
        )

    def _segments(self) -> ReportTable:
        when, rows = self.timeline.when, list[list[Cell]]()
        for own in self.segments:
            commonest = sorted(own.get("shares", {}).items(), key=lambda pair: -pair[1])[:3]
            rows.append([
                own["column"], when(own["start"]), when(own["end"] - 1), own["end"] - own["start"], own.get("mean"),
                own.get("slope") or None, own.get("deviation"), ", ".join(f"{a} {b:.0%}" for a, b in commonest) or None,
            ])  # fmt: skip
        header = ["column", "from", "to", "rows", "mean", "slope per row", "standard deviation", "commonest"]
        kept = [j for j in range(len(header)) if any(row[j] is not None for row in rows)]
        caption = "Without outliers or season. A segment has a slope only where that shortens the code."
        return ReportTable(
            "segments", "Segments", [header[j] for j in kept], [[row[j] for j in kept] for row in rows], caption
        )

    def _noise(self) -> ReportTable:
        rows: list[list[Cell]] = [
            [track.name, _law(noise, own.scale), noise.rho if noise.kind == GAUSSIAN and not noise.is_coarse else None]
            for track, own, noise in zip(self.found.tracks, self.found.adjustments, self.fit.noises, strict=True)
        ]
        caption = "The law within segments that gave the shortest code."
        return ReportTable("noise", "Noise", ["column", "law", "autocorrelation"], rows, caption, ".2f", False)

    def _chart(self, j: int, name: str) -> Chart:
        track, bounds, (axis, x_label) = self.found.tracks[j], self._bounds(j), self._axis
        edges = np.column_stack([axis[bounds[:-1]], axis[bounds[1:] - 1]])
        caption = "Shaded strips are the 95% intervals of the changes." if len(bounds) > 2 else ""
        if track.categories:
            reach, y_label = (0.0, 1.0), f"share of {track.name}"
            lines = [
                Series(category, _broken(edges), _broken(np.column_stack([shares, shares])), "curve", colour)
                for colour, (category, shares) in enumerate(zip(track.categories, self._shares[j].T, strict=True))
            ][:_MOST_CATEGORIES]
        else:
            own = self.found.adjustments[j]
            values = track.values - own.waves
            rows, odd = _telling_rows(values), own.outliers[:_MOST_POINTS]
            reach, y_label = (
                (np.nanmin(values), np.nanmax(values)),
                track.name + ", less its season" * bool(own.periods),
            )
            lines = [
                Series(track.name, axis[rows], values[rows], "links", -1),
                Series("segments", _broken(edges), _broken(np.column_stack(self._courses[j].ends())), "curve", 5),
                *([Series("outliers", axis[odd], values[odd], "rings", 6)] if len(odd) else []),
            ]
        strongest = np.argsort(-self.savings)[: _MOST_BANDS if len(bounds) > 2 else 0]
        low, high = np.full(2, reach[0]), np.full(2, reach[1])
        bands = [Series("", axis[ends - [1, 0]], low, "band", 0, low, high) for ends in self.intervals[strongest]]
        return Chart(name, f"Segments of {track.name}", [*lines, *bands], x_label, y_label, caption)

    @cached_property
    def _axis(self) -> tuple[Floats, str]:
        return self.timeline.axis()


def _law(noise: Noise, scale: str) -> str:
    if noise.kind == CATEGORICAL:
        return "Markov chain" if noise.rho else "independent categories"
    if noise.kind != GAUSSIAN:
        return "Poisson" if noise.kind == POISSON else f"negative binomial of shape {noise.shape:g}"
    law = "outline only" if noise.is_coarse else "Gaussian, ARMA(1, 1)" if noise.haze else "Gaussian"
    return law + f", on the {scale} scale" * bool(scale)


def _broken(pairs: Floats) -> Floats:
    """NaN after each pair lifts the pen."""
    return np.column_stack([pairs, np.full(len(pairs), np.nan)]).ravel()


def _telling_rows(values: Floats) -> Ints:
    """Those with a value or, in a long series, the lowest and the highest of each stretch."""
    rows = np.flatnonzero(~np.isnan(values))
    if len(rows) <= _MOST_POINTS:
        return rows
    width = -(-2 * len(rows) // _MOST_POINTS)
    stretches = np.pad(rows, (0, -len(rows) % width), mode="edge").reshape(-1, width)
    ends = np.column_stack([values[stretches].argmin(axis=1), values[stretches].argmax(axis=1)])
    return np.unique(np.take_along_axis(stretches, ends, axis=1))
