"""Answers as distinct patterns with counts."""

from dataclasses import dataclass

import numpy as np

from dnml.arrays import Codes, Floats, Ints
from dnml.mixture.model.rows import distinct_rows


@dataclass(frozen=True, eq=False)
class Patterns:
    cells: Codes
    """(patterns, items). An answer is its column in a class's row of statistics; 0 is a blank."""
    weights: Floats
    bounds: Ints
    """Item d has the columns from bounds[d] up to bounds[d + 1]. Column 0 holds the class's size."""

    @property
    def levels(self) -> Ints:
        return np.diff(self.bounds)

    def subset(self, rows: Ints, weights: Floats) -> "Patterns":
        return Patterns(self.cells[rows], weights, self.bounds)


def prepare(answers: Codes, levels: Ints, weights: Floats | None = None) -> tuple[Patterns, Ints]:
    """Collapse (items, rows) answers, -1 for a blank. Also returns the pattern of each row."""
    distinct = distinct_rows(answers, weights)
    bounds = item_bounds(levels)
    return Patterns(to_cells(answers[:, distinct.first], bounds), distinct.weights, bounds), distinct.inverse


def item_bounds(levels: Ints) -> Ints:
    return np.cumsum([1, *levels], dtype=np.int64)


def to_cells(answers: Codes, bounds: Ints) -> Codes:
    cells = np.where(answers < 0, 0, answers + bounds[:-1, None].astype(np.int32))
    return np.ascontiguousarray(cells.T, dtype=np.int32)
