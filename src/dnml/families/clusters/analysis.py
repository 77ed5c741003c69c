"""The steps of the analysis that are particular to Gaussian clusters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.errors import InputError, counted, listing, unknown
from dnml.families.clusters.description import Details, describe, hierarchy_of
from dnml.families.clusters.doubt import doubt_of
from dnml.families.clusters.fitted import FittedClusters, censored_cells, counts_of, spreads_of
from dnml.families.clusters.fitting import Rows, Treatment
from dnml.families.clusters.model.batches import Adjustment
from dnml.families.clusters.model.bootstrap import null_ratio
from dnml.families.clusters.model.factors import MOST_FACTORS, FactorModel
from dnml.families.clusters.model.grouped import GroupedModel
from dnml.families.clusters.model.learner import PUBLISHED
from dnml.families.clusters.model.profiles import moments_of
from dnml.families.clusters.options import ClusterOptions
from dnml.families.clusters.search import GROUPS, GroupsOverAllParts
from dnml.interface.request import names_from
from dnml.io.tables.censored import with_limits
from dnml.io.tables.choosing import ColumnSpec, SelectedColumns, choose_columns, judge_measurement
from dnml.io.tables.columns import Column
from dnml.io.tables.kinds import kind_of
from dnml.io.tables.partitions import Sampled
from dnml.io.tables.table import Table, named_columns
from dnml.limits import require_categories, require_memory
from dnml.mixture.bootstrap import require_bootstrap, with_bootstrap_test
from dnml.mixture.fitted import Encoded, Items, Memberships, in_order_of_size
from dnml.mixture.model.gaussian.forms import CORRELATED, FORMS
from dnml.mixture.redundancy import redundant_columns
from dnml.mixture.spec import Description, Fitted, MixtureSpec
from dnml.mixture.weights import Weights
from dnml.report.certainty import Doubt
from dnml.report.levels import Hierarchy
from dnml.report.summary import Noun
from dnml.search.select import select
from dnml.search.settings import Settings

FACTORS = "factors"
MOST_PLAIN_COLUMNS = 15
"""Past this, the default fits correlations through common factors."""
MOST_BATCHES = 1_000
MOST_CORRELATED_COLUMNS = 150
"""Past this, covariances with correlations are fitted only on request."""

_ALIASES = {"diag": "diagonal"} | {form.mclust_name.lower(): name for name, form in FORMS.items()}


@dataclass(frozen=True)
class Clusters(MixtureSpec):
    options: ClusterOptions
    family = "clusters"
    estimator = "GaussianMixture"
    reach = 7.0
    variant_name = "covariance"

    @cached_property
    def categories(self) -> list[str]:
        return names_from(self.options.categories)

    @cached_property
    def counts(self) -> list[str]:
        return names_from(self.options.counts)

    def suited_to(self, table: Table) -> MixtureSpec:
        """Among named columns, words are categories. Beside them so are codes, and whole numbers from 0 are counts."""
        categories, counts = named_columns(table, self.categories), named_columns(table, self.counts)
        asked = [] if table.is_array else named_columns(table, names_from(self.options.columns))
        named = [column for column in asked if column not in categories + counts]
        words = [column for column in named if not column.is_numeric]
        codes = [
            c for c in named if c.is_numeric and (why := judge_measurement(c, kind_of(c, True))) and not why.is_final
        ]
        if len(words + codes) < len(named):
            categories += words + codes
            tallies = [column for column in named if column not in categories and _is_count(column)]
            counts += tallies if categories and len(words + codes + tallies) < len(named) else []
        options = replace(self.options, categories=[c.name for c in categories], counts=[c.name for c in counts])
        return replace(self, options=options)

    def choose(self, table: Table, choice: ColumnSpec) -> SelectedColumns:
        discrete = [*self.categories, *self.counts]
        chosen = choose_columns(
            table,
            replace(
                choice, also=discrete, reserved={**choice.reserved, **dict.fromkeys(self._adjusted, "the batches")}
            ),
            lambda c, kind: None if c.name in discrete else judge_measurement(c, kind),
        )
        measured = replace(chosen, columns=[column for column in chosen.columns if column.name not in discrete])
        measured.require(1, "measurements", "For categories use `dnml classes`, or name the columns with --columns.")
        values = table.measurements(measured.columns)
        is_own_choice = not (choice.columns or table.is_array)
        if is_own_choice and table.rows > 4 and all(column.distinct == 2 for column in measured.columns):
            raise InputError(
                f"Every numeric column of {table.name} has only two values ({listing(measured.names)}), "
                "so they are categories, not measurements. Use `dnml classes`."
            )
        for column in filter(self.is_category, chosen.columns):
            require_categories(column.name, column.distinct)
        ordered = sorted(chosen.columns, key=lambda column: self.is_category(column) + 2 * (column.name in self.counts))
        return replace(chosen, columns=ordered).without(redundant_columns(measured.names, values))

    def is_category(self, column: Column) -> bool:
        return column.name in self.categories

    def as_read(self, table: Table) -> Table:
        return with_limits(table)

    def fit(self, chosen: SelectedColumns, weights: Floats, settings: Settings) -> Fitted:
        rows, items, kept = self._rows(chosen, weights, np.ones(len(weights), bool))
        (m, n), most, is_sample = (
            (rows.measured, len(rows.weights)),
            max(settings.sizes or [10]),
            isinstance(chosen.table, Sampled),
        )
        outliers = self._tries_background(settings.criterion)
        first = self._treatment(
            m, len(rows.values) == m and not (outliers or is_sample or settings.criterion == PUBLISHED)
        )
        width = MOST_FACTORS if first.has_factors else m
        per_cluster = sum(width**2 if FORMS[name].structure == CORRELATED else 2 * m for name in first.forms)
        require_memory(
            8 * (5 * m * n + 3 * most * n + (30 + most) * most * per_cluster),
            f"Fitting up to {most} clusters to {chosen.table.name}",
            "Use fewer columns, rows or clusters, or --covariance diagonal.",
        )
        may_transform = self._may_transform(rows, settings) & (not is_sample)
        rows, best, plain = rows.best_attempt(first, settings, may_transform, outliers)
        values, transform, shifts = rows.treated(best.treatment), best.treatment.transform, best.treatment.shifts
        components = in_order_of_size(best.grouped(best.parts), values, rows.weights)
        form = FACTORS if best.subspace else best.family.tree(best.outcome.fit).fit.size.variant
        model = FittedClusters(
            chosen.names, components, form, transform, items.keys, items.names, spreads=spreads_of(rows.values[:m])
        )
        if shifts is not None:
            column = chosen.table.column(self._adjusted[0])
            _, keys, names = replace(column, cells=column.cells.filter(kept)).categories
            model = replace(model, adjustment=Adjustment(column.name, keys, names, shifts))
        details = Details(chosen, kept, rows, best, plain, bool(may_transform.any()), outliers)
        if isinstance(components, GroupedModel) or best.subspace or (transform and not self.options.transforms):
            model = _with_moments(model, values, rows.weights)
        return Fitted(
            best.family.learner, best.outcome, model.calibrated(values), self._cautions(details), details=details
        )

    def require_testable(self, weights: Weights) -> None:
        if self.options.blrt is None:
            return
        if self.categories or self.counts or self.options.outliers:
            raise InputError("The bootstrap test takes measurements alone, and no --outliers. Leave --blrt out.")
        require_bootstrap(self.options.blrt, weights)

    def tested(self, fitted: Fitted, weights: Weights, settings: Settings) -> Fitted:
        if self.options.blrt is None:
            return fitted
        return with_bootstrap_test(fitted, self.options.blrt, settings, null_ratio, "component")

    def over_all_parts(
        self, fitted: Fitted, parts: Sequence[Callable[[], Any]], rows: int, settings: Settings
    ) -> Fitted:
        best, model = fitted.details.best, fitted.model
        outcome = select(family := GroupsOverAllParts(best.family, fitted.outcome, parts, rows), settings)
        fit = family.fit if outcome.criterion == GROUPS else outcome.fit
        own = fitted.family.model(fit)
        assert isinstance(model, FittedClusters)
        components = best.grouped(own) if outcome.criterion == GROUPS else own
        values, weights = fitted.details.rows.values, fitted.details.rows.weights
        model = replace(
            model, components=in_order_of_size(components, values, weights), covariance=fit.size.variant, moments=None
        )
        model = _with_moments(model, values, weights) if isinstance(components, GroupedModel) else model
        return replace(fitted, outcome=outcome, model=model)

    def code_length(self, chosen: SelectedColumns, weights: Floats, labels: Ints) -> float:
        rows, _, kept = self._rows(chosen, weights, labels >= 0)
        forms = self._treatment(rows.measured, False).forms
        return rows.code_length(np.unique(labels[kept], return_inverse=True)[1], forms)

    def describe(self, fitted: Fitted, encoded: Encoded, memberships: Memberships) -> Description:
        return describe(fitted, encoded, memberships, self.options)

    def hierarchy(self, fitted: Fitted, encoded: Encoded, weights: Floats) -> Hierarchy:
        return hierarchy_of(fitted.details.best, encoded, weights)

    def doubt(self, fitted: Fitted) -> Doubt | None:
        return doubt_of(fitted.details.best, self.reach)

    @property
    def is_plain(self) -> bool:
        options = self.options
        return not (
            options.transforms or options.outliers or self.categories or self.counts or self._adjusted or options.blrt
        )

    def explains_correlations(self, fitted: Fitted) -> bool:
        is_apart = FORMS[fitted.outcome.fit.size.variant].structure != CORRELATED
        return fitted.outcome.k > 1 and is_apart and not fitted.details.best.subspace

    def noun(self, fitted: Fitted) -> Noun:
        return Noun("group", "groups") if isinstance(fitted.model.components, GroupedModel) else fitted.model.noun

    def qualifier(self, fitted: Fitted) -> str:
        model = fitted.model
        assert isinstance(model, FittedClusters)
        if isinstance(model.components, GroupedModel):
            return f", described by {counted(len(model.parts.shares), 'component')}"
        if isinstance(model.parts, FactorModel):
            return f"in {counted(len(model.parts.subspace.axes), 'common factor')}" * (fitted.outcome.k > 1)
        return f"with {model.covariance} covariances" * (fitted.outcome.k > 1)

    @property
    def _adjusted(self) -> list[str]:
        return [] if self.options.adjust is None else names_from([self.options.adjust])  # type: ignore[list-item]

    def _may_transform(self, rows: Rows, settings: Settings) -> Flags:
        """By column. Unasked, only where all else is left to the code, and no zeros would be set apart as a heap."""
        lowest = np.nanmin(rows.values[: rows.measured], axis=1)
        if self.options.transforms:
            return lowest >= 0
        is_open = settings.criterion in ("auto", GROUPS) and len(settings.sizes or ()) != 1
        return (lowest > 0) & (self.options.transforms is None and is_open and self._asked_forms == ["auto"])

    @property
    def _asked_forms(self) -> list[str]:
        return [_ALIASES.get(word, word) for word in str(self.options.covariance).lower().replace(" ", "").split(",")]

    def _treatment(self, columns: int, may_have_factors: bool) -> Treatment:
        asked = self._asked_forms
        if asked == [FACTORS] and may_have_factors and columns > 2:
            return Treatment(list(FORMS), has_factors=True, is_open=False)
        if asked not in (["auto"], [FACTORS]):
            if strange := [name for name in asked if name not in FORMS]:
                raise unknown("covariance", strange[0], ["auto", *FORMS, FACTORS])
            return Treatment([name for name in FORMS if name in asked])
        if columns == 1:
            return Treatment(["tied-spherical", "spherical"])
        if may_have_factors and columns > MOST_PLAIN_COLUMNS:
            return Treatment(list(FORMS), has_factors=True)
        is_narrow = columns <= MOST_CORRELATED_COLUMNS
        return Treatment([name for name, form in FORMS.items() if form.structure != CORRELATED or is_narrow])

    def _rows(self, chosen: SelectedColumns, weights: Floats, wanted: Flags) -> tuple[Rows, Items, Flags]:
        categories = [column for column in chosen.columns if self.is_category(column)]
        counts = [column for column in chosen.columns if column.name in self.counts]
        m, items = len(chosen.columns) - len(categories + counts), Items.of(categories, weights)
        if not m:
            raise InputError("Mixed columns need at least one measurement. For categories alone, use `dnml classes`.")
        values = chosen.table.measurements(chosen.columns[:m])
        censored = censored_cells(chosen.columns[:m], values, None)
        if categories or counts:
            answers = np.where(items.answers < 0, np.nan, items.answers)
            values = np.vstack([values, answers, counts_of(chosen.table, counts)])
        kept = wanted & ~np.isnan(values).all(axis=0)
        if censored:
            censored = censored._replace(limits=censored.limits[:, kept], sides=censored.sides[:, kept])
        values = values if kept.all() else values[:, kept]
        return Rows(values, m, items.levels, weights[kept], self._batches(chosen.table, kept), censored), items, kept

    def _batches(self, table: Table, kept: Flags) -> Ints | None:
        if not self._adjusted:
            return None
        column = table.column(self._adjusted[0])
        codes, keys, _ = replace(column, cells=column.cells.filter(kept)).categories
        if not 0 < len(keys) <= min(MOST_BATCHES, len(codes) / 3):
            raise InputError(
                f"Column {column.name!r} has {counted(len(keys), 'different value')} in {len(codes):,} rows, so it "
                f"does not name batches. --adjust takes up to {MOST_BATCHES:,}, with 3 rows each on average."
            )
        return codes.astype(np.int64)

    def _cautions(self, details: Details) -> list[str]:
        chosen, rows, notes = details.chosen, details.rows, list(self.notes)
        is_wide = MOST_CORRELATED_COLUMNS < rows.measured < len(rows.weights)
        if self._asked_forms == ["auto"] and is_wide and not self._treatment(rows.measured, self.is_plain).has_factors:
            notes.append("With so many columns, only covariances without correlations were tried; see --covariance.")
        if self._asked_forms == [FACTORS] and not details.best.subspace:
            notes.append("Factors need three measurements, and no categories, counts or background. Others were used.")
        glance = zip(chosen.names, rows.values[: rows.measured, :2000], strict=False)
        if few := [name for name, row in glance if len(np.unique(row)) <= min(7, len(row) / 5)]:
            notes.append(
                f"These columns have very few different values, which can pass for clusters: {listing(few)}. "
                "If they are categories or ratings, use `dnml classes`, or name them with --categories."
            )
        for kind, names in (("categories", self.categories), ("Poisson counts", self.counts)):
            if used := [name for name in names if name in chosen.names]:
                notes.append(f"Taken as {kind}: {listing(used)}.")
        return notes

    def _tries_background(self, criterion: str) -> bool:
        return self.options.outliers and criterion not in ("lsc", PUBLISHED)


def _with_moments(model: FittedClusters, values: Floats, weights: Floats) -> FittedClusters:
    chances = model.memberships(Encoded(values, np.ones(len(weights), bool))).probabilities
    values = (model.transform.undo(values) if model.transform else values)[: model.measured]
    is_apart = model.covariance in FORMS and FORMS[model.covariance].structure != CORRELATED
    has_correlations = not is_apart and len(values) <= MOST_CORRELATED_COLUMNS
    return replace(model, moments=moments_of(values, chances * weights[:, None], has_correlations))


def _is_count(column: Column) -> bool:
    values = column.numbers[~np.isnan(column.numbers)]
    return len(values) > 0 and values.min() == 0 and not (values % 1).any()
