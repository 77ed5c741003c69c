"""An autoregression as pictures and tables."""

import numpy as np

from dnml.arrays import Floats
from dnml.families.order.model.model import Forecast, LagModel
from dnml.interface.one_column import Measured
from dnml.report.exhibits import Cell, Chart, Exhibit, ReportTable, Series

_MOST_POINTS, _SURPRISES = 2_000, 5


def order_exhibits(measured: Measured, model: LagModel, forecast: Forecast, steps: Floats) -> list[Exhibit]:
    name, n = measured.name, len(measured.values)
    ahead = np.arange(1, len(forecast.mean) + 1)
    rows = np.arange(max(0, n - 300), n)
    lines = [
        Series(name, rows.astype(float) + 1, measured.values[rows], "curve", -1),
        Series("forecast", n + ahead * 1.0, forecast.mean, "line", 0),
        Series("95% interval", n + ahead * 1.0, forecast.mean, "band", 0, forecast.low, forecast.high),
    ]
    terms: list[list[Cell]] = [["intercept", model.intercept, None]]
    for lag, pair in enumerate(zip(model.coefficients.tolist(), model.standard_errors.tolist(), strict=True), start=1):
        terms.append([f"lag {lag}", *pair])
    table = list(zip(ahead.tolist(), *(column.tolist() for column in forecast), strict=True))
    known = "The 95% interval takes the coefficients as known, so it is narrow for a short series."
    return [
        ReportTable("coefficients", "Coefficients", ["term", "estimate", "standard error"], terms,
              f"By least squares. The errors have a standard deviation of {model.deviation:.4g}."),
        Chart("forecast", f"Forecast of {name}", lines, "row", name, known),
        ReportTable("forecast", "Forecast", ["steps ahead", "forecast", "low", "high"], table, known),
        *_surprises(measured, steps),
    ]  # fmt: skip


def _surprises(measured: Measured, steps: Floats) -> list[Exhibit]:
    scored = np.flatnonzero(~np.isnan(steps))
    excess = steps - np.median(steps[scored])
    worst = scored[np.argsort(-excess[scored], kind="stable")[:_MOST_POINTS]]
    # A long series keeps its peaks.
    shown = np.union1d(scored[:: -(-len(scored) // _MOST_POINTS)], worst[: _MOST_POINTS // 4])
    ids, caption = measured.chosen.id, "Each value's code length as the model learns, above that of the median value."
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
