"""Latent classes in the questionnaire's own words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dnml.families.classes.model.kinds import TraitModel
from dnml.families.classes.ordering import Ordering
from dnml.mixture.model.categorical.model import ClassModel
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, ReportTable, Series, shortened

_MOST_LINES = 8
_MOST_DRAWN = 60
_MOST_ITEMS = 40
Names = Sequence[Sequence[str]]


def profile_exhibits(
    items: Sequence[str], wording: Sequence[str], names: Names, ordering: Ordering, model: ClassModel | TraitModel
) -> list[Exhibit]:
    tables, classes = model.probabilities, [f"class {group}" for group in range(len(model.shares))]
    answers = [(j, code) for j, own in enumerate(ordering.shown) for code in own]
    rows: list[list[Cell]] = [[items[j], names[j][code], *tables[j][:, code].tolist()] for j, code in answers]
    caption = "The probability of each answer in each class."
    is_continuum = isinstance(model, TraitModel) and len(classes) == 1
    is_small = len(rows) <= 40 and len(classes) <= _MOST_LINES and not is_continuum
    sheet = ReportTable("profiles", "Class profiles", ["item", "answer", *classes], rows, caption, ".3f", is_small)
    # Of two answers, one tells all.
    drawn = [(j, code) for j, code in answers if len(names[j]) > 2 or code == ordering.shown[j][-1]]
    values = np.array([tables[j][:, code] for j, code in drawn])
    pictures = [
        _picture([f"{shortened(wording[j], 24)}: {names[j][code]}" for j, code in drawn], values, classes, model)
    ]
    rated = [j for j, numbers in enumerate(ordering.numbers) if np.isfinite(numbers).sum() > 2]
    if 2 * len(rated) > len(items) and len(classes) <= _MOST_LINES:
        ratings = _ratings(rated, wording, names, ordering, model)
        pictures = [ratings, replace(pictures[0], name="answers", title="Every answer's probability")][: len(classes)]
    return [*([] if is_continuum else [_marks(items, names, model)]), *pictures, sheet]


def _ratings(
    rated: list[int], wording: Sequence[str], names: Names, ordering: Ordering, model: ClassModel | TraitModel
) -> Chart:
    """Each class's mean answers or, for one class on one scale, stacked bars."""
    left_out, rated = len(wording) > min(len(rated), _MOST_ITEMS), rated[:_MOST_ITEMS]
    caption = f"Of {len(rated)} items with ordered answers. The table of profiles has all." if left_out else ""
    steps = {j: [code for code in ordering.shown[j] if np.isfinite(ordering.numbers[j][code])] for j in rated}
    scale = {ordering.numbers[j][code]: names[j][code] for j in rated for code in steps[j]}
    is_shared = all(scale[ordering.numbers[j][code]] == names[j][code] for j in rated for code in steps[j])
    numbers, x, ticks = sorted(scale), np.arange(len(rated), dtype=float), [wording[j] for j in rated]
    given = [(ordering.numbers[j][steps[j]], model.probabilities[j][:, steps[j]]) for j in rated]
    if len(model.shares) == 1 and is_shared and len(numbers) <= 10:
        heights = np.array([[table[0, own <= top].sum() / table.sum() for own, table in given] for top in numbers])
        # Each bar is drawn over the taller ones.
        bars = [Series(scale[top], x, y, "bars") for top, y in zip(numbers[::-1], heights[::-1], strict=True)]
        return Chart("profile", "Profile plot", bars, "", "share of the answers", caption, ticks, y_range=(0, 1))
    means = np.array([table @ own / table.sum(axis=1) for own, table in given]).T
    series = [Series(f"class {c} ({share:.0%})", x, means[c]) for c, share in enumerate(model.shares)]
    low, high = numbers[0], numbers[-1]
    if is_shared and scale[low] != f"{low:g}":
        caption = f"The scale runs from {scale[low]} ({low:g}) to {scale[high]} ({high:g}). {caption}".strip()
    return Chart("profile", "Profile plot", series, "", "mean answer", caption, ticks, y_range=(low - 0.1, high + 0.1))


def _marks(items: Sequence[str], names: Names, model: ClassModel | TraitModel) -> ReportTable:
    """Each class by the answers that it gives far more often than the others do."""
    tables = model.probabilities
    rows: list[list[Cell]] = []
    for group in range(len(model.shares)):
        lifts = [table[group] - (model.shares @ table if len(table) > 1 else 0) for table in tables]
        telling = [(j, int(lifts[j].argmax())) for j in np.argsort([-lift.max() for lift in lifts])[:4]]
        rows.append([group, "; ".join(f"{items[j]}: {names[j][c]} ({tables[j][group, c]:.0%})" for j, c in telling)])
    return ReportTable("marks", "What marks each class", ["class", "most telling answers"], rows)


def _picture(
    labels: list[str], values: np.ndarray, classes: list[str], model: ClassModel | TraitModel
) -> Chart | Heatmap:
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
