"""What the report needs to be explored: the rows behind the points, and the groups of the other levels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dnml.arrays import Floats
from dnml.io.tables.choosing import SelectedColumns
from dnml.report.exhibits import Cell, Chart, Exhibit, ReportTable, Series, shortened
from dnml.report.levels import GROUP, Hierarchy
from dnml.report.summary import Noun

_HINTED_COLUMNS = 6
_MOST_COLUMNS = 20


def with_hints(exhibits: Sequence[Exhibit], chosen: SelectedColumns, is_sample: bool) -> list[Exhibit]:
    """Each point gets its row's first values. `chosen` must hold every row."""
    columns = [*filter(None, [chosen.id] * is_sample), *chosen.columns[:_HINTED_COLUMNS]]

    def hinted(series: Series) -> Series:
        if series.rows is None:
            return series
        cells = [[f"{shortened(c.name, 30)}: {text[:24]}" for text in c.take(series.rows).texts()] for c in columns]
        return replace(series, hints=["\n".join(own) for own in zip(*cells, strict=True)])

    return [replace(own, series=[*map(hinted, own.series)]) if isinstance(own, Chart) else own for own in exhibits]


def described(hierarchy: Hierarchy, k: int, noun: Noun, chosen: SelectedColumns, weights: Floats) -> Hierarchy:
    """With the sizes and means at each other level."""
    columns = [column for column in chosen.columns if column.is_numeric]
    if len(hierarchy.sizes) < 2 or k not in hierarchy.sizes or not columns:
        return hierarchy
    parts, count = hierarchy.parts + 1, len(hierarchy.groups[0]) + 1
    totals = np.array([np.bincount(parts, weights * ~np.isnan(c.numbers), count)[1:] for c in columns])
    sums = np.array([np.bincount(parts, weights * np.nan_to_num(c.numbers), count)[1:] for c in columns])
    spreads = np.array([np.nanmax(column.numbers) - np.nanmin(column.numbers) or 1.0 for column in columns])
    descriptions = {}
    for size, groups in zip(hierarchy.sizes, hierarchy.groups, strict=True):
        members = (groups[:, None] == np.arange(size)).astype(float)
        means = sums @ members / np.where(totals @ members > 0, totals @ members, np.nan)
        gaps = (np.fmax.reduce(means, axis=1) - np.fmin.reduce(means, axis=1)) / spreads
        shown = np.sort(np.argsort(-gaps, kind="stable")[:_MOST_COLUMNS]).tolist()
        rows: list[list[Cell]] = [[columns[j].name, *means[j].tolist()] for j in shown]
        caption = "Of the rows in each group, as they were read."
        caption += f" These {len(shown)} columns differ most." * (len(shown) < len(columns))
        header = ["column", *(f"{GROUP} {group}" for group in range(size))]
        if size != k:
            sizes = hierarchy.sizes_table(size, k, *noun, weights)
            descriptions[size] = [sizes, ReportTable("means", "Means", header, rows, caption)]
    return replace(hierarchy, descriptions=descriptions)
