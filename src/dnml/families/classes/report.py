"""Latent classes in the questionnaire's own words."""

import re
from collections.abc import Sequence

import numpy as np

from dnml.mixture.model.categorical.model import ClassModel
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, ReportTable, Series

_MOST_LINES = 8
_MOST_DRAWN = 60


def profile_exhibits(
    items: Sequence[str], keys: Sequence[Sequence[str]], names: Sequence[Sequence[str]], model: ClassModel
) -> list[Exhibit]:
    tables, classes = model.probabilities, [f"class {group}" for group in range(len(model.shares))]
    answers = [(j, code) for j, own in enumerate(keys) for code in natural_order(own)]
    rows: list[list[Cell]] = [[items[j], names[j][code], *tables[j][:, code].tolist()] for j, code in answers]
    caption = "The probability of each answer in each class."
    is_small = len(rows) <= 40 and len(classes) <= _MOST_LINES
    sheet = ReportTable("profiles", "Class profiles", ["item", "answer", *classes], rows, caption, ".3f", is_small)
    # Of two answers, one tells all.
    drawn = [(j, code) for j, code in answers if len(keys[j]) > 2 or code == natural_order(keys[j])[1]]
    values = np.array([tables[j][:, code] for j, code in drawn])
    labels = [f"{items[j]}: {names[j][code]}" for j, code in drawn]
    marks = _marks(items, names, model)
    return [marks, _picture(labels, values, classes, model), sheet]


def natural_order(keys: Sequence[str]) -> list[int]:
    """Numbers by value, then words by the alphabet."""
    ranks = [(float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf, key) for key in keys]
    return sorted(range(len(keys)), key=ranks.__getitem__)


def _marks(items: Sequence[str], names: Sequence[Sequence[str]], model: ClassModel) -> ReportTable:
    """Each class by the answers that it gives far more often than the others do."""
    tables = model.probabilities
    rows: list[list[Cell]] = []
    for group in range(len(model.shares)):
        lifts = [table[group] - (model.shares @ table if len(table) > 1 else 0) for table in tables]
        telling = [(j, int(lifts[j].argmax())) for j in np.argsort([-lift.max() for lift in lifts])[:4]]
        rows.append([group, "; ".join(f"{items[j]}: {names[j][c]} ({tables[j][group, c]:.0%})" for j, c in telling)])
    return ReportTable("marks", "What marks each class", ["class", "most telling answers"], rows)


def _picture(labels: list[str], values: np.ndarray, classes: list[str], model: ClassModel) -> Exhibit:
    caption = ""
    if len(labels) > _MOST_DRAWN:
        caption = f"The {_MOST_DRAWN} of {len(labels):,} answers that differ most between the classes."
        kept = np.sort(np.argsort(-np.ptp(values, axis=1), kind="stable")[:_MOST_DRAWN])
        labels, values = [labels[index] for index in kept], values[kept]
    if len(classes) > _MOST_LINES or len(labels) > 30:
        numbers = [str(group) for group in range(len(classes))]
        return Heatmap("profile", "Profile plot", values, "probability", labels, numbers, "class", caption=caption)
    x = np.arange(len(labels), dtype=float)
    named = zip(classes, model.shares, values.T, strict=True)
    series = [Series(f"{name} ({share:.0%})", x, y) for name, share, y in named]
    return Chart("profile", "Profile plot", series, y_label="probability", x_ticks=labels, y_range=(-0.03, 1.03))
