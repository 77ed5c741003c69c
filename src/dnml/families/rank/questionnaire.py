"""What a questionnaire brings to `rank`: worded ratings, background columns, and published correlation matrices."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from dnml.errors import InputError, listing
from dnml.families.rank.model.correlations import Moments
from dnml.interface.options import Columns
from dnml.interface.request import names_from
from dnml.io.matrices.matrix import Matrix
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import MOST_CODES, words_of
from dnml.io.tables.ratings import Scale, numbered_scale, worded_scales
from dnml.io.tables.table import Table, named_columns

Scales = Mapping[str, Scale]
"""By the column's name."""

_WEIGHT = re.compile(r"(.* )?(wt|wgt|weights?|perwt)|wt\w*")
_BACKGROUND = re.compile(r"gender|sex|age|educ(ation)?|race|ethnicity|region|country|marital( status)?")
_LEAST_ITEMS = 3


def scales_of(columns: Sequence[Column]) -> Scales:
    """Of the ratings in words, and of those in codes whose labels put some answers off the scale."""
    scales = zip(columns, worded_scales(columns), strict=True)
    found = {column.name: scale for column, scale in scales if scale}
    labelled = {column: numbered_scale(column) for column in columns if column.is_labelled}
    found |= {c.name: scale for c, scale in labelled.items() if scale and len(scale) < len(c.categories.keys)}
    # Yes and no alone are items only where nothing else is.
    is_rated = any(len(scale) > 2 for scale in found.values())
    has_numbers = sum(column.is_numeric for column in columns) > len(found)
    return found if is_rated or not has_numbers else {}


def in_numbers(table: Table, scales: Scales) -> Table:
    """An answer that is off its scale becomes a blank."""
    own = {column: scale for name, scale in scales.items() if (column := table.find(name))}
    # New data may hold the numbers already.
    own = {c: scale for c, scale in own.items() if not c.is_numeric or not scale.keys().isdisjoint(c.categories.keys)}
    if not own:
        return table
    columns, account = list(table.columns), list(table.account) or [f"Read {table.rows:,} rows."]
    for column, scale in own.items():
        numbers = np.array([*(scale.get(key, np.nan) for key in column.categories.keys), np.nan])
        cells = pl.Series(numbers[column.categories.codes])
        columns[columns.index(column)] = Column(column.name, cells, description=column.description)
    first = max(own, key=lambda column: len(own[column]))
    steps = [f"{key} = {number:g}" for key, number in sorted(own[first].items(), key=lambda pair: pair[1])]
    account.append(f"Ratings are taken as numbers in {listing(c.name for c in own)}; {first.name}: {listing(steps)}.")
    if off := {name: 0 for c in own for key, name in zip(*c.categories[1:], strict=True) if key not in own[c]}:
        account.append(f"Off the scale, and so blank: {listing(off)}.")
    return replace(table, columns=columns, account=account)


def background_columns(table: Table) -> dict[str, str]:
    """In a table that is mostly ratings, the columns whose names say that they are no items, each with the reason."""
    numeric = [column for column in table.columns if column.is_numeric]
    reasons = {c.name: "describes the respondent" for c in numeric if _BACKGROUND.fullmatch(words_of(c.name))}
    reasons |= {c.name: "perhaps weights: see --weights" for c in numeric if _WEIGHT.fullmatch(words_of(c.name))}
    rest = [column for column in numeric if column.name not in reasons] if reasons else []
    items = sum(column.distinct <= MOST_CODES and not (column.numbers % 1 > 0).any() for column in rest)
    return reasons if items >= max(_LEAST_ITEMS, 0.7 * len(rest)) else {}


def correlation_matrix(source: Table | Matrix, options: Columns, n: int | None) -> tuple[Matrix, Moments] | None:
    """The chosen variables and their moments, if `source` is a matrix of correlations or, with `n`, of covariances."""
    rows = source.rows if isinstance(source, Table) else source.values.shape[0]
    is_square = 0 <= len(source.columns) - rows <= 1 and rows > 2
    square = _square(source) if is_square and (isinstance(source, Table) or n or rows <= 2_000) else None
    if n is None:
        if square and np.allclose(square.values.diagonal(), 1) and 0 < np.abs(np.tril(square.values, -1)).max() < 1:
            raise InputError(
                f"{source.name} is a correlation matrix. Give the number of samples that it came from with --n."
            )
        return None
    if not square or not (square.values.diagonal() > 0).all():
        raise InputError(
            f"--n is for a correlation or covariance matrix, and {source.name} is not a symmetric square of numbers "
            "with a positive diagonal. For a table with a row per sample, leave --n out."
        )
    table = Table(square.name, [Column(name, pl.Series([0.0])) for name in square.columns])
    asked, ignored = (named_columns(table, names_from(names)) for names in (options.columns, options.ignore))
    kept = [table.columns.index(column) for column in asked or table.columns if column not in ignored]
    if len(kept) < 2 or not isinstance(n, int | np.integer) or not len(kept) < n <= 1e10:
        raise InputError(f"--n must be a whole number above the number of variables, {len(kept):,}; got {n!r}.")
    values = square.values[np.ix_(kept, kept)]
    deviations = np.sqrt(values.diagonal())
    moments = Moments(np.zeros(len(kept)), deviations, values / np.outer(deviations, deviations), n)
    if np.abs(moments.correlations).max() > 1.001 or moments.ridge > 0.5:
        raise InputError(f"No data could have the correlations in {source.name}. Check it for mistyped entries.")
    told = f"Read the correlations of {len(kept):,} variables in {n:,} samples from {source.name}."
    return Matrix(source.name, values, [square.columns[j] for j in kept], None, [told]), moments


def _square(source: Table | Matrix) -> Matrix | None:
    """Either triangle may be blank, and so may the diagonal. A first column may name the rows."""
    if isinstance(source, Table):
        columns = source.columns[-source.rows :]
        names, values = [column.name for column in columns], np.array([column.numbers for column in columns])
    elif isinstance(source.values, np.ndarray) and source.values.ndim == 2:
        names, values = list(source.columns[-len(source.values) :]), source.values.T[-len(source.values) :].copy()
    else:
        return None
    if np.isnan(values.diagonal()).all():
        np.fill_diagonal(values, 1)
    values = np.where(np.isnan(values), values.T, values)
    if not np.allclose(values, values.T, rtol=1e-3, atol=0.011 * float(np.abs(values.diagonal()).min())):
        return None
    return Matrix(source.name, (values + values.T) / 2, names)
