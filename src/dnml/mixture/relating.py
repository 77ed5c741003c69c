"""Covariates and outcomes related to the groups, by the three-step method."""

import math
from collections.abc import Sequence

import numpy as np

from dnml.arrays import Flags, Floats
from dnml.errors import InputError, counted, listing
from dnml.interface.request import names_from
from dnml.io.tables.columns import Column
from dnml.io.tables.missing_codes import blanked_by_codes
from dnml.io.tables.table import Table, named_columns
from dnml.mixture.fitted import Memberships
from dnml.mixture.model.three_step import confusion, group_means, regress_groups, regress_on_traits, regress_traits
from dnml.mixture.options import MixtureOptions
from dnml.mixture.redundancy import redundant_columns
from dnml.mixture.spec import Description
from dnml.report.exhibits import Cell, ReportTable
from dnml.report.summary import Noun

MOST_LEVELS = 60
_Z = 1.959964
_UNBOUNDED = 5.0
"""A standard error, in log-odds per standard deviation of the covariate, that only separation produces."""
_VERMUNT = (
    "Vermunt, J. K. (2010). Latent class modeling with covariates: two improved three-step approaches. "
    "Political Analysis 18, 450-469."
)
_CROON = (
    "Croon, M. (2002). Using predicted latent scores in general latent structure models. In Marcoulides and Moustaki "
    "(eds.), Latent Variable and Latent Structure Models, 195-223."
)


def relate(table: Table, options: MixtureOptions, noun: Noun, memberships: Memberships, weights: Floats) -> Description:
    covariates, outcomes = (
        named_columns(table, names_from(options.covariates)),
        named_columns(table, names_from(options.outcomes)),
    )
    if not covariates and not outcomes:
        return Description()
    groups, weights = memberships.probabilities.shape[1], np.where(memberships.labels >= 0, weights, 0)
    description = Description()
    if memberships.traits:
        description += _traits(table, covariates, outcomes, *memberships.traits, weights)
    if groups < 2:
        note = f"With one {noun.one} there is nothing to relate covariates or outcomes to."
        return description if memberships.traits else Description(notes=[note])
    if options.reference not in range(groups):
        raise InputError(f"--reference takes a {noun.one} from 0 to {groups - 1}; got {options.reference!r}.")
    errors = confusion(memberships.probabilities, weights)
    description += Description(references=[_VERMUNT])
    if covariates:
        description += _covariates(table, covariates, noun, memberships, errors, weights, int(options.reference))
    if outcomes:
        description += _outcomes(table, outcomes, noun, memberships, errors, weights)
    return description


def _terms(table: Table, columns: Sequence[Column], skip: int) -> dict[str, Floats]:
    """A numeric column as it is. For one of categories, an indicator of each but the `skip` commonest."""
    terms = {}
    for column in columns:
        if column.is_numeric and not column.is_labelled:
            terms[column.name] = table.measurements([column])[0]
            continue
        codes, _, names = column.categories
        if not 2 <= len(names) <= MOST_LEVELS:
            raise InputError(
                f"Column {column.name!r} has {counted(len(names), 'category', 'categories')}, and a covariate or "
                f"outcome needs 2 to {MOST_LEVELS}. Merge its values, or leave it out."
            )
        for code in range(skip, len(names)):
            versus = f" (against {names[0]})" if skip else ""
            terms[f"{column.name}: {names[code]}{versus}"] = np.where(codes < 0, np.nan, codes == code)
    return terms


def _design(table: Table, columns: Sequence[Column], weights: Floats) -> tuple[list[str], Floats, Flags, list[str]]:
    """The covariates' terms, their values in the rows that have them all, those rows, and any note on the others."""
    terms = _terms(table, columns, 1)
    values = np.array(list(terms.values()))
    used = (weights > 0) & ~np.isnan(values).any(axis=0)
    if used.sum() < len(terms) + 5:
        raise InputError(
            f"Only {counted(int(used.sum()), 'row')} have every covariate. Leave out those with many blanks."
        )
    reasons = {name: "constant" for name, row in terms.items() if np.ptp(row[used]) == 0}
    if reasons := reasons or redundant_columns(list(terms), values[:, used]):
        named = listing(f"{name} is {reason}" for name, reason in reasons.items())
        raise InputError(f"Among the rows that have every covariate, {named}. Leave it out of --covariates.")
    left_out = int(np.count_nonzero(weights) - used.sum())
    note = f"{counted(left_out, 'row')} with a blank covariate stayed in the fit, but not in the table of covariates."
    return list(terms), values[:, used].T, used, [note + blanked_by_codes(columns)] if left_out else []


