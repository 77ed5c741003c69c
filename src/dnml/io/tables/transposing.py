"""Tables that have their samples in columns."""

import re
from dataclasses import replace

import polars as pl

from dnml.errors import listing
from dnml.io.spelling import words_of
from dnml.io.tables.columns import Column
from dnml.io.tables.exports import bookkeeping
from dnml.io.tables.kinds import is_named_as_id
from dnml.io.tables.table import Table, unique_names

_ANNOTATION = re.compile(
    r"(gene |transcript |feature |effective |sequence )?(length|start|end|stop|width|strand|position|pos|gc)|"
    r"chr|chrom|chromosome|entrez.*|geneid|(row )?(m z|mz|rt|retention time)|mass|mol weight.*|base mean"
)


def transposed(table: Table) -> Table:
    """The header becomes a column of IDs, and a column of names the header. Columns about the features are dropped."""
    first = next((column for column in table.columns if column.level == "index"), table.columns[0])
    others = [column for column in table.columns if column is not first]
    has_names = bool(others) and (not first.is_numeric or first.level == "index" or _is_annotation(first))
    kept, told = others if has_names else list(table.columns), ["Swapped rows and columns."]
    own = bookkeeping([column.name for column in table.columns])
    samples = {column for column in kept if column.is_numeric and column.name not in own and not _is_annotation(column)}
    # Where most columns hold words, so do the samples.
    if len(samples) > sum(not column.is_numeric for column in kept):
        samples |= set(filter(_is_failed_sample, kept))
        if dropped := [column.name for column in kept if column not in samples]:
            told.append(f"Left out before that, as annotations and not samples: {listing(dropped)}.")
        kept = [column for column in kept if column in samples]
    names = unique_names(["id", *(first.texts() if has_names else [""] * table.rows)])
    grid = pl.DataFrame([column.cells.cast(pl.String).alias(column.name) for column in kept]).transpose()
    cells = [pl.Series([column.name for column in kept]), *grid]
    columns = [Column(name, column, first.spelling) for name, column in zip(names, cells, strict=True)]
    return replace(table, columns=columns, account=[*table.account, *told])


def _is_annotation(column: Column) -> bool:
    return bool(_ANNOTATION.fullmatch(words_of(column.name))) or is_named_as_id(column.name)


def _is_failed_sample(column: Column) -> bool:
    """It has no value, and keeps its place among the rows."""
    return not column.is_numeric and not len(column.strays) and not _is_annotation(column)
