"""Groups within groups, for any family: the record, its JSON and its tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import listing
from dnml.records import stored
from dnml.report.assignment import largest_first
from dnml.report.exhibits import Cell, Chart, ReportTable, Series

GROUP = "group"
"""What the groups are called at any level but the answer's."""
_MOST_NAMED = 40


@stored("hierarchy")
@dataclass(frozen=True, eq=False)
class Hierarchy:
    parts: Ints
    """Each row's group at the finest level; -1 for a row that has none."""
    groups: Sequence[Ints]
    """For each level, coarsest first, the group of each part. Every level joins groups of the next."""
    descriptions: Mapping[int, Sequence[ReportTable]] | None = None
    """By size, tables of the other levels. Their groups are called `GROUP`. A table "sizes" replaces the plain one."""

    @classmethod
    def of(cls, parts: Ints, groups: Sequence[Ints], weights: Floats | None = None) -> "Hierarchy":
        """From any numbering. Each level is numbered largest first, and one that repeats the last is left out."""
        used, levels = parts >= 0, dict[int, Ints]()
        for own in groups:
            order = largest_first(own[parts[used]], int(own.max()) + 1, None if weights is None else weights[used])
            numbers = np.full(int(own.max()) + 1, -1)
            numbers[order] = np.arange(len(order))
            levels.setdefault(len(order), numbers[own])
        return cls(parts, list(levels.values()))

    @property
    def sizes(self) -> list[int]:
        return [int(own.max()) + 1 for own in self.groups]

    def labels(self, k: int) -> Ints:
        """Of the rows, at the level with `k` groups."""
        return np.append(self.groups[self.sizes.index(k)], -1)[self.parts]

    def as_list(self) -> list[dict[str, Any]]:
        return [{"k": k, "labels": self.labels(k)} for k in self.sizes]

    def above(self, k: int, coarser: int) -> Ints:
        """For each of the `k` groups, the one that holds it at a coarser level."""
        fine, coarse = (self.groups[self.sizes.index(size)] for size in (k, coarser))
        found = np.full(k, -1)
        found[fine[fine >= 0]] = coarse[fine >= 0]
        return found

    def tables(self, size: int, k: int, one: str, many: str) -> list[ReportTable]:
        """Of the level with `size` groups, if the answer has `k`."""
        own = list((self.descriptions or {}).get(size, ()))
        return own if any(table.name == "sizes" for table in own) else [self.sizes_table(size, k, one, many), *own]

    def sizes_table(self, size: int, k: int, one: str, many: str, weights: Floats | None = None) -> ReportTable:
        counts = np.bincount(self.labels(size) + 1, weights, size + 1)[1:]
        links: list[Cell] = (
            [listing(np.flatnonzero(self.above(k, size) == group), 12) for group in range(size)]
            if size < k
            else self.above(size, k).tolist()
        )
        rows: list[list[Cell]] = [
            [group, round(count), count / float(counts.sum()), links[group]]
            for group, count in enumerate(counts.tolist())
        ]
        header = [GROUP, "rows", "share", f"fitted {many}" if size < k else f"in {one}"]
        return ReportTable("sizes", f"Sizes of the {size} groups", header, rows, "", ".3f")

    def recoloured(self, chart: Chart, size: int) -> Chart:
        """The same points in the groups of another level. Rings, which mark doubt about the answer's, go."""
        points = [own for own in chart.series if own.rows is not None]
        x, y, rows = (np.concatenate([getattr(own, part) for own in points]) for part in ("x", "y", "rows"))
        texts = np.array([text for own in points for text in own.labels or [""] * len(own.x)], object)
        series, labels = [own for own in chart.series if own.rows is None and own.style != "rings"], self.labels(size)
        for group in np.unique(labels[rows]).tolist():
            own, name = labels[rows] == group, f"{GROUP} {group}" if group >= 0 else "no group"
            written = texts[own].tolist() if texts.any() else ()
            series.append(Series(name, x[own], y[own], "points", group, labels=written, rows=rows[own]))
        return replace(chart, series=series, caption=f"Colours show the level of {size}.")

    def tree(self, k: int, things: str) -> Chart | None:
        """Levels run from left to right, and the parts take the colours of the `k` groups reported."""
        if len(self.groups) < 2 or k not in self.sizes:
            return None
        groups = np.array(self.groups)
        groups = groups[:, (groups >= 0).all(axis=0)]
        groups, chosen = groups[:, np.lexsort(groups[::-1])], self.sizes.index(k)
        heights = [-np.bincount(own, np.arange(len(own))) / np.maximum(np.bincount(own), 1) for own in groups]
        links: dict[int, list[tuple[float, float]]] = {}
        for level in range(1, len(groups)):
            for part in np.unique(groups[level], return_index=True)[1]:
                above, own = heights[level - 1][groups[level - 1, part]], heights[level][groups[level, part]]
                corner = [(level - 1, above), (level - 0.5, above), (level - 0.5, own), (level, own), (np.nan, np.nan)]
                links.setdefault(int(groups[chosen, part]) if level > chosen else -1, []).extend(corner)
        series = [
            Series("", np.array(ends)[:, 0], np.array(ends)[:, 1], "links", colour, width=1.5)
            for colour, ends in links.items()
        ]
        for group, height in enumerate(heights[chosen]):
            name = [str(group)] * (k <= _MOST_NAMED)
            x, y = np.array([float(chosen)]), np.array([height])
            series.append(Series("", x, y, "points", group, labels=name, are_groups=True))
        caption = f"Each level splits some groups of the one before. The line marks the {k} {things} reported."
        return Chart(
            "levels", "Groups within groups", series, "number of groups", "", caption, list(map(str, self.sizes)),
            marked_x=chosen, has_y_ticks=False,
        )  # fmt: skip
