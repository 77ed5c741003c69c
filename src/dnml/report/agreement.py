"""Groups that were found, against a grouping that was known beforehand."""

from collections.abc import Sequence

from dnml.arrays import Floats
from dnml.report.exhibits import Cell, ReportTable
from dnml.report.summary import Noun

MOST_KNOWN_GROUPS = 200


def cross_table(number: int, known: str, names: Sequence[str], noun: Noun, table: Floats) -> ReportTable:
    """`table` is (known groups, found groups). `number` tells this sheet from others of its kind."""
    header = [known, *(f"{noun.one} {group}" for group in range(table.shape[1]))]
    rows: list[list[Cell]] = [[name, *map(round, row)] for name, row in zip(names, table.tolist(), strict=True)]
    return ReportTable(f"comparison-{number}", f"The {noun.many} against {known}", header, rows, leads=True)


def adjusted_rand_index(table: Floats) -> float:
    def pairs(counts: Floats) -> float:
        return float((counts * (counts - 1)).sum())

    rows, columns = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    expected = rows * columns / pairs(table.sum(keepdims=True))
    most = (rows + columns) / 2
    return (pairs(table) - expected) / (most - expected) if most > expected else 1.0
