"""From the input to the result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dnml.arrays import Floats
from dnml.codes.checks import whole_number
from dnml.codes.criteria import classical_scores
from dnml.errors import InputError, counted
from dnml.families.order.model.model import Forecast, LagModel, fit_lags
from dnml.families.order.model.scores import EXACT, Scores, score_orders, step_lengths
from dnml.families.order.model.window import EstimationWindow, highest_order, window_of
from dnml.families.order.options import OrderOptions
from dnml.families.order.report import order_exhibits
from dnml.interface.one_column import ColumnModel, Measured, assignment_of, measure
from dnml.interface.result import Result, selection_of
from dnml.interface.timeline import timeline_of
from dnml.io.tables.columns import Column
from dnml.io.tables.shapes import SERIES
from dnml.io.tables.table import Table
from dnml.online import Prediction
from dnml.records import stored
from dnml.report.assignment import Assignment
from dnml.report.summary import Noun
from dnml.search.contract import Candidate, Explored, Family, FitScores, Size, deviances, nats
from dnml.search.select import select
from dnml.search.settings import Settings, possible_sizes
from dnml.search.workers import Workers

NOUN = Noun("lag", "lags")
LEAST_VALUES, MOST_STEPS = 10, 10_000

_METHODS = (
    "We fitted Gaussian autoregressions with an intercept to {n:,} values of {name}. The criterion snml-forward is "
    "the sequential normalized maximum likelihood code length (Rissanen and Roos 2007) of the {rows:,} values that "
    "every order can predict, with a luckiness that expects coefficients of about 1 in size. The criterion snml adds "
    "{backward:,} opening values, predicted from those after them. The luckiness and this addition are extensions "
    "in the dnml software. The coefficients reported are least-squares estimates."
)
_SNML = (
    "Rissanen, J. and Roos, T. (2007). Conditional NML universal models. "
    "Information Theory and Applications Workshop, 337-341."
)


@stored("order")
@dataclass(frozen=True, eq=False)
class FittedOrder(ColumnModel):
    lags: LagModel
    step_lengths: Floats

    def assignment(self, values: Floats, ids: Column | None) -> Assignment:
        columns = {"predicted": self.lags.predictions(values), "code_length": self.lags.lengths(values)}
        return assignment_of(len(values), ids, columns)

    def forecast(self, steps: int, level: float = 0.95) -> Forecast:
        if whole_number("The number of steps to forecast (--horizon)", steps, 1) > MOST_STEPS:
            raise InputError(f"A forecast can have at most {MOST_STEPS:,} steps; got {steps:,}.")
        with np.errstate(over="ignore", invalid="ignore"):
            return self.lags.forecast(int(steps), Prediction(0, 1).interval(level)[1])


@dataclass(frozen=True, eq=False)
class Orders(Family[Scores]):
    """One pass scores every order."""

    measured: Measured
    series: Floats
    """Standardised."""
    log_unit: float

    criteria = nats("snml", "snml-forward") | deviances("aic", "bic")

    def explore(self, settings: Settings, workers: Workers) -> Explored[Scores]:
        window, largest, notes = _window(self.measured, settings.sizes)
        scores = score_orders(self.series, window)
        if is_exact := scores.variance <= 2 * EXACT:
            largest = len(scores.lengths) - 1
            notes.append(f"The series follows order {largest} exactly, so no higher order was scored.")
        orders = [k for k in settings.sizes or range(window.top + 1) if k < len(scores.lengths)] or [largest]
        possible = None if is_exact and orders[-1] == largest else range(largest + 1)
        return Explored(_candidates(scores, orders, self.log_unit), possible, notes=notes)


def analyse(table: Table, column: str | int | None, options: OrderOptions, settings: Settings) -> Result[FittedOrder]:
    measured = measure(table, column, getattr(options, "id", None), SERIES)
    measured.require(LEAST_VALUES)
    centre, unit = float(measured.present.mean()), float(measured.present.std())
    series, log_unit = (measured.values - centre) / unit, math.log(unit)
    outcome = select(Orders(measured, series, log_unit), settings)
    scores, notes = outcome.fit, []
    lags, steps = fit_lags(series, outcome.k, centre, unit), step_lengths(series, scores, outcome.k) + log_unit
    model = FittedOrder([measured.name], lags, steps)
    forecast = model.forecast(options.horizon)
    forward, backward = len(scores.window.forward), len(scores.window.backward)
    if unscored := len(measured.present) - forward - backward:
        notes.append(f"Not scored by any order: {counted(unscored, 'value')} at the start or between gaps.")
    if lags.coefficients.sum() > 1 - min(0.1, 10 / forward):
        notes.append("The coefficients sum to nearly 1 or more, as with a trend or a random walk. Try the differences.")
    per_row = {"predicted": lags.predictions(measured.values), "code_length": steps}
    selection = selection_of(
        outcome, "order", NOUN, settings.seed,
        source=table.name,
        reading=measured.account(),
        notes=[*timeline_of(table, measured=[measured.name]).notes, *notes],
        assignment=assignment_of(table.rows, measured.chosen.id, per_row),
        keys={
            "column": measured.name, "coefficients": lags.coefficients, "intercept": lags.intercept,
            "noise_deviation": lags.deviation, "forecast": forecast._asdict(), "step_code_lengths": steps,
        },
        exhibits=order_exhibits(measured, lags, forecast, steps),
        methods=_METHODS.format(n=len(measured.present), name=measured.name, rows=forward, backward=backward),
        references=[_SNML],
    )  # fmt: skip
    return Result(selection, model, "Autoregression")


def _window(measured: Measured, sizes: Sequence[int] | None) -> tuple[EstimationWindow, int, list[str]]:
    """It does not depend on the orders asked for, unless they pass the usual range."""
    present, notes = ~np.isnan(measured.values), []
    top, largest = highest_order(present)
    if largest < 1:
        raise InputError(f"{measured.place} has too many gaps: few values follow one another. Use a coarser time step.")
    top = max(top, 1)
    if len(measured.present) < len(present):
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
