"""What was done to find the groups, and why, in sentences and tables."""

from typing import Any, NamedTuple

import numpy as np

from dnml.arrays import Flags, Floats, Ints
from dnml.errors import counted, listing, no_effect
from dnml.families.clusters.fitted import FittedClusters
from dnml.families.clusters.fitting import Attempt, Rows
from dnml.families.clusters.model.grouped import joined
from dnml.families.clusters.model.joining import CLEAR_NATS, GAUSSIAN, PLAIN, STRAY, VALLEY, groups_after
from dnml.families.clusters.model.profiles import ProfileErrors, profile_errors
from dnml.families.clusters.model.transform import POWERS
from dnml.families.clusters.options import ClusterOptions
from dnml.families.clusters.report import cluster_exhibits
from dnml.families.clusters.search import GROUPS
from dnml.io.tables.choosing import SelectedColumns
from dnml.mixture.fitted import Encoded, Memberships
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.posterior import chunks, posterior
from dnml.mixture.spec import Description, Fitted
from dnml.numerics.stop import never_stop
from dnml.report import references
from dnml.report.exhibits import Cell, ReportTable
from dnml.report.levels import Hierarchy

_MOST_ERROR_ROWS = 4_000
_METHODS = (
    "We fitted Gaussian mixtures to {rows:,.0f} rows of {columns}, standardised, in {forms}, by EM from several "
    "starts and from splits and merges of neighbouring fits. Blank cells were taken as missing at random, and "
    "variances were bounded below by the recording precision. The criterion dnml is the decomposed normalized "
    "maximum likelihood code length (Yamanishi et al. 2019), with a luckiness code for each component that does not "
    "depend on units. That code, dnml-soft (averaged over uncertain labels) and dnml-robust (heavy-tailed clusters) "
    "are extensions in the dnml software. The chosen covariance form was {form}, {mclust} in mclust's terms."
)
_JOINING = (
    "The criterion dnml-groups, also an extension, takes the components that dnml-soft chooses and joins two unless "
    "a valley in the density between them shortens the code (compare Hennig 2010). Components with no valley stay "
    "apart if they have distinct centres, pass as Gaussian and describe their rows more briefly than one skewed, "
    "heavy-tailed, flat or bent cloud."
)
_HENNIG = (
    "Hennig, C. (2010). Methods for merging Gaussian mixture components. Advances in Data Analysis and "
    "Classification 4, 3-34."
)
_BAEK = (
    "Baek, J., McLachlan, G. J. and Flack, L. K. (2010). Mixtures of factor analyzers with common factor loadings. "
    "IEEE Transactions on Pattern Analysis and Machine Intelligence 32, 1298-1309."
)
_REASONS = {
    STRAY: "one group: a few stray rows",
    PLAIN: "one group: no valley between them",
    VALLEY: "apart: a valley lies between them",
    GAUSSIAN: "apart: Gaussian groups that overlap",
}


class Details(NamedTuple):
    chosen: SelectedColumns
    kept: Flags
    """Of the table's rows, those that `rows` holds."""
    rows: Rows
    best: Attempt
    plain: Attempt
    tried_transforms: bool
    tried_background: bool


def describe(fitted: Fitted, encoded: Encoded, memberships: Memberships, options: ClusterOptions) -> Description:
    model, details = fitted.model, fitted.details
    assert isinstance(model, FittedClusters)
    m, form = model.measured, details.best.family.tree(details.best.outcome.fit).fit.size.variant
    form = model.covariance if model.covariance in FORMS else form
    methods = _METHODS.format(
        rows=fitted.rows, columns=counted(m, "measurement"), mclust=FORMS[form].mclust_name,
        forms=counted(len(fitted.family.variants), "covariance form"), form=form,
    )  # fmt: skip
    if len(model.columns) > m:
        methods += " Categories and Poisson counts entered as independent of the other columns within a cluster."
    if options.blrt:
        methods += f" The bootstrap likelihood-ratio test of K - 1 against K components used {options.blrt} replicates."
    keys: dict[str, Any] = {"covariance": model.covariance, "components": len(model.parts.shares)}
    keys["means"] = dict(zip(model.columns, model.profile.means.T, strict=False))
    if errors := _errors(model, details, form):
        keys["standard_errors"] = {
            "shares": errors.shares,
            "means": dict(zip(model.columns, errors.means.T, strict=False)),
        }
        methods += " Standard errors come from the empirical information matrix, by the delta method."
    exhibits = cluster_exhibits(model, encoded.values[:m], memberships, errors)
    own = Description(exhibits, [], keys, methods, [references.DNML, references.MULTINOMIAL])
    parts = _treatment(model, details, options), _joins(fitted), _batches(model, details), _censoring(details)
    return sum(parts, own)


