"""From the input to the result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from dnml.arrays import Floats
from dnml.binning.bins import Bins
from dnml.binning.candidate import Binning
from dnml.binning.grids import Axis, axis_of, grids
from dnml.binning.search import axes_of, binnings
from dnml.errors import InputError, counted
from dnml.families.histogram.options import HistogramOptions
from dnml.families.histogram.report import histogram_exhibits
from dnml.interface.one_column import ColumnModel, assignment_of, bulk_of, measure
from dnml.interface.result import Result, selection_of
from dnml.io.tables.columns import Column
from dnml.io.tables.table import Table
from dnml.numerics.sample import sample_of
from dnml.records import stored
from dnml.report import references
from dnml.report.assignment import Assignment
from dnml.report.summary import Noun
from dnml.search.contract import Candidate, Explored, Family, FitScores, Size, nats
from dnml.search.select import select
from dnml.search.settings import Settings, possible_sizes
from dnml.search.workers import Workers

NOUN = Noun("bin", "bins")

_METHODS = (
    "We chose a histogram for {n:,} values of {name} by the normalized maximum likelihood code length (nml), with "
    "exact multinomial complexities (Kontkanen and Myllym\u00e4ki 2007). "
)
_EQUAL = "All bins had one width, a whole number of recording steps where the data had such a step."
_VARIABLE = (
    "Cuts were placed by dynamic programming. As an extension in the dnml software, the grid of possible cuts was "
    "itself chosen by code length, among grids evenly spaced in value and in rank."
)
_HEAPED = (
    " We allowed for heaping at intervals of {:.4g}, also an extension in the dnml software: one distribution, shared "
    "by all the intervals, coded each value's place within its interval."
)


@stored("histogram")
@dataclass(frozen=True, eq=False)
class FittedHistogram(ColumnModel):
    bins: Bins

    def assignment(self, values: Floats, ids: Column | None) -> Assignment:
        places = self.bins.places(values)
        lost = int(np.count_nonzero(places < 0))
        notes = [f"Bin -1 marks {counted(lost, 'row')} with a blank, or a value outside all bins."] if lost else []
        return assignment_of(len(values), ids, {}, places, notes)


@dataclass(frozen=True, eq=False)
class Binnings(Family[Binning]):
    axes: Sequence[Axis]
    """One for each precision, the finest first."""
    equal_width: bool

    criteria = nats("nml")

    def explore(self, settings: Settings, workers: Workers) -> Explored[Binning]:
        axis = self.axes[0]
        most = int(np.ptp(axis.heaps.cells)) + 1 if axis.heaps else axis.cells
        if not self.equal_width and (settings.sizes or axis.heaps):
            most = max(map(len, grids(axis))) - 1
        sizes = settings.sizes and possible_sizes(settings.sizes, range(1, most + 1))
        found = binnings(self.axes, sizes, self.equal_width)
        candidates = [
            Candidate(Size(k), own, FitScores({"nml": own.length}, own.log_likelihood, terms=own.terms))
            for k, own in found.items()
        ]
        return Explored(candidates, range(1, most + 1))


def analyse(
    table: Table, column: str | int | None, options: HistogramOptions, settings: Settings
) -> Result[FittedHistogram]:
    measured, equal_width, notes = measure(table, column, getattr(options, "id", None)), options.equal_width, []
    sample, precision = sample_of(measured.present), options.precision
    if precision is not None and not (isinstance(precision, Real) and 0 <= float(precision) < math.inf):
        raise InputError(f"--precision takes a number of 0 or more, such as 0.5; got {precision!r}.")
    # A criterion that is named keeps to the published code.
    axes = axes_of(axis_of(sample), 0.0 if precision is None and settings.criterion != "auto" else precision)
    outcome = select(Binnings(axes, equal_width), settings)
    if (heaps := outcome.fit.heaps) and precision is None:
        notes.append(
            f"The values heap at intervals of {heaps.precision:.4g}, as rounding makes them do, so the bins keep "
            "each heap with its neighbours. To see the heaps, give --precision 0."
        )
    model = FittedHistogram([measured.name], Bins(outcome.fit.edges, outcome.fit.counts))
    if len(sample.values) == 1:
        notes.append(f"Every value is {sample.values[0]:g}, so the width of the bin means nothing.")
    if equal_width and np.isfinite(bulk_of(sample.ordered)).any():
        notes.append("A few far values stretch the range. Bins of variable width would show the rest better.")
    assignment = model.assignment(measured.values, measured.chosen.id)
    selection = selection_of(
        outcome, "histogram", NOUN, settings.seed,
        qualifier=f"of {'equal' if equal_width else 'variable'} width" if outcome.k > 1 else "",
        source=table.name,
        reading=[*measured.account(), *([f"The values come in steps of {sample.step:.6g}."] if sample.step else [])],
        notes=[*notes, *assignment.notes],
        assignment=assignment,
        keys={
            "column": measured.name, "bin_edges": model.bins.edges, "counts": model.bins.counts,
            "precision": heaps.precision if heaps else sample.step or None, "step": sample.step or None,
        },
        exhibits=histogram_exhibits(measured.name, model.bins, sample.ordered),
        methods=_METHODS.format(n=len(sample.ordered), name=measured.name) + (_EQUAL if equal_width else _VARIABLE)
        + (_HEAPED.format(heaps.precision) if heaps else ""),
        references=[references.MULTINOMIAL],
    )  # fmt: skip
    return Result(selection, model, "Histogram")