def _covariates(
    table: Table, columns: Sequence[Column], noun: Noun, memberships: Memberships, errors: Floats, weights: Floats,
    reference: int,
) -> Description:  # fmt: skip
    terms, values, used, notes = _design(table, columns, weights)
    groups = [reference, *(group for group in range(len(errors)) if group != reference)]
    found = regress_groups(values, memberships.labels[used], errors[groups], weights[used])
    spreads = found.errors[:, 1:] * values.std(axis=0)
    is_separated = (spreads > _UNBOUNDED) | (spreads == 0)
    is_unbounded = np.column_stack([is_separated.any(axis=1) & (found.errors[:, 0] > _UNBOUNDED), is_separated])
    rows: list[list[Cell]] = []
    for group, *own in zip(groups[1:], found.values.tolist(), found.errors.tolist(), is_unbounded, strict=True):
        for name, value, spread, is_lost in zip(["intercept", *terms], *own, strict=True):
            odds, low, high = (math.exp(min(value + z * spread, 700)) for z in (0, -_Z, _Z))
            rows.append(
                [group, name, value, spread, *([None] * 4 if is_lost else [odds, _p(value, spread), low, high])]
            )
    if is_separated.any():
        named = listing(name for name, is_lost in zip(terms, is_separated.any(axis=0), strict=True) if is_lost)
        notes.append(
            f"Separation: {named} all but rules out some {noun.one}, so those odds ratios have no finite estimate and "
            "are left blank. Merge rare categories, or report a cross-table."
        )
    header = [noun.one, "covariate", "coefficient", "standard error", "odds ratio", "p", "95% from", "95% to"]
    caption = f"Log-odds against {noun.one} {reference}, corrected for misclassification. Intervals are of odds ratios."
    keys = ["group", "term", "coefficient", "standard_error", "odds_ratio", "p", "low", "high"]
    return Description(
        [ReportTable("covariates", f"Covariates of the {noun.many}", header, rows, caption, leads=True)],
        [] if memberships.traits and not is_separated.any() else notes,
        {"covariates": _records(keys, rows), "reference": reference},
        "Covariates entered a multinomial logit by the maximum-likelihood three-step method (Vermunt 2010), "
        "with modal assignment, on the rows that had all of them.",
    )


def _traits(
    table: Table, covariates: Sequence[Column], outcomes: Sequence[Column], means: Floats, covariances: Floats,
    weights: Floats,
) -> Description:  # fmt: skip
    def sheet(role: str, title: str, rows: list[list[Cell]], caption: str) -> Description:
        header = ["trait", role, "coefficient", "standard error", "p", "95% from", "95% to"]
        records = _records(["trait", "term", "coefficient", "standard_error", "p", "low", "high"], rows)
        return Description(
            [ReportTable(f"trait-{role}s", title, header, rows, caption, leads=True)], keys={f"trait_{role}s": records}
        )

    def row(trait: int, term: str, value: float, error: float) -> list[Cell]:
        return [trait, term, float(value), float(error), _p(value, error), value - _Z * error, value + _Z * error]

    description, traits = Description(), range(means.shape[1])
    if covariates:
        terms, values, used, notes = _design(table, covariates, weights)
        found = regress_traits(values, means[used], covariances[used], weights[used])
        rows = [row(t, term, found.values[t, j], found.errors[t, j]) for t in traits for j, term in enumerate(terms, 1)]
        caption = "Standard deviations of the trait per unit of the covariate, corrected for the scores' unreliability."
        methods = "Traits were regressed on the covariates through their scores, corrected for shrinkage (Croon 2002)."
        description += sheet("covariate", "Covariates of the traits", rows, caption)
        description += Description(notes=notes, methods=methods, references=[_CROON])
    if outcomes:
        rows = []
        for name, values in _terms(table, outcomes, 0).items():
            if (used := (weights > 0) & ~np.isnan(values)).sum() < len(traits) + 5:
                raise InputError(f"Outcome {name!r} is nearly all blank. Leave it out of --outcomes.")
            found = regress_on_traits(values[used], means[used], weights[used])
            rows += [row(t, name, found.values[0, t + 1], found.errors[0, t + 1]) for t in traits]
        description += sheet("outcome", "Outcomes by trait", rows, "The change per standard deviation of the trait.")
        description += Description(methods="Outcomes were regressed on the trait scores, with sandwich errors.")
    return description


def _p(value: float, error: float) -> float | None:
    return math.erfc(abs(value) / error / math.sqrt(2)) if error else None


def _outcomes(
    table: Table, columns: Sequence[Column], noun: Noun, memberships: Memberships, errors: Floats, weights: Floats
) -> Description:
    from scipy.special import chdtrc

    rows: list[list[Cell]] = []
    contrasts = np.diff(np.eye(len(errors)), axis=0)
    for name, values in _terms(table, columns, 0).items():
        used = (weights > 0) & ~np.isnan(values)
        if len(np.unique(memberships.labels[used])) < len(errors):
            raise InputError(f"Outcome {name!r} is blank throughout a {noun.one}. Leave it out of --outcomes.")
        found = group_means(values[used], memberships.labels[used], errors, weights[used])
        gaps = contrasts @ found.values
        p = float(chdtrc(len(gaps), gaps @ np.linalg.pinv(contrasts @ found.covariance @ contrasts.T) @ gaps))
        means = zip(found.values.tolist(), found.errors.tolist(), strict=True)
        rows += [[name, group, mean, spread, p] for group, (mean, spread) in enumerate(means)]
    header = ["outcome", noun.one, "mean", "standard error", "p, all equal"]
    caption = "Means or proportions corrected for misclassification, on the rows that have the outcome."
    return Description(
        [ReportTable("outcomes", f"Outcomes by {noun.one}", header, rows, caption, leads=True)],
        keys={"outcomes": _records(["term", "group", "mean", "standard_error", "p"], rows)},
        methods="Outcomes were compared by the BCH three-step method as Vermunt (2010) gives it, with Wald tests.",
    )


def _records(keys: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[dict[str, Cell]]:
    return [dict(zip(keys, row, strict=True)) for row in rows]
