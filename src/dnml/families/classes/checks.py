"""What a latent class paper reports beside the estimates: their errors, and leftover dependence."""

import numpy as np

from dnml.arrays import Floats
from dnml.errors import listing
from dnml.families.classes.continuum import FittedItems
from dnml.families.classes.model.dependence import pair_statistics
from dnml.families.classes.model.uncertainty import Errors
from dnml.mixture.spec import Description, Fitted
from dnml.report.exhibits import Cell, ReportTable


def estimate_sheet(fitted: FittedItems, names: list[list[str]], errors: Errors | None) -> Description:
    if errors is None:
        return Description(notes=["There are no standard errors: the model has too many parameters for these data."])
    model, rows = fitted.model.components, []
    firsts = np.cumsum([0, *model.levels])
    spreads = np.split(errors.probabilities, firsts[1:-1], axis=1)
    for group, share in enumerate(model.shares):
        rows.append([group, "(share)", "", *_with_interval(share, errors.shares[group])])
        for j, (item, table) in enumerate(zip(fitted.model.columns, model.probabilities, strict=True)):
            for code in fitted.ordering.shown[j]:
                rows.append([group, item, names[j][code], *_with_interval(table[group, code], spreads[j][group, code])])
    header = ["class", "item", "answer", "estimate", "standard error", "95% from", "95% to"]
    caption = "Intervals are symmetric on the logit scale. An estimate of 0 or 1 has no standard error."
    return Description(
        [ReportTable("estimates", "Estimates and their uncertainty", header, rows, caption, ".3f", in_terminal=False)],
        keys={"standard_errors": {"shares": errors.shares, "probabilities": by_answer(fitted, names, spreads)}},
        methods="Standard errors come from the empirical information matrix.",
    )


def by_answer(fitted: FittedItems, names: list[list[str]], tables: list[Floats]) -> dict[str, dict[str, Floats]]:
    """For the JSON: item, then answer, then a number per class."""
    items = zip(fitted.model.columns, names, tables, fitted.ordering.shown, strict=True)
    return {item: {own[code]: table[:, code] for code in shown} for item, own, table, shown in items}


def dependence(fitted: Fitted) -> Description:
    """Extra classes can stand for a direct link between two items, so look at BIC's smaller model too."""
    family, outcome, items = fitted.family, fitted.outcome, fitted.model.columns
    pairs, notes = pair_statistics(family.data, fitted.model.components), []
    if linked := [f"{items[pair.first]} with {items[pair.second]}" for pair in pairs if pair.nats > 0]:
        notes.append(f"Some items still depend on each other within a class: {listing(linked, 5)}.")
    fewer = outcome.choices.get("bic", outcome.k)
    if fewer < outcome.k and fewer in outcome.fits:
        left = [pair for pair in pair_statistics(family.data, family.model(outcome.fits[fewer])) if pair.nats > 0]
        named = listing((f"{items[pair.first]} with {items[pair.second]}" for pair in left), 3)
        why = f" It leaves items dependent ({named}), which further classes absorb." if left else ""
        notes.append(f"BIC chooses {fewer}, as it charges a small class as much as a large one.{why}")
    rows: list[list[Cell]] = [[items[p.first], items[p.second], p.statistic, p.freedom, p.nats] for p in pairs[:10]]
    header = ["item", "item 2", "G-squared", "degrees of freedom", "nats"]
    caption = "The pairs that the classes explain least. Above 0 nats, a direct link between them would pay for itself."
    sheet = ReportTable(
        "dependence", "Dependence left within classes", header, rows, caption, ",.1f", in_terminal=False
    )
    dependent = [[items[pair.first], items[pair.second]] for pair in pairs if pair.nats > 0]
    return Description([sheet] if rows else [], notes, {"dependent_pairs": dependent})


def _with_interval(p: float, error: float) -> list[Cell]:
    if np.isnan(error):
        return [float(p), None, None, None]
    factor = np.exp(min(50, 1.959964 * error / (p * (1 - p))))
    return [float(p), float(error), float(p / (p + (1 - p) * factor)), float(p / (p + (1 - p) / factor))]
