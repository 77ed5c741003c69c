"""A histogram as pictures and a table."""

import numpy as np

from dnml.arrays import Floats
from dnml.binning.bins import Bins
from dnml.errors import counted
from dnml.interface.one_column import bulk_of
from dnml.report.exhibits import Chart, Exhibit, ReportTable, Series


def stairs_of(bins: Bins, ordered: Floats) -> tuple[Series, str]:
    """With a sentence on the values that lie outside the picture, or ""."""
    low, high = bulk_of(ordered)
    edges = np.clip(bins.edges, low, high)
    shown = np.diff(edges) > 0
    hidden = np.count_nonzero((ordered < low) | (ordered > high))
    outside = f" Outside the picture: {counted(int(hidden), 'far value')}, in {ordered[0]:.4g} to {ordered[-1]:.4g}."
    return Series("data", np.unique(edges), bins.density[shown], "stairs", 0), outside if hidden else ""


def histogram_exhibits(name: str, bins: Bins, ordered: Floats) -> list[Exhibit]:
    stairs, outside = stairs_of(bins, ordered)
    caption = "The area of a bin is its share of the values." + outside
    charts = [Chart("histogram", f"Histogram of {name}", [stairs], name, "density", caption)]
    heights = stairs.y[stairs.y > 0]
    if len(heights) > 1 and np.sort(heights)[-1] > 20 * np.sort(heights)[-2]:
        caption += " The scale is logarithmic, since one bin towers over the rest."
        charts = [Chart("histogram", f"Histogram of {name}", [stairs], name, "density", caption, log_y=True)]
    shares = bins.counts / bins.counts.sum()
    columns = [np.arange(len(shares)), bins.edges[:-1], bins.edges[1:], bins.counts, shares, bins.density]
    rows = list(map(list, zip(*(column.tolist() for column in columns), strict=True)))
    header, caption = ["bin", "from", "to", "count", "share", "density"], "A bin holds its lower edge."
    # Enough digits to tell neighbouring edges apart.
    needed = np.log10(np.maximum(np.abs(bins.edges[1:]), np.abs(bins.edges[:-1])) / np.diff(bins.edges)).max()
    return [*charts, ReportTable("bins", "Bins", header, rows, caption, f".{int(np.clip(needed + 3, 4, 17))}g")]
