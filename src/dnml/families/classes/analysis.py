"""The steps of the analysis that are particular to latent classes."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError, counted, no_effect
from dnml.families.classes.checks import by_answer, dependence, estimate_sheet
from dnml.families.classes.continuum import FittedItems, comparison, trait_description, verdict_ending
from dnml.families.classes.fitted import FittedClasses
from dnml.families.classes.model.bootstrap import null_ratio
from dnml.families.classes.model.kinds import TraitModel
from dnml.families.classes.model.learner import LatentClasses
from dnml.families.classes.model.traits import WITH_TRAITS, TraitFit
from dnml.families.classes.model.uncertainty import standard_errors
from dnml.families.classes.options import ClassOptions
from dnml.families.classes.ordering import Ordering, ordering_of
from dnml.families.classes.report import profile_exhibits
from dnml.families.classes.structures import MOST_ANSWERS, MOST_TRAITS, Structures, most_traits
from dnml.interface.request import names_from
from dnml.io.tables.choosing import ColumnSpec, SelectedColumns, choose_columns, judge_category
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import MOST_CODES
from dnml.io.tables.panels import panel_notes
from dnml.io.tables.partitions import Sampled
from dnml.io.tables.table import Table, named_columns
from dnml.limits import require_categories, require_memory
from dnml.mixture.bootstrap import require_bootstrap, with_bootstrap_test
from dnml.mixture.fitted import Encoded, Items, Memberships, in_order_of_size
from dnml.mixture.model.categorical.data import item_bounds, prepare, to_cells
from dnml.mixture.model.categorical.em import count_answers
from dnml.mixture.model.categorical.lengths import dnml_terms
from dnml.mixture.options import MixtureOptions
from dnml.mixture.spec import Description, Fitted, MixtureSpec
from dnml.mixture.weights import Weights
from dnml.registry import part_of
from dnml.report import references
from dnml.search.multistart import Multistart
from dnml.search.outcome import Outcome
from dnml.search.select import select
from dnml.search.settings import Settings

_MOST_WHOLE_CODES = 30
_SHARED = {"id", *(field.name for field in fields(MixtureOptions))}
_METHODS = (
    "We fitted latent class models to {items} of {rows:,.0f} respondents, by EM from many starts and from splits "
    "and merges of neighbouring fits. Blank answers were taken as missing at random. The criterion dnml is the "
    "decomposed normalized maximum likelihood code length (Yamanishi et al. 2019) with exact multinomial complexities "
    "(Kontkanen and Myllym\u00e4ki 2007); dnml-soft, an extension in the dnml software, averages it over "
    "uncertain class labels."
)


@dataclass(frozen=True)
class Classes(MixtureSpec):
    options: ClassOptions
    family = "classes"
    estimator = "LatentClassModel"
    reach = 20.0

    @property
    def is_plain(self) -> bool:
        return self.options.blrt is None

    def suited_to(self, table: Table) -> MixtureSpec:
        """Items that are named together with measurements need the mixed model, which is that of `clusters`."""
        named = [] if table.is_array else named_columns(table, names_from(self.options.columns))
        items = [column.name for column in named if not _is_measurement(column)]
        if not 0 < len(items) < len(named):
            return self
        shared = {name: value for name, value in vars(self.options).items() if name in _SHARED}
        options = part_of("clusters", "options").CommandOptions(**shared, categories=items)
        idle = {"--blrt": self.options.blrt, "--traits": self.options.traits, "--ordinal": self.options.ordinal}
        notes = no_effect(idle, "when measurements are among the columns")
        return part_of("clusters", "analysis").Clusters(options, {"categories": items}, notes)

    def choose(self, table: Table, choice: ColumnSpec) -> SelectedColumns:
        chosen = choose_columns(table, choice, judge_category)
        chosen.require(1, "categories", "For measurements use `dnml clusters`, or name the items with --columns.")
        for column in chosen.columns:
            require_categories(column.name, column.distinct)
        return chosen

    def is_category(self, column: Column) -> bool:
        return True

    def fit(self, chosen: SelectedColumns, weights: Floats, settings: Settings) -> Fitted:
        items, most = Items.of(chosen.columns, weights), max(settings.sizes or [10])
        require_memory(
            8 * (3 * items.answers.size + 200 * most * int(items.levels.sum()) + 3 * most * len(weights)),
            f"Fitting up to {most} classes to {chosen.table.name}",
            "Use fewer items, rows or classes.",
        )
        usable = items.answers.max(axis=0) >= 0
        answers, weights = items.answers[:, usable], weights[usable]
        family = LatentClasses(prepare(answers, items.levels, weights)[0])
        ordering = ordering_of(chosen.columns, items.keys, self.options.ordinal)
        structures, notes = self._structures(family, ordering, chosen.table, settings)
        notes = [*panel_notes(chosen.table), *notes]
        if structures and structures.traits and settings.criterion == "dnml-soft":
            settings = replace(settings, criterion=WITH_TRAITS)
        outcome: Outcome[Any] = select(structures or Multistart(family), settings)
        found = outcome.fit.model if isinstance(outcome.fit, TraitFit) else family.model(outcome.fit)
        model = FittedClasses(chosen.names, in_order_of_size(found, answers, weights), items.keys, items.names)
        return FittedItems(
            family, outcome, model, notes, ordering=ordering, wording=[c.description or c.name for c in chosen.columns],
            plain=structures.best_plain if structures else None, tried=structures.tried if structures else (),
            respondents=len(weights),
        )  # fmt: skip

    def _structures(
        self, family: LatentClasses, ordering: Ordering, table: Table, settings: Settings
    ) -> tuple[Structures | None, list[str]]:
        """The search with traits, if they are wanted and can be fitted. Otherwise, any note on why not."""
        asked, order = self.options.traits, ordering.order
        if asked is not None and (isinstance(asked, bool) or asked not in range(MOST_TRAITS + 1)):
            raise InputError(f"--traits takes 0 to {MOST_TRAITS}; got {asked!r}. For more, use `dnml rank`.")
        is_needed = bool(asked) or settings.criterion == WITH_TRAITS
        is_open = asked is None and settings.criterion == "auto" and len(settings.sizes or ()) != 1
        if not (is_needed or is_open):
            return None, []
        obstacles = {
            "plain classes were asked for": asked == 0,
            "the bootstrap test is for plain classes": self.options.blrt is not None,
            "--select-variables chooses among plain classes": is_needed and self.options.select_variables,
            "the table is too large to hold in memory": isinstance(table, Sampled),
            f"the items have over {MOST_ANSWERS:,} answers in all": len(order.steps) > MOST_ANSWERS,
        }
        reason = next((reason for reason, holds in obstacles.items() if holds), "")
        if not reason and most_traits(order) >= (asked or 1):
            return Structures(family, order, asked), []
        advice = ""
        if not reason:
            reason = f"{counted(int(order.is_ordered.sum()), 'item')} with ordered answers cannot identify them"
            advice = " If answers have an order, list them from lowest to highest with --ordinal."
        if is_needed:
            raise InputError(f"The traits cannot be fitted, since {reason}.{advice}")
        return None, [f"No continuum was tried, since {reason}.{advice}"] * (len(order.levels) > 2)

    def require_testable(self, weights: Weights) -> None:
        if self.options.blrt is not None:
            require_bootstrap(self.options.blrt, weights)

    def tested(self, fitted: Fitted, weights: Weights, settings: Settings) -> Fitted:
        assert isinstance(fitted, FittedItems)
        fitted = replace(fitted, respondents=round(fitted.family.n)) if weights.are_counts else fitted
        if self.options.blrt is None:
            return fitted
        return with_bootstrap_test(fitted, self.options.blrt, settings, null_ratio, "class")

    def code_length(self, chosen: SelectedColumns, weights: Floats, labels: Ints) -> float:
        items = Items.of(chosen.columns, weights)
        bounds, labels = item_bounds(items.levels), np.where(items.answers.max(axis=0) >= 0, labels, -1)
        groups = [np.flatnonzero(labels == group) for group in np.unique(labels[labels >= 0])]
        counts = [
            count_answers(to_cells(items.answers[:, own], bounds), weights[own, None], bounds[-1]) for own in groups
        ]
        return sum(dnml_terms(np.concatenate(counts), bounds).values())

    def qualifier(self, fitted: Fitted) -> str:
        assert isinstance(fitted, FittedItems)
        return verdict_ending(fitted)

    def describe(self, fitted: Fitted, encoded: Encoded, memberships: Memberships) -> Description:
        model, family = fitted.model, fitted.family
        assert isinstance(model, FittedClasses)
        assert isinstance(fitted, FittedItems)
        names = [list(own) for own in model.names]
        rows = fitted.all_rows or fitted.respondents
        methods = _METHODS.format(rows=rows, items=counted(len(names), "categorical item"))
        if self.options.blrt:
            methods += (
                f" The bootstrap likelihood-ratio test of K - 1 against K classes used {self.options.blrt} replicates."
            )
        own = Description(
            profile_exhibits(model.columns, fitted.wording, names, fitted.ordering, model.components),
            keys={"probabilities": by_answer(fitted, names, model.components.probabilities)},
            methods=methods,
            references=[references.DNML, references.MULTINOMIAL],
        )
        own = replace(compared := comparison(fitted), methods="") + own + Description(methods=compared.methods)
        if isinstance(model.components, TraitModel):
            traits = trait_description(fitted, model.components, names)
            # With one class, the loadings are the answer.
            first = [*traits.exhibits, *own.exhibits] if fitted.outcome.k == 1 else [*own.exhibits, *traits.exhibits]
            return replace(own + traits, exhibits=first)
        if np.log(family.data.levels).sum() < np.log(family.parameters(fitted.outcome.fit.size) + 1) - 1e-9:
            note = "The model has more parameters than there are answer patterns: its estimates are not unique."
            own += Description(notes=[note])
        return (
            own + estimate_sheet(fitted, names, standard_errors(family.sample, model.components)) + dependence(fitted)
        )


def _is_measurement(column: Column) -> bool:
    if not column.is_numeric or column.is_labelled:
        return False
    return column.distinct > (MOST_CODES if (column.numbers % 1 > 0).any() else _MOST_WHOLE_CODES)
