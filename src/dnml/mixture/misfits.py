"""A group that is too rare for the sample of a large table shows in the rows that fit worst. Our extension."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from dnml.arrays import Floats
from dnml.io.tables.partitions import Partitions, Sampled
from dnml.io.tables.table import Table
from dnml.mixture.fitted import TableMixture
from dnml.search.pool import map_on_workers
from dnml.search.settings import Settings
from dnml.search.workers import OutOfTime

_LEAST_GROUP = 10
_TAIL = 0.01
_MOST_ADDED = 0.02
"""Of the sample's size. Many more would distort the groups that it already shows."""


def with_misfits(model: TableMixture, sample: Sampled, settings: Settings) -> Sampled | None:
    """The sample, with the rows of the whole table that its model cannot account for; None if they are few."""
    whole, parts = sample.whole, getattr(model.components, "parts", model.components)
    # A component of a few rows may be all that the sample shows of a group, and would hide the rest.
    model = replace(model, components=parts.keep(np.flatnonzero(parts.shares * sample.rows >= _LEAST_GROUP)))
    usual, most = _log_densities(model, sample), math.ceil(_MOST_ADDED * sample.rows)
    # Each nat further down is about e times as rare, so chance puts a row or two of the whole table below this.
    bound = float(np.quantile(usual, _TAIL)) - math.log(_TAIL * whole.rows)
    task = partial(_below, model, whole, bound, most)
    try:
        found = map_on_workers(settings, task, range(len(whole.loaders)), settings.deadline)
    except OutOfTime:
        return None
    if (count := sum(own for own, _ in found)) < _LEAST_GROUP + np.count_nonzero(usual < bound):
        return None
    rows = pl.concat([frame for _, frame in found], how="vertical_relaxed")
    return sample.with_rows(usual >= bound, rows.gather_every(-(-rows.height // most)), count)


def _below(model: TableMixture, whole: Partitions, bound: float, most: int, number: int) -> tuple[int, pl.DataFrame]:
    """How many rows of one part lie below the bound, and up to `most` of them."""
    rows = np.flatnonzero(_log_densities(model, part := whole.part(number)) < bound)
    shown = rows[:: max(1, -(-len(rows) // most))]
    return len(rows), pl.DataFrame({column.name: column.cells.gather(shown) for column in part.columns})


def _log_densities(model: TableMixture, table: Table) -> Floats:
    return model.memberships(model.encode(table)).log_densities
