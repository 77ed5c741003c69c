"""The exhibits that every family has: the curves and the fit table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dnml.report.certainty import in_nats
from dnml.report.exhibits import Cell, Chart, ReportTable, Series
from dnml.search.outcome import Row
from dnml.search.resampling import Resampling

CURVES = ("criteria", "all-criteria", "terms", "variants", "levels")
"""The pictures of the evidence, the main one first."""
YARDSTICK = "bic"


def fit_sheet(table: Sequence[Row], criterion: str, k: int, variant_name: str) -> ReportTable:
    columns: dict[str, list[Cell]] = {
        "k": [row.k for row in table],
        variant_name: [row.variant or None for row in table],
        "log_likelihood": [row.log_likelihood for row in table],
        "parameters": [row.parameters for row in table],
    }
    for name in _names([{criterion: 0}, *(row.scores for row in table)]):
        columns[name] = [row.scores.get(name) for row in table]
    for name in _names(row.details for row in table):
        columns[name] = [row.details.get(name) for row in table]
    columns["starts_at_best"] = [f"{row.starts_at_best} of {row.starts}" if row.starts else None for row in table]
    columns["status"] = [_status(row) for row in table]
    shown = {name: cells for name, cells in columns.items() if any(cell is not None for cell in cells)}
    chosen = [index for index, row in enumerate(table) if k in (row.k, row.occupied)]
    caption = "Smaller is better. Code lengths are in nats; AIC, BIC and their kin are -2 ln L + penalty."
    rows = [list(row) for row in zip(*shown.values(), strict=True)]
    return ReportTable("fit", "Fit table", list(shown), rows, caption, ",.2f", marked_row=min(chosen, default=None))


def resampling_sheets(resampling: Resampling | None, thing: str, things: str) -> list[ReportTable]:
    if not resampling:
        return []
    caption = f"The search was repeated on {resampling.resamples} random samples of four fifths of the data."
    shares: list[list[Cell]] = [[k, share] for k, share in resampling.shares.items()]
    header = [things, "share of resamples"]
    sheets = [ReportTable("resamples", "Choices on resampled data", header, shares, caption, ".2f", leads=True)]
    if stability := [[group, value] for group, value in enumerate(resampling.stability)]:
        caption = f"The mean Jaccard index with the closest {thing} of each resample: 1 is the same {thing} every time."
        title, header = f"Stability of the {things}", [thing, "stability"]
        sheets.append(ReportTable("stability", title, header, stability, caption, ".2f", leads=True))
    return sheets


def criteria_charts(
    table: Sequence[Row], criterion: str, k: int, things: str, deviances: Sequence[str], unit: str
) -> list[Chart]:
    """The deciding criterion with BIC; and all of them, if there are more."""
    names = _names([{criterion: 0}, *(row.scores for row in table)])
    curves = {name: in_nats(table, name, deviances) for name in names}
    series = [
        _series(name, curve, min(curve.values()), dashed=name != criterion) for name, curve in curves.items() if curve
    ]
    if len(table) < 2 or not series:
        return []
    main = [own for own in series if own.name in (criterion, YARDSTICK)] or series
    caption = (
        f"Lower is better, and each curve is drawn above its own lowest point. The solid line, {criterion}, decided."
    )
    # BIC's verdict on the answer should be in the picture, unless that would flatten the deciding curve.
    top = _top_near_minimum(series[0], k)
    top = max(top, min(4 * top, 1.15 * float(max(own.y[own.x == k].max(initial=0) for own in main))))
    chart = Chart(
        CURVES[0], f"How well each number of {things} does", main, things, f"{unit} behind the best", caption,
        marked_x=k, y_range=(-0.03 * top, top),
    )  # fmt: skip
    return [
        chart,
        *[replace(chart, name=CURVES[1], title="Every criterion", series=series)] * (len(series) > len(main)),
    ]


def terms_chart(table: Sequence[Row], k: int, things: str) -> Chart | None:
    rows = [row for row in table if row.terms]
    if len(rows) < 2:
        return None
    curves = {name: {row.k: row.terms.get(name, 0.0) for row in rows} for name in _names(row.terms for row in rows)}
    curves = {"total": {row.k: sum(row.terms.values()) for row in rows}, **curves}
    series = [_series(name, curve, curve[rows[0].k], name != "total") for name, curve in curves.items()]
    totals = curves["total"]
    name = min(rows[0].scores, key=lambda name: sum(abs(r.scores.get(name, np.inf) - totals[r.k]) for r in rows))
    caption = f"More {things} fit better and cost more to describe. The total is the code length {name}."
    y_label = f"change from {rows[0].k}, in nats"
    return Chart("terms", "Fit against complexity", series, things, y_label, caption, marked_x=k)


def variants_chart(
    variants: Sequence[Row], criterion: str, k: int, things: str, name: str, deviances: Sequence[str]
) -> Chart | None:
    forms = dict.fromkeys(row.variant for row in variants)
    # A costly criterion is worked out for one form per size only.
    if scored := [row for row in variants if row.scores]:
        is_costly = len({row.k for row in scored}) >= sum(criterion in row.scores for row in scored)
        criterion = next(iter(scored[0].scores)) if is_costly else criterion
    curves = {form: in_nats([row for row in variants if row.variant == form], criterion, deviances) for form in forms}
    if sum(len(curve) > 1 for curve in curves.values()) < 2:
        return None
    least = min(length for curve in curves.values() for length in curve.values())
    series = [_series(form, curve, least, False) for form, curve in curves.items() if curve]
    return Chart("variants", f"{criterion} for each {name}", series, things, "nats above the minimum", marked_x=k)


def _names(mappings: Iterable[Mapping[str, float]]) -> list[str]:
    return list(dict.fromkeys(name for mapping in mappings for name in mapping))


def _series(name: str, curve: Mapping[int, float], origin: float, dashed: bool) -> Series:
    x, y = np.array(list(curve), float), np.array(list(curve.values())) - origin
    return Series(name, x, y, "dashes" if dashed else "line")


def _top_near_minimum(curve: Series, k: int) -> float:
    """The first sizes are often thousands of nats up, which would flatten the part that matters."""
    nearest = curve.y[np.argsort(np.abs(curve.x - k))[:3]]
    return max(10.0, 1.15 * min(float(curve.y.max()), 4 * max(float(np.median(curve.y)), float(nearest.max()))))


def _status(row: Row) -> str:
    if row.status != "ok":
        return f"{row.status}: {row.reason}"
    if row.occupied not in (None, row.k):
        return f"{row.occupied} occupied"
    return "not converged" if row.converged is False else "ok"
