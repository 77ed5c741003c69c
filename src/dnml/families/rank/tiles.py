"""The Boolean rank."""

import math

import numpy as np

from dnml.arrays import Ints
from dnml.families.rank.fitted import Finding, fitted_to
from dnml.families.rank.model.boolean import Boolean, Tiles
from dnml.families.rank.report import pattern_exhibits
from dnml.io.matrices.matrix import Matrix
from dnml.limits import require_memory
from dnml.report.exhibits import Cell, ReportTable
from dnml.search.multistart import Multistart
from dnml.search.select import select
from dnml.search.settings import Settings

_METHODS = (
    "We fitted Boolean matrix factorisations to {n:,} rows of {d:,} columns. The criterion two-part sends the factors, "
    "and then the two kinds of error apart, as in the typed XOR code of Miettinen and Vreeken (2014). Its header and "
    "the search are those of the dnml software."
)
_MIETTINEN = (
    "Miettinen, P. and Vreeken, J. (2014). MDL4BMF: minimum description length for Boolean matrix factorization. "
    "ACM Transactions on Knowledge Discovery from Data 8, 18."
)


def find_tiles(matrix: Matrix, used: Ints, settings: Settings) -> Finding:
    values = matrix.values[:, used]
    require_memory(math.prod(values.shape) / 2, "Boolean factorisation", "Use fewer rows or columns.")
    outcome = select(Multistart(Boolean(values)), settings)
    (rows, columns), (n, d), rates = outcome.fit.factors, values.shape, outcome.fit.details
    order = np.argsort(-rows.sum(axis=1) * columns.sum(axis=1), kind="stable")[: outcome.k]
    rows, columns = rows[order].sum(axis=1), columns[order]
    tiles = Tiles(columns, np.zeros(d), rates["ones_inside"], rates["ones_outside"], (rows + 1) / (n + 2))
    sizes: list[list[Cell]] = [[r, int(rows[r]), int(columns[r].sum())] for r in range(len(rows))]
    exhibits = [
        *pattern_exhibits(columns, [matrix.columns[j] for j in used], "member", "1 marks a column of the factor."),
        ReportTable("sizes", "Sizes of the factors", ["factor", "rows", "columns"], sizes),
    ]
    fitted = fitted_to(matrix, "boolean", used, tiles)
    return Finding(outcome, fitted, "by Boolean factorisation", _METHODS.format(n=n, d=d), [_MIETTINEN], exhibits)
