"""A chart whose points the page draws itself, so that they can answer the pointer and change colour."""

from typing import NamedTuple

import numpy as np

from dnml.report.drawing import backdrop_of, colour_of
from dnml.report.exhibits import Chart, Picture, Series, shortened
from dnml.report.levels import GROUP
from dnml.report.summary import Summary

MOST_POINTS = 5_000
_MOST_KEYS = 40
SHAPES = (
    "M-2.4 0a2.4 2.4 0 1 0 4.8 0a2.4 2.4 0 1 0-4.8 0", "M-2-2h4v4h-4z", "M0-2.8L2.8 2h-5.6z", "M0-3L3 0 0 3-3 0z",
    "M0 2.8L2.8-2h-5.6z", "M-1-3h2v2h2v2h-2v2h-2v-2h-2v-2h2z", "M-2.8 0L2-2.8v5.6z",
)  # fmt: skip
"""SVG paths. With ten colours, seven shapes tell seventy groups apart."""


class Look(NamedTuple):
    name: str
    colour: str
    shape: int


class PlacedPoint(NamedTuple):
    x: float
    y: float
    look: Look
    part: int | None
    """Its group at the finest level."""
    row: str
    hint: str


class PointView(NamedTuple):
    backdrop: str
    """The SVG of all else."""
    size: tuple[float, float]
    points: list[PlacedPoint]
    rings: list[tuple[float, float]]
    legend: list[Look]


def look_of(name: str, place: int) -> Look:
    return Look(name, colour_of(place), max(place, 0) % len(SHAPES))


def looks_at(selection: Summary, size: int) -> list[Look]:
    """Of each group of a level, and last of the rows that have none."""
    noun = selection.group_noun if size == selection.k else GROUP
    names = selection.names_at(size) or [f"{noun} {group}" for group in range(size)]
    return [*map(look_of, names, range(size)), look_of(f"no {noun}", -1)]


def point_view(selection: Summary, chart: Picture) -> PointView | None:
    """None if it has no points with anything to say. `chart` shows the answer's own groups."""
    if not isinstance(chart, Chart):
        return None
    live = {
        n: own for n, own in enumerate(chart.series) if own.style == "points" and (own.hints or own.rows is not None)
    }
    if not live or sum(len(own.x) for own in live.values()) > MOST_POINTS:
        return None
    rings = [own for own in chart.series if own.style == "rings"]
    backdrop, size, places = backdrop_of(chart, [*live.values(), *rings])
    points: list[PlacedPoint] = []
    looks = [look_of(own.name, number if own.colour is None else own.colour) for number, own in live.items()]
    for series, look, own in zip(live.values(), looks, places, strict=False):
        about = zip(own.tolist(), _rows_of(selection, series), series.hints or [""] * len(own), strict=True)
        points += [
            PlacedPoint(x, y, look, *row, shortened(hint, 300)) for (x, y), row, hint in about if np.isfinite(x + y)
        ]
    circled = [(x, y) for own in places[len(live) :] for x, y in own.tolist()]
    legend = [look for look in looks if look.name]
    return PointView(backdrop, size, points, circled, legend if 1 < len(legend) <= _MOST_KEYS else [])


def _rows_of(selection: Summary, series: Series) -> list[tuple[int | None, str]]:
    """Each point's part and title. The rows of a sample have no place in the input."""
    if series.rows is None or not (assignment := selection.assignment):
        return [(None, "")] * len(series.x)
    ids, hierarchy = assignment.names, selection.hierarchy
    return [
        (int(hierarchy.parts[row]) if hierarchy else None, shortened(ids[row], 80) if ids else f"row {row + 1}")
        for row in series.rows.tolist()
    ]