def hierarchy_of(best: Attempt, encoded: Encoded, weights: Floats) -> Hierarchy:
    tree, groups = best.family.tree(best.outcome.fit), best.family.groups(best.outcome.fit)
    k, parts = int(groups.max()) + 1, np.where(encoded.usable, _components_of(best, encoded.values), -1)
    sizes = range(min(2, k), len(tree.joins) + 2)
    return Hierarchy.of(
        parts,
        [
            *(tree.groups(size) for size in sizes if size < k),
            groups,
            *(tree.groups(size) for size in sizes if size > k),
        ],
        weights,
    )


def _components_of(best: Attempt, values: Floats) -> Ints:
    """Each row's likeliest component within its likeliest group; -1 for the background."""
    parts, groups, found = best.parts, best.family.groups(best.outcome.fit), np.empty(values.shape[1], np.int64)
    for part in chunks(len(found), len(groups), never_stop()):
        own = joined(joint := parts.log_joint(values[:, part]), groups).argmax(axis=1)
        within = np.where(groups == own[:, None], joint[:, : len(groups)], -np.inf).argmax(axis=1)
        found[part] = np.where(own > groups.max(), -1, within)
    return found


def _errors(model: FittedClusters, details: Details, form: str) -> ProfileErrors | None:
    """Of many rows, some stand in for all."""
    rows, step = details.rows, 1 + len(details.rows.weights) // _MOST_ERROR_ROWS
    values, weights = rows.treated(details.best.treatment)[:, ::step], rows.weights[::step]
    chances = posterior(model.parts.log_joint(values))[0][:, : len(model.parts.shares)]
    if (weights @ chances).min() < 0.5:
        return None
    own = values[: model.measured]
    fitted = details.best.subspace.split(own)[0] if details.best.subspace else own
    groups = getattr(model.components, "groups", np.arange(chances.shape[1]))
    columns = model.transform.undo(own) if model.transform else own
    size = np.fmax.reduce(np.abs(columns), axis=1, keepdims=True)
    fitted = fitted / np.fmax.reduce(np.abs(fitted), axis=1, keepdims=True)
    found = profile_errors(
        columns / size, fitted, FORMS[form], chances, groups, weights * rows.weights.sum() / weights.sum()
    )
    return found and found._replace(means=found.means * size.T)


def _treatment(model: FittedClusters, details: Details, options: ClusterOptions) -> Description:
    best, plain, m = details.best, details.plain, model.measured
    powers = model.transform.powers if model.transform else np.ones(m)
    taken = [f"the {POWERS[power]} of {name}" for name, power in zip(model.columns, powers, strict=False) if power != 1]
    choices = [listing(taken, 4)] * bool(taken) + ["a background of outliers"] * best.treatment.has_background
    is_idle = options.outliers and not details.tried_background
    notes = no_effect({"--outliers": is_idle}, f"with the criterion {best.outcome.criterion}")
    if choices:
        saved = f"{plain.length - best.length:,.1f} nats, and the answer without it is {plain.outcome.k}"
        others = " The other criteria's choices are made without it." * (not options.transforms and bool(taken))
        notes.append(f"The code length chose {', and '.join(choices)}. That saves {saved}.{others}")
    elif (
        offered := ["a transform"] * bool(options.transforms) + ["a background of outliers"] * details.tried_background
    ):
        notes.append(f"Plain clusters stay: {' or '.join(offered)} saves {CLEAR_NATS:g} nats at most.")
    keys, methods = dict[str, Any](), []
    if details.tried_transforms or options.transforms:
        methods.append("The code length chose a power, a logarithm or neither for each column, Jacobian included.")
        keys["powers"] = dict(zip(model.columns, powers, strict=False))
    if details.tried_background:
        methods.append("The code length chose whether to add a uniform background of outliers.")
    if options.outliers:
        keys["background"] = max(0.0, round(1 - float(model.components.shares.sum()), 12))
    if best.subspace:
        keys["factors"] = len(best.subspace.axes)
        methods.append(
            f"That form holds within {counted(keys['factors'], 'principal component')} common to all clusters, with "
            "one noise level outside them (after Baek et al. 2010)."
        )
    return Description([], notes, keys, " ".join(methods), [_BAEK] * bool(best.subspace))


