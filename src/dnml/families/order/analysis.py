"""From the input to the result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from dnml.arrays import Floats
from dnml.codes.criteria import classical_scores
from dnml.errors import InputError, counted, listing
from dnml.families.order.fitted import FittedOrder, stack_of
from dnml.families.order.model.baseline import Baseline, Stack, fit_baseline
from dnml.families.order.model.model import fit_lags
from dnml.families.order.model.scores import EXACT, Scores, score_orders, step_lengths
from dnml.families.order.model.window import EstimationWindow, highest_order, window_of
from dnml.families.order.options import OrderOptions
from dnml.families.order.report import order_exhibits, pattern_in_words
from dnml.families.order.shifts import briefer_shifts
from dnml.interface.declaring import Names
from dnml.interface.one_column import Measured, assignment_of, measure
from dnml.interface.request import names_from
from dnml.interface.result import Result, selection_of
from dnml.interface.timeline import Timeline, timeline_of
from dnml.io.tables.shapes import SERIES, Shape
from dnml.io.tables.table import Table
from dnml.report.summary import Noun
from dnml.search.contract import Candidate, Explored, Family, FitScores, Size, deviances, nats
from dnml.search.select import select
from dnml.search.settings import Settings, possible_sizes
from dnml.search.workers import Workers
from dnml.series.pattern import Pattern
from dnml.series.seasons import checked_period

NOUN = Noun("lag", "lags")
LEAST_VALUES = 10

_METHODS = (
    "We fitted Gaussian autoregressions with an intercept to {n:,} values of {name}. The criterion snml-forward is "
    "the sequential normalized maximum likelihood code length (Rissanen and Roos 2007) of the {rows:,} values that "
    "every order can predict, with a luckiness that expects coefficients of about 1 in size. The criterion snml adds "
    "{backward:,} opening values, predicted from those after them. The luckiness and this addition are extensions "
    "in the dnml software. The coefficients reported are least-squares estimates."
)
_PATTERN_METHOD = (
    " A season, as a sum of harmonics, or a straight trend was taken out first. They were chosen by a two-part code "
    "beside up to 8 lags, which is also an extension in the dnml software."
)
_SEQUENCE_METHOD = " The series share their coefficients, and no lag reaches from one into another."
_SNML = (
    "Rissanen, J. and Roos, T. (2007). Conditional NML universal models. "
    "Information Theory and Applications Workshop, 337-341."
)


@dataclass(frozen=True, eq=False)
class Orders(Family[Scores]):
    """One pass scores every order."""

    measured: Measured
    series: Floats
    """Standardised."""
    log_unit: float

    criteria = nats("snml", "snml-forward") | deviances("aic", "bic")

    def explore(self, settings: Settings, workers: Workers) -> Explored[Scores]:
        window, largest, notes = _window(self.measured, self.series, settings.sizes)
        scores = score_orders(self.series, window)
        if is_exact := scores.variance <= 2 * EXACT:
            largest = len(scores.lengths) - 1
            notes.append(f"The series follows order {largest} exactly, so no higher order was scored.")
        orders = [k for k in settings.sizes or range(window.top + 1) if k < len(scores.lengths)] or [largest]
        possible = None if is_exact and orders[-1] == largest else range(largest + 1)
        return Explored(_candidates(scores, orders, self.log_unit), possible, notes=notes)


def analyse(table: Table, column: str | int | None, options: OrderOptions, settings: Settings) -> Result[FittedOrder]:
    measured, timeline, key = _read(table, column, options)
    stack = stack_of(measured.values, timeline)
    _require_runs(measured, stack.spaced(stack.values))
    baseline, notes = _baseline(stack, timeline, options, settings)
    rest = stack.spaced(baseline.removed(stack))
    centre, unit = float(np.nanmean(rest)), float(np.nanstd(replace(baseline, pattern=Pattern()).removed(stack)))
    series, log_unit = (rest - centre) / unit, math.log(unit)
    outcome = select(Orders(measured, series, log_unit), settings)
    scores, lags = outcome.fit, fit_lags(series, outcome.k, centre, unit)
    steps = step_lengths(series, scores, outcome.k)[stack.places] + log_unit + np.log(baseline.scales)[stack.sequences]
    steps, ends = timeline.in_table_order(steps), (stack.times[stack.ends - 1] + 1).tolist()
    latest = [lags.latest_of(own) for own in np.split(rest[stack.places], stack.ends[:-1])] if key else []
    model = FittedOrder([measured.name, *key], lags, steps, baseline, timeline.names, ends, latest)
    forecast, pattern = model.forecast(options.horizon), baseline.pattern
    forward, backward = len(scores.window.forward), len(scores.window.backward)
    if unscored := len(measured.present) - forward - backward:
        notes.append(f"Not scored by any order: {counted(unscored, 'value')} at the start or between gaps.")
    if lags.coefficients.sum() > 1 - min(0.1, 10 / forward):
        notes.append("The coefficients sum to nearly 1 or more, as with a trend or a random walk. Try the differences.")
    predicted = timeline.in_table_order(model.per_row(stack, baseline)["predicted"])
    methods = _METHODS.format(n=len(measured.present), name=measured.name, rows=forward, backward=backward)
    selection = selection_of(
        outcome, "order", NOUN, settings.seed,
        source=table.name,
        reading=[*measured.account(), *(f"There are {len(ends):,} series, one for each {name}." for name in key)],
        qualifier=pattern_in_words(pattern),
        notes=[*timeline.notes, *notes],
        assignment=assignment_of(table.rows, measured.chosen.id, {"predicted": predicted, "code_length": steps}),
        keys={
            "column": measured.name, "coefficients": lags.coefficients, "intercept": lags.intercept,
            "noise_deviation": lags.deviation, "forecast": forecast._asdict(), "step_code_lengths": steps,
            "season": model.season, "seasons": pattern.periods, "trend": pattern.slope or None,
            **({"sequences": timeline.names} if key else {}),
        },
        exhibits=order_exhibits(measured, timeline, stack, model, forecast),
        methods=methods + _PATTERN_METHOD * bool(pattern) + _SEQUENCE_METHOD * bool(key),
        references=[_SNML],
    )  # fmt: skip
    return Result(selection, model, "Autoregression")


def _read(table: Table, column: str | int | None, options: OrderOptions) -> tuple[Measured, Timeline, list[str]]:
    """The last is the name of the column of sequences, if there is one."""
    id_name = getattr(options, "id", None)
    if options.sequence is None:
        (measured := measure(table, column, id_name, SERIES)).require(LEAST_VALUES)
        return measured, timeline_of(table, measured=[measured.name]), []
    key = table.column(*names_from(cast(Names, [options.sequence])))
    named = [] if column is None else [table.column(str(column)).name]
    timeline = timeline_of(table, key.name, named)
    others = [own for own in table.columns if own is not key and (own is not timeline.clock or own.name == id_name)]
    if key.name in named or not others:
        raise InputError(f"Column {key.name!r} cannot hold both the sequences and the values. Name another.")
    (measured := measure(replace(table, columns=others), column, id_name, tuple(Shape))).require(LEAST_VALUES)
    return measured, timeline, [key.name]


def _baseline(
    stack: Stack, timeline: Timeline, options: OrderOptions, settings: Settings
) -> tuple[Baseline, list[str]]:
    period, trend, notes = checked_period(options.season, int(stack.times.max()) + 1), options.trend, []
    is_open = settings.criterion == "auto" and len(settings.sizes or ()) != 1
    if not is_open:
        period, trend = period or 0, bool(trend)
    baseline = fit_baseline(stack, period, trend)
    if is_open and len(timeline.names) == 1 and (found := briefer_shifts(stack, baseline)):
        positions, saving = found
        notes.append(
            f"{counted(len(positions), 'change')}, at {listing(map(timeline.when, positions.tolist()), 4)}, would "
            f"describe the series in {saving:,.0f} fewer nats. See `dnml changes`."
        )
        if trend is None and baseline.pattern.slope:
            # A trend that stands in for a shift would run on into the forecast.
            baseline = fit_baseline(stack, period, False)
    if baseline.levels.any():
        notes.append(f"Each series has its own level{' and scale' * bool((baseline.scales != 1).any())}.")
        if (length := len(stack.values) / len(timeline.names)) < len(timeline.names):
            notes.append(
                f"In series of about {length:.0f} rows, that lowers each coefficient by roughly {1 / length:.2f}, "
                "which can pass for further lags."
            )
    return baseline, notes


def _require_runs(measured: Measured, series: Floats) -> None:
    if highest_order(~np.isnan(series))[1] < 1:
        raise InputError(f"{measured.place} has too many gaps: few values follow one another. Use a coarser time step.")


def _window(measured: Measured, series: Floats, sizes: Sequence[int] | None) -> tuple[EstimationWindow, int, list[str]]:
    """It does not depend on the orders asked for, unless they pass the usual range."""
    present, notes = ~np.isnan(series), []
    top, largest = highest_order(present)
    top = max(top, 1)
    if len(measured.present) < len(measured.values):
        notes.append("Blanks are gaps in time: no value is predicted across one.")
    if sizes and (asked := possible_sizes(sizes, range(largest + 1))[-1]) > top:
        notes.append(f"Orders above {top} shorten the common stretch, so these scores compare only with each other.")
        top = asked
    return window_of(present, top), largest, notes


def _candidates(scores: Scores, orders: Sequence[int], log_unit: float) -> list[Candidate[Scores]]:
    n = len(scores.window.forward)
    lengths = (scores.lengths + (n + len(scores.window.backward)) * log_unit).tolist()
    forward, likelihoods = (
        (scores.forward_lengths + n * log_unit).tolist(),
        (scores.log_likelihoods - n * log_unit).tolist(),
    )
    found = []
    for k in orders:
        usual = classical_scores(likelihoods[k], p := k + 2, n)
        criteria = {"snml": lengths[k], "snml-forward": forward[k], "aic": usual["aic"], "bic": usual["bic"]}
        found.append(Candidate(Size(k), scores, FitScores(criteria, likelihoods[k], p)))
    return found
