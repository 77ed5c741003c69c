"""The steps of the analysis that are particular to Gaussian clusters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.errors import InputError, counted, listing
from dnml.families.clusters.description import Details, describe, hierarchy_of
from dnml.families.clusters.doubt import doubt_of
from dnml.families.clusters.fitted import FittedClusters, spreads_of
from dnml.families.clusters.model.batches import Adjustment
from dnml.families.clusters.model.bootstrap import null_ratio
from dnml.families.clusters.model.factors import MOST_FACTORS, FactorModel
from dnml.families.clusters.model.grouped import GroupedModel
from dnml.families.clusters.model.learner import PUBLISHED
from dnml.families.clusters.model.profiles import moments_of
from dnml.families.clusters.offers import FACTORS, MOST_CORRELATED_COLUMNS, Offers
from dnml.families.clusters.options import ClusterOptions
from dnml.families.clusters.roles import Roles
from dnml.families.clusters.search import GROUPS, GroupsOverAllParts
from dnml.io.tables.censored import with_limits
from dnml.io.tables.choosing import ColumnSpec, SelectedColumns
from dnml.io.tables.columns import Column
from dnml.io.tables.partitions import Sampled
from dnml.io.tables.table import Table
from dnml.limits import require_memory
from dnml.mixture.bootstrap import require_bootstrap, with_bootstrap_test
from dnml.mixture.fitted import Encoded, Memberships, in_order_of_size
from dnml.mixture.model.gaussian.forms import CORRELATED, FORMS
from dnml.mixture.spec import Description, Fitted, MixtureSpec
from dnml.mixture.weights import Weights
from dnml.report.certainty import Doubt
from dnml.report.levels import Hierarchy
from dnml.report.summary import Noun
from dnml.search.select import select
from dnml.search.settings import Settings


@dataclass(frozen=True)
class Clusters(MixtureSpec):
    options: ClusterOptions
    family = "clusters"
    estimator = "GaussianMixture"
    reach = 7.0
    variant_name = "covariance"

    @cached_property
    def roles(self) -> Roles:
        return Roles(self.options)

    @cached_property
    def offers(self) -> Offers:
        return Offers(self.options)

    def suited_to(self, table: Table) -> MixtureSpec:
        return replace(self, options=self.roles.suited_to(table))

    def choose(self, table: Table, choice: ColumnSpec) -> SelectedColumns:
        return self.roles.choose(table, choice)

    def is_category(self, column: Column) -> bool:
        return self.roles.is_category(column)

    def as_read(self, table: Table) -> Table:
        return with_limits(table)

    def fit(self, chosen: SelectedColumns, weights: Floats, settings: Settings) -> Fitted:
        rows, items, kept = self.roles.rows(chosen, weights, np.ones(len(weights), bool))
        m, n, most = rows.measured, len(rows.weights), max(settings.sizes or [10])
        is_sample = isinstance(chosen.table, Sampled)
        outliers = self.offers.tries_background(settings.criterion)
        first = self.offers.treatment(
            m, len(rows.values) == m and not (outliers or is_sample or settings.criterion == PUBLISHED)
        )
        width = MOST_FACTORS if first.has_factors else m
        per_cluster = sum(width**2 if FORMS[name].structure == CORRELATED else 2 * m for name in first.forms)
        require_memory(
            8 * (5 * m * n + 3 * most * n + (30 + most) * most * per_cluster),
            f"Fitting up to {most} clusters to {chosen.table.name}",
            "Use fewer columns, rows or clusters, or --covariance diagonal.",
        )
        may_transform = self.offers.may_transform(rows, settings) & (not is_sample)
        rows, best, plain = rows.best_attempt(first, settings, may_transform, outliers)
        values, transform, shifts = rows.treated(best.treatment), best.treatment.transform, best.treatment.shifts
        components = in_order_of_size(best.grouped(best.parts), values, rows.weights)
        form = FACTORS if best.subspace else best.family.tree(best.outcome.fit).fit.size.variant
        model = FittedClusters(
            chosen.names, components, form, transform, items.keys, items.names, spreads=spreads_of(rows.values[:m])
        )
        if shifts is not None:
            column = chosen.table.column(self.roles.adjusted[0])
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
        if self.roles.categories or self.roles.counts or self.options.outliers:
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
        rows, _, kept = self.roles.rows(chosen, weights, labels >= 0)
        forms = self.offers.treatment(rows.measured, False).forms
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
            options.transforms
            or options.outliers
            or self.roles.categories
            or self.roles.counts
            or self.roles.adjusted
            or options.blrt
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

    def _cautions(self, details: Details) -> list[str]:
        chosen, rows, notes = details.chosen, details.rows, list(self.notes)
        is_wide = MOST_CORRELATED_COLUMNS < rows.measured < len(rows.weights)
        if (
            self.offers.asked_forms == ["auto"]
            and is_wide
            and not self.offers.treatment(rows.measured, self.is_plain).has_factors
        ):
            notes.append("With so many columns, only covariances without correlations were tried; see --covariance.")
        if self.offers.asked_forms == [FACTORS] and not details.best.subspace:
            notes.append("Factors need three measurements, and no categories, counts or background. Others were used.")
        glance = zip(chosen.names, rows.values[: rows.measured, :2000], strict=False)
        if few := [name for name, row in glance if len(np.unique(row)) <= min(7, len(row) / 5)]:
            notes.append(
                f"These columns have very few different values, which can pass for clusters: {listing(few)}. "
                "If they are categories or ratings, use `dnml classes`, or name them with --categories."
            )
        for kind, names in (("categories", self.roles.categories), ("Poisson counts", self.roles.counts)):
            if used := [name for name in names if name in chosen.names]:
                notes.append(f"Taken as {kind}: {listing(used)}.")
        return notes


def _with_moments(model: FittedClusters, values: Floats, weights: Floats) -> FittedClusters:
    chances = model.memberships(Encoded(values, np.ones(len(weights), bool))).probabilities
    values = (model.transform.undo(values) if model.transform else values)[: model.measured]
    is_apart = model.covariance in FORMS and FORMS[model.covariance].structure != CORRELATED
    has_correlations = not is_apart and len(values) <= MOST_CORRELATED_COLUMNS
    return replace(model, moments=moments_of(values, chances * weights[:, None], has_correlations))
