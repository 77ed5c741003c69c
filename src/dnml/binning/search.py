"""The shortest histogram with each number of bins, over the precisions at which the values may have been taken."""

from collections.abc import Sequence

from dnml.binning.candidate import Binning
from dnml.binning.equal import equal_width_candidates
from dnml.binning.grids import Axis
from dnml.binning.heaps import heaps_at, likely_heaps
from dnml.binning.variable import variable_width_candidates

_MOST_PRECISIONS = 4


def axes_of(axis: Axis, precision: float | None) -> list[Axis]:
    """Those to compare. A precision of None is to be chosen, and one within the recording step changes nothing."""
    sample, step = axis.sample, axis.sample.step or axis.grain
    # Sites must be numbered exactly.
    if len(sample.values) == 1 or axis.high - axis.low > 2**48 * step:
        return [axis]
    if precision is None:
        likeliest = sorted(likely_heaps(sample, step), key=lambda heaps: heaps.length)[:_MOST_PRECISIONS]
        return [axis, *(axis._replace(heaps=heaps) for heaps in likeliest)]
    return [axis._replace(heaps=heaps_at(sample, step, precision)) if precision > 1.001 * step else axis]


def binnings(axes: Sequence[Axis], sizes: Sequence[int] | None = None, equal_width: bool = False) -> dict[int, Binning]:
    """Without `sizes`, the table ends where that of the winning precision does."""
    tables = [(equal_width_candidates if equal_width else variable_width_candidates)(axis, sizes) for axis in axes]
    if not sizes:
        sizes = list(min(tables, key=lambda table: min(own.length for own in table.values())))
    rivals = {k: [table[k] for table in tables if k in table] for k in sizes}
    return {k: min(found, key=lambda own: own.length) for k, found in rivals.items() if found}
