"""Kinds or a continuum: the verdict, the comparison behind it, and the traits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dnml.errors import counted
from dnml.families.classes.model.kinds import TraitModel
from dnml.families.classes.model.traits import NAMING, WITH_TRAITS, TraitFit
from dnml.families.classes.ordering import Ordering
from dnml.mixture.spec import Description, Fitted
from dnml.report.certainty import PLAUSIBLE_NATS
from dnml.report.exhibits import Cell, Exhibit, Heatmap, ReportTable
from dnml.search.contract import Candidate, best

_METHODS = (
    "Beside plain classes we fitted graded response models (Samejima 1969) with normal traits, alone and inside "
    "classes that have their own thresholds and share the slopes (factor mixtures; Lubke and Neale 2006), by marginal "
    "maximum likelihood with a weak prior. The criterion dnml-traits, an extension in the dnml software, adds a code "
    "for the slopes to dnml-soft."
)
_REFERENCES = [
    "Samejima, F. (1969). Estimation of latent ability using a response pattern of graded scores. Psychometrika "
    "Monograph 17.",
    "Lubke, G. and Neale, M. C. (2006). Distinguishing between latent classes and continuous factors: resolution by "
    "maximum likelihood? Multivariate Behavioral Research 41, 499-532.",
]


@dataclass(frozen=True, kw_only=True)
class FittedItems(Fitted):
    ordering: Ordering
    wording: Sequence[str]
    """Of each item, or else its name."""
    plain: Candidate[Any] | None = None
    """The best plain classes, if traits were compared with them."""
    tried: Sequence[Candidate[TraitFit]] = ()
    respondents: int = 0

    @property
    def traits(self) -> int:
        return self.outcome.fit.traits if isinstance(self.outcome.fit, TraitFit) else 0

    @property
    def structure(self) -> str:
        return "classes" if not self.traits else "both" if len(self.model.components.shares) > 1 else "continuum"

    def saving(self, fit: Candidate[TraitFit]) -> float:
        """Over the best plain classes, before the cost of saying that there are traits."""
        return self.plain.score("dnml-soft") - fit.score(WITH_TRAITS) + NAMING if self.plain else np.nan

    @property
    def chosen(self) -> Candidate[TraitFit] | None:
        reported: object = self.outcome.fit
        return next((each for each in self.tried if each.fit is reported), None)

    @property
    def continuum(self) -> Candidate[TraitFit] | None:
        return best((each for each in self.tried if each.size.k == 1), WITH_TRAITS)


def verdict_ending(fitted: FittedItems) -> str:
    """What follows the number of classes in the verdict."""
    k, traits, rival = fitted.outcome.k, counted(fitted.traits, "trait"), fitted.continuum
    if not fitted.traits:
        if k == 1 or not rival or (saved := fitted.saving(rival)) < -PLAUSIBLE_NATS:
            return ""
        if saved > NAMING:
            return f", of the numbers asked for; but a continuum fits better, by {saved:,.0f} nats"
        return f", but a continuum fits as well, within {max(1, abs(saved)):.0f} nats"
    if not (fitted.plain and fitted.chosen):
        return f"with {traits}" + (": a continuum" if k == 1 else " inside them")
    what = f"with {traits}: a continuum, on which people differ by degree and not in kind"
    what = what if k == 1 else f"with {traits} inside them: people differ in kind, and by degree within each kind"
    plain = counted(fitted.plain.occupied, "class", "classes")
    what += f". That saves {fitted.saving(fitted.chosen):,.0f} nats over the best plain model, which has {plain}"
    if k > 1 and rival and (lead := fitted.saving(fitted.chosen) - fitted.saving(rival)) < PLAUSIBLE_NATS:
        what += ". A continuum fits as well" if lead > -PLAUSIBLE_NATS else ". A continuum alone fits better still"
    return what


def comparison(fitted: FittedItems) -> Description:
    keys: dict[str, Any] = {"structure": fitted.structure, "traits": fitted.traits}
    if not fitted.tried:
        return Description(keys=keys)
    plain, chosen, notes = fitted.plain, fitted.chosen, []
    everyone = sorted([*fitted.tried, *filter(None, [plain])], key=_length)
    rows: list[list[Cell]] = [
        [
            c.size.k, *((0, c.size.k, "") if c is plain else (c.fit.traits, c.fit.classes, _thresholds(c.fit))),
            c.scored.log_likelihood, c.scored.parameters, _length(c), c.score("bic"),
        ]
        for c in everyone
    ]  # fmt: skip
    header = ["classes", "traits", "components", "thresholds", "log_likelihood", "parameters", WITH_TRAITS, "bic"]
    caption = (
        f"The best plain classes, and every model with traits that was tried; these pay {NAMING:.0f} nats more. "
        "Components whose mean answers are not distinct count as one class. Clear losers were not fitted to the end."
    )
    marked = next((place for place, each in enumerate(everyone) if each is (chosen or plain)), None)
    sheet = ReportTable("structures", "Kinds or a continuum", header, rows, caption, ",.1f", marked_row=marked)
    keys["structures"] = [dict(zip(["k", *header[1:6], "nats", "bic"], row, strict=True)) for row in rows]
    if plain and (leader := chosen or best(fitted.tried, WITH_TRAITS)):
        keys |= {"plain_k": plain.occupied, "nats_saved": fitted.saving(leader)}
    if plain and chosen:
        notes.append(f"Plain classes would cut the traits into slices: --traits 0 gives those {plain.occupied}.")
    return Description([sheet], notes, keys, _METHODS, _REFERENCES)


def trait_description(fitted: FittedItems, model: TraitModel, names: Sequence[Sequence[str]]) -> Description:
    graded, items, notes = model.graded, fitted.model.columns, []
    ordered, traits = np.flatnonzero(graded.order.is_ordered).tolist(), [f"trait {t}" for t in range(fitted.traits)]
    loadings, slopes, thresholds = model.loadings, model.slopes, graded.thresholds()
    caption = "Within a class, the correlation of each trait with the measurement that underlies the item."
    caption += " The traits are rotated by varimax." * (fitted.traits > 1)
    rows: list[list[Cell]] = [[items[j], *loadings[j].tolist()] for j in ordered]
    wording = [fitted.wording[j] for j in ordered]
    answers = [(j, name) for j, own in enumerate(names) for name in own]
    cuts = sorted(enumerate(graded.order.cuts[0].tolist()), key=lambda c: (answers[c[1]][0], graded.order.steps[c[1]]))
    estimates: list[list[Cell]] = []
    for cut, (j, answer) in ((cut, answers[below]) for cut, below in cuts):
        estimates.append([items[j], answer, *slopes[j].tolist(), *thresholds[cut].tolist()])
    is_joined = len(model.kinds) > len(model.shares)
    owners = [f"threshold, class {kind}" + f", component {c}" * is_joined for c, kind in enumerate(model.kinds)]
    law = "The log-odds of this answer or a lower one is the threshold, less each slope times its trait."
    exhibits: list[Exhibit] = [
        Heatmap("loadings", "Loadings", loadings[ordered], "loading", wording, traits, caption=caption, is_signed=True),
        ReportTable("loadings", "Loadings", ["item", *traits], rows, caption, ".2f", leads=True),
        ReportTable(
            "graded", "Slopes and thresholds", ["item", "up to", *(f"slope, {trait}" for trait in traits), *owners],
            estimates, law, ".3f", in_terminal=False,
        ),
    ]  # fmt: skip
    methods = "Trait scores are posterior means."
    if is_joined:
        joined = f"{len(model.kinds)} components, which count as {counted(len(model.shares), 'class', 'classes')}"
        notes.append(
            f"The model has {joined}. The others differ too little in their mean answers to be kinds, as when some "
            "people favour the ends of the scale, or a trait is skewed."
        )
        methods += (
            f" The model has {joined}: those whose mean answers lie within a Mahalanobis distance of 2 are joined."
        )
    if fitted.traits == 3:
        notes.append("At most 3 traits are fitted, and there may be more. `dnml rank` counts them.")
    keys = {name: {items[j]: table[j] for j in ordered} for name, table in (("loadings", loadings), ("slopes", slopes))}
    by_item = {items[j]: [row[2 + fitted.traits :] for row in estimates if row[0] == items[j]] for j in ordered}
    parts = {"components": len(model.kinds), "component_classes": model.kinds, "component_shares": graded.shares}
    return Description(exhibits, notes, {**keys, "thresholds": by_item, **parts}, methods)


def _length(candidate: Candidate[Any]) -> float:
    return min(candidate.score(WITH_TRAITS), candidate.score("dnml-soft"))


def _thresholds(fit: TraitFit) -> str:
    return "" if fit.classes == 1 else "own" if fit.model.graded.shifts is None else "shifted"
