"""An autoregression as pictures and tables."""

import math
from dataclasses import replace

import numpy as np

from dnml.arrays import Floats
from dnml.families.order.fitted import FittedOrder
from dnml.families.order.model.baseline import Stack
from dnml.families.order.model.model import Forecast
from dnml.interface.one_column import Measured
from dnml.interface.timeline import Timeline
from dnml.report.exhibits import Cell, Chart, Exhibit, ReportTable, Series
from dnml.series.pattern import Pattern

_MOST_POINTS, _SURPRISES, _MOST_SEQUENCES = 2_000, 5, 6
_KNOWN = "The 95% interval takes the coefficients as known, so it is narrow for a short series."


def pattern_in_words(pattern: Pattern) -> str:
    """To follow the number of lags."""
    periods = " and ".join(f"{period:g}" for period in pattern.periods)
    parts = [f"{'a season' if len(pattern.periods) == 1 else 'seasons'} of {periods} rows"] * bool(periods)
    parts += [f"a trend of {pattern.slope:+.3g} per row"] * bool(pattern.slope)
    return f", with {' and '.join(parts)}" if parts else ""


def order_exhibits(
    measured: Measured, timeline: Timeline, stack: Stack, model: FittedOrder, forecast: Forecast
) -> list[Exhibit]:
    lags, pattern = model.lags, model.baseline.pattern
    # Once each series has its own level, only rounding may be left of the intercept.
    intercept = lags.intercept if abs(lags.intercept) > 1e-9 * lags.deviation else 0.0
    terms: list[list[Cell]] = [["intercept", intercept, None]]
    for lag, pair in enumerate(zip(lags.coefficients.tolist(), lags.standard_errors.tolist(), strict=True), start=1):
        terms.append([f"lag {lag}", *pair])
    if pattern.slope:
        terms.append(["trend per row", pattern.slope, None])
    caption = f"By least squares. The errors have a standard deviation of {lags.deviation:.4g}."
    caption += " The lags describe what the season and trend leave." * bool(pattern)
    paths = np.array(forecast).reshape(3, len(model.names), -1).swapaxes(0, 1)
    rows: list[list[Cell]] = [
        [*[name] * model.has_sequences, step, *parts]
        for name, path in zip(model.names, paths, strict=True)
        for step, parts in enumerate(path.T.tolist(), start=1)
    ]
    return [
        ReportTable("coefficients", "Coefficients", ["term", "estimate", "standard error"], terms, caption),
        _forecast_chart(measured.name, stack, model, paths),
        ReportTable(
            "forecast", "Forecast", [*model.columns[1:], "steps ahead", "forecast", "low", "high"], rows, _KNOWN
        ),
        *_season_charts(measured.name, pattern),
        *_surprises(measured, timeline, model.step_lengths),
    ]


def _forecast_chart(name: str, stack: Stack, model: FittedOrder, paths: Floats) -> Chart:
    lines, shown = [], min(_MOST_POINTS, max(300, int(3 * max(model.baseline.pattern.periods, default=0))))
    for number, (mean, low, high) in enumerate(paths[:_MOST_SEQUENCES]):
        rows = np.flatnonzero(stack.sequences == number)[-shown:]
        ahead = model.ends[number] + 1 + np.arange(len(mean), dtype=float)
        names, colour = (
            ([model.names[number], "", ""], number) if model.has_sequences else ([name, "forecast", "95% interval"], -1)
        )
        lines += [
            Series(names[0], (stack.times[rows] + 1).astype(float), stack.values[rows], "curve", colour),
            Series(names[1], ahead, mean, "dashes" if model.has_sequences else "line", number),
            Series(names[2], ahead, mean, "band", number, low, high),
        ]
    return Chart("forecast", f"Forecast of {name}", lines, "step" if model.has_sequences else "row", name, _KNOWN)


def _season_charts(name: str, pattern: Pattern) -> list[Chart]:
    charts, first = [], 0
    for number, season in enumerate(pattern.seasons, start=1):
        own = replace(
            pattern, seasons=[season], waves=pattern.waves[first : (first := first + season.harmonics)], slope=0
        )
        times = np.arange(0, math.ceil(season.period), math.ceil(season.period / _MOST_POINTS))
        curve, title = Series("", (times + 1).astype(float), own.at(times)), f"The season of {season.period:g} rows"
        charts.append(
            Chart("season" + f"-{number}" * (number > 1), title, [curve], "row of the first cycle", f"added to {name}")
        )
    return charts


def _surprises(measured: Measured, timeline: Timeline, steps: Floats) -> list[Exhibit]:
    scored = np.flatnonzero(~np.isnan(steps))
    excess = steps - np.median(steps[scored])
    worst = scored[np.argsort(-excess[scored], kind="stable")[:_MOST_POINTS]]
    # A long series keeps its peaks.
    shown = np.union1d(scored[:: -(-len(scored) // _MOST_POINTS)], worst[: _MOST_POINTS // 4])
    ids = measured.chosen.id or timeline.clock
    caption = "Each value's code length as the model learns, above that of the median value."
    rows: list[list[Cell]] = [
        [ids.text(row) if ids else row + 1, float(measured.values[row]), float(excess[row])]
        for row in worst[:_SURPRISES].tolist()
    ]
    curve = Series("", shown.astype(float) + 1, excess[shown], "curve")
    return [
        Chart("surprise", "Where the series surprised the model", [curve], "row", "extra nats", caption),
        ReportTable(
            "surprises", "Most surprising values", [ids.name if ids else "row", "value", "extra nats"], rows, caption
        ),
    ]