def _joins(fitted: Fitted) -> Description:
    details = fitted.details
    best, tree = details.best, details.best.family.tree(details.best.outcome.fit)
    if fitted.outcome.criterion != GROUPS or not best.family.is_joined(best.outcome.fit) or not tree.joins:
        return Description()
    parts = _components_of(best, details.rows.treated(best.treatment))
    sizes = np.bincount(parts + 1, details.rows.weights, tree.fit.size.k + 1)[1:]
    rows: list[list[Cell]] = []
    for done, join in enumerate(tree.joins):
        groups = groups_after(tree.joins[:done], len(sizes))
        first, second = sorted((round(sizes[groups == own].sum()) for own in (join.kept, join.gone)), reverse=True)
        rows.append([len(tree.joins) - done, f"{first:,} and {second:,}", _REASONS[join.reason], join.nats])
    header = ["groups left", "rows joined", "verdict", "nats saved by keeping apart"]
    caption = "Each line joins two groups of the level before. The answer takes every join that costs nothing."
    table = ReportTable(
        "joins", "Why components were joined", header, rows, caption, ",.1f", len(rows) >= fitted.outcome.k
    )
    strays = np.flatnonzero(details.kept)[np.isin(parts, [join.gone for join in tree.joins if join.reason == STRAY])]
    names = details.chosen.id.texts() if details.chosen.id else None
    which = listing(names[row] if names else row + 1 for row in strays.tolist())
    note = f"Taken as outliers, not as a group, and put with the nearest one: {counted(len(strays), 'row')} ({which})."
    return Description([table], [note] * bool(len(strays) and not fitted.all_rows), {}, _JOINING, [_HENNIG])


def _batches(model: FittedClusters, details: Details) -> Description:
    if not (known := model.adjustment):
        return Description(notes=_followed_columns(model, details))
    rows: list[list[Cell]] = [[name, *own] for name, own in zip(model.columns, known.shifts.T.tolist(), strict=False)]
    caption = "Taken from each row before it is grouped, after any transform. The means are those of an average batch."
    table = ReportTable(
        "shifts", f"Shifts by {known.column}", ["column", *known.names], rows, caption, "", len(known.names) <= 8
    )
    shifts = {
        name: dict(zip(model.columns, own, strict=False)) for name, own in zip(known.names, known.shifts, strict=True)
    }
    methods = f"A shift of every measurement for each value of {known.column} was fitted together with the mixture."
    return Description([table], [], {"shifts": shifts}, methods)


def _followed_columns(model: FittedClusters, details: Details) -> list[str]:
    """Groups that each lie within one value of a column may be batches, not kinds."""
    chosen, rows, k = details.chosen, details.rows, len(model.components.shares)
    reserved = ("weights", "for comparison", "looks like known labels", "an outcome", "not selected")
    aside = [chosen.table.column(name) for name, reason in chosen.set_aside.items() if reason not in reserved]
    if not (aside := [column for column in aside[:50] if 1 < column.distinct <= 3 * k]) or k < 2:
        return []
    values = rows.treated(details.best.treatment)
    labels, notes = model.memberships(Encoded(values, np.ones(values.shape[1], bool))).labels, []
    for column in aside:
        codes = column.categories.codes[details.kept]
        table = np.zeros((k + 1, codes.max() + 2))
        np.add.at(table, (labels, codes), rows.weights)
        table = table[:-1, :-1]
        total, missed = table.sum(), table.sum() - table.max(axis=1, initial=0).sum()
        # Against always guessing the commonest value.
        if missed < 0.15 * (total - table.sum(axis=0).max(initial=0)):
            notes.append(
                f"The groups follow {column.name}: {1 - missed / total:.0%} of rows share their group's value. "
                f"If it marks batches and not kinds, --adjust {column.name} takes its shifts out."
            )
    return notes[:2]


def _censoring(details: Details) -> Description:
    if not (censored := details.rows.censored):
        return Description()
    counts = zip(details.chosen.names, np.count_nonzero(censored.sides, axis=1).tolist(), strict=False)
    return Description(
        notes=[f"Censored values, known to lie beyond a limit: {listing(f'{own} {n:,}' for own, n in counts if n)}."],
        keys={"censored": int(np.count_nonzero(censored.sides))},
        methods="Censored values were drawn from the model beyond their limits, by stochastic EM, and the code "
        "lengths and likelihoods take back the entropy of those draws.",
    )
