"""The selected variables, the near misses, and the fit."""

from typing import Any

import numpy as np

from dnml.arrays import Floats
from dnml.families.regress.fitted import FittedRegression
from dnml.families.regress.inputs import Target
from dnml.families.regress.search import Solution
from dnml.report.exhibits import Cell, Chart, Exhibit, ReportTable, Series

_MOST_POINTS, _MOST_BARS = 2_000, 40


def describe(
    model: FittedRegression, solution: Solution, target: Target, predicted: Floats
) -> tuple[list[Exhibit], dict[str, Any]]:
    """The exhibits and the JSON keys."""
    encoding, estimate, names = model.encoding, solution.selected, model.columns
    stacked = model.unit * np.vstack([estimate.coefficients, estimate.spread[:, 1:]])
    terms, weights = encoding.terms(estimate.columns, stacked)
    errors, origin = (
        np.sqrt(np.square(weights[1:] / model.unit).sum(axis=0)) * model.unit,
        encoding.origin(estimate.columns),
    )
    savings = dict(zip(model.selected.tolist(), solution.savings.tolist(), strict=True))
    shown = [j for j, (v, _) in enumerate(terms) if v in savings]
    intercept = model.centre + model.unit * float(estimate.mean(origin))
    rows: list[list[Cell]] = [
        ["(intercept)", intercept, model.unit * float(estimate.variance(origin[:, None])[0]) ** 0.5, None, None]
    ]
    for j in sorted(shown, key=lambda j: -np.nan_to_num(savings[terms[j][0]])):
        (v, name), is_first = terms[j], j == 0 or terms[j - 1][0] != terms[j][0]
        evidence = [savings[v], float(model.inclusion[v])] if is_first else [None, None]
        rows.append([name, float(weights[0, j]), float(errors[j]), *evidence])
    scale = f"log-odds of {target.name} = {model.classes[1]}" if model.classes else f"units of {target.name}"
    caption = (
        f"In {scale}, per unit of the variable or against its commonest category. Standard errors take the selection "
        "as given. Nats saved is how much longer the code is without the variable."
    )
    header = ["term", "coefficient", "standard error", "nats saved", "inclusion"]
    # Many categories would crowd the variables off the screen.
    is_long = len(rows) > max(25, len(savings) + 1)
    brief: list[list[Cell]] = [
        [names[v], savings[v], model.inclusion[v]] for v in sorted(savings, key=lambda v: -savings[v])
    ]
    exhibits: list[Exhibit] = [
        ReportTable("variables", "Selected variables", ["variable", *header[3:]], brief)
    ] * is_long
    exhibits += [
        ReportTable("coefficients", "Coefficients", header, rows, caption, in_terminal=not is_long),
        *_inclusion(model),
    ]
    exhibits.append(_calibration(target, predicted) if model.classes else _scatter(target, predicted))
    keys = {
        "target": target.name,
        "selected": [names[v] for v in savings],
        "coefficients": {terms[j][1]: weights[0, j] for j in shown},
        "intercept": intercept,
        "standard_errors": {terms[j][1]: errors[j] for j in shown},
        "nats_saved": {names[v]: saved for v, saved in savings.items()},
        "inclusion": {
            name: chance for name, chance in zip(names, model.inclusion.tolist(), strict=True) if chance >= 0.01
        },
        **({"classes": list(model.classes)} if model.classes else {"noise_deviation": model.unit * estimate.noise}),
    }
    return exhibits, keys


def _inclusion(model: FittedRegression) -> list[Exhibit]:
    if np.isnan(chances := model.inclusion).any():
        return []
    order = np.argsort(-chances, kind="stable")[:_MOST_BARS]
    is_in, x = np.isin(order, model.selected), np.arange(float(len(order)))
    bars = [
        Series(name, x[which], chances[order][which], "bars", colour)
        for name, which, colour in (("selected", is_in, 0), ("left out", ~is_in, -1))
        if which.any()
    ]
    caption = "The weight of the subsets that hold each variable. Variables that can stand in for each other share it."
    ticks = [model.columns[v] for v in order]
    near: list[list[Cell]] = [[model.columns[v], float(chances[v])] for v in order[~is_in][:10] if chances[v] >= 0.1]
    chart = Chart("inclusion", "Probability of inclusion", bars, "", "probability", caption, ticks, y_range=(0, 1.02))
    return [
        chart,
        *(
            [ReportTable("near-misses", "Left out, but plausible", ["variable", "inclusion"], near, "", ".2f")]
            * bool(near)
        ),
    ]


def _scatter(target: Target, predicted: Floats) -> Chart:
    rows = np.flatnonzero(~np.isnan(target.values))
    rows = rows[:: -(-len(rows) // _MOST_POINTS)]
    ends = np.array([target.values[rows].min(), target.values[rows].max()])
    series = [Series("", predicted[rows], target.values[rows], "points"), Series("", ends, ends, "dashes", -1)]
    caption = "On the rows that were fitted, so new rows will lie further from the line."
    return Chart("predictions", "Observed against predicted", series, "predicted", target.name, caption)


def _calibration(target: Target, predicted: Floats) -> Chart:
    rows = np.flatnonzero(~np.isnan(target.values))
    bins = np.minimum(10 * predicted[rows], 9).astype(int)
    sizes = np.bincount(bins)
    x, y = (np.bincount(bins, values[rows])[sizes > 0] / sizes[sizes > 0] for values in (predicted, target.values))
    series = [Series("", x, y), Series("", np.array([0.0, 1]), np.array([0.0, 1]), "dashes", -1)]
    y_label, caption = (
        f"share with {target.name} = {target.classes[1]}",
        "The fitted rows, in ten bands of probability.",
    )
    return Chart("predictions", "Observed against predicted", series, "predicted probability", y_label, caption)
