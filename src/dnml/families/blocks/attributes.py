"""The nodes' own attributes against the blocks, at every level."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dnml.arrays import Floats, Ints
from dnml.errors import listing
from dnml.families.blocks.model.nesting import groups_of
from dnml.io.graphs.graph import Graph
from dnml.report.agreement import MOST_KNOWN_GROUPS, adjusted_rand_index, cross_table
from dnml.report.exhibits import Cell, ReportTable, cell_text
from dnml.report.summary import Noun

_FEW = 12
_RAND, _VARIANCE = "adjusted_rand_index", "variance_explained"
_MEASURES = {_RAND: "adjusted Rand index", _VARIANCE: "variance explained"}


class Attribute(NamedTuple):
    title: str
    categories: list[str]
    codes: Ints
    """Of each node; -1 for a blank."""
    is_grouping: bool
    numbers: Floats | None
    """Of each category, if they are many and all numbers."""

    def table(self, labels: Ints) -> Floats:
        """(categories, blocks)."""
        table, known = np.zeros((len(self.categories), labels.max() + 1)), self.codes >= 0
        np.add.at(table, (self.codes[known], labels[known]), 1)
        return table

    def means(self, labels: Ints) -> Floats:
        assert self.numbers is not None
        counts = np.bincount(labels, self.codes >= 0)
        return np.bincount(labels, np.append(self.numbers, 0)[self.codes]) / np.where(counts > 0, counts, np.nan)

    def agreement(self, labels: Ints) -> dict[str, float]:
        """Both measures are near 0 by chance, and 1 at best."""
        found = {_RAND: adjusted_rand_index(self.table(labels))} if self.is_grouping else {}
        if self.numbers is not None:
            known = self.codes >= 0
            values, freedom = self.numbers[self.codes[known]], known.sum() - len(np.unique(labels[known]))
            left = ((values - self.means(labels)[labels[known]]) ** 2).sum() / freedom if freedom else np.nan
            found[_VARIANCE] = float(1 - left / values.var(ddof=1))
        return found


def attributes_of(graph: Graph) -> list[Attribute]:
    found = []
    for title, values in graph.attributes.items():
        given = pl.Series(values, dtype=pl.String).replace("", None)
        categories, codes = given.drop_nulls().unique().sort(), given.rank("dense").fill_null(0).to_numpy()
        numbers = categories.cast(pl.Float64, strict=False).to_numpy()
        is_measure = np.isfinite(numbers).all() and len(np.unique(numbers)) > _FEW
        is_grouping = 1 < len(categories) <= min(MOST_KNOWN_GROUPS, given.count() / 2)
        is_grouping &= not (is_measure and (numbers % 1).any())
        codes = codes.astype(np.int64) - 1
        found.append(Attribute(title, categories.to_list(), codes, is_grouping, numbers if is_measure else None))
    return found


def descriptions(attributes: Sequence[Attribute], labels: Ints) -> dict[str, Sequence[Cell]]:
    """A column for each attribute that can describe a block."""
    columns: dict[str, Sequence[Cell]] = {}
    for attribute in attributes:
        if attribute.is_grouping:
            columns[f"commonest {attribute.title}"] = [
                f"{attribute.categories[own.argmax()]} ({own.max() / size:.0%})" if own.any() else ""
                for own, size in zip(attribute.table(labels).T, np.bincount(labels), strict=True)
            ]
        elif attribute.numbers is not None:
            columns[f"mean {attribute.title}"] = [cell_text(mean) for mean in attribute.means(labels).tolist()]
    return columns


def level_sheets(levels: Mapping[int, Ints], k: int, attributes: Sequence[Attribute]) -> list[ReportTable]:
    """One for each level but that of the `k` blocks."""
    sheets = []
    for size, labels in levels.items():
        columns: dict[str, Sequence[Cell]] = {"group": range(size), "nodes": np.bincount(labels).tolist()}
        if size == k:
            continue
        if size < k:
            above = groups_of(levels[k], labels)
            columns["blocks"] = [listing(np.flatnonzero(above == group), 12) for group in range(size)]
        else:
            columns["in block"] = groups_of(labels, levels[k]).tolist()
        columns |= descriptions(attributes, labels)
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        sheets.append(ReportTable(f"level-{size}", f"The level of {size}", list(columns), rows, "", "", size <= _FEW))
    return sheets


def comparisons(
    attributes: Sequence[Attribute], levels: Mapping[int, Ints], k: int, noun: Noun
) -> tuple[list[ReportTable], list[dict[str, Any]]]:
    """The tables, and the same for JSON. Nodes with a blank are left out."""
    rows, crossed, entries = list[list[Cell]](), list[ReportTable](), []
    for attribute in attributes:
        found = {size: attribute.agreement(labels) for size, labels in levels.items()}
        entry = {"column": attribute.title, **found[k], "levels": [{"k": size, **own} for size, own in found.items()]}
        lead: list[Cell] = [attribute.title, len(attribute.categories)]
        rows += [[*lead, _MEASURES[name], *(own[name] for own in found.values())] for name in found[k]]
        if not found[k]:
            entry["skipped"] = "too many values" if len(attribute.categories) > 1 else "never varies"
            rows.append([*lead, f"none: {entry['skipped']}", *[None] * len(levels)])
        if attribute.is_grouping:
            table = attribute.table(levels[k])
            sheet = cross_table(len(crossed) + 1, attribute.title, attribute.categories, noun, table)
            caption = f"The adjusted Rand index is {found[k][_RAND]:.2f}."
            crossed.append(replace(sheet, caption=caption, in_terminal=max(table.shape) <= _FEW, leads=False))
            entry |= {"categories": attribute.categories, "table": table.astype(np.int64)}
        entries.append(entry)
    header = ["attribute", "values", "measure", *(f"at {size}" for size in levels)]
    caption = "With the blocks at each level: 0 is chance, and 1 is full agreement. Nodes with a blank are left out."
    summary = ReportTable("attributes", "The nodes' attributes against the blocks", header, rows, caption, ".2f")
    return [summary, *crossed] if rows else [], entries
