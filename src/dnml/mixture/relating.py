"""Covariates and outcomes related to the groups, by the three-step method."""

import math
from collections.abc import Sequence

import numpy as np

from dnml.arrays import Floats
from dnml.errors import InputError, counted, listing
from dnml.interface.request import names_from
from dnml.io.tables.columns import Column
from dnml.io.tables.missing_codes import blanked_by_codes
from dnml.io.tables.table import Table, named_columns
from dnml.mixture.fitted import Memberships
from dnml.mixture.model.three_step import confusion, group_means, regress_groups
from dnml.mixture.options import MixtureOptions
from dnml.mixture.redundancy import redundant_columns
from dnml.mixture.spec import Description
from dnml.report.exhibits import Cell, ReportTable
from dnml.report.summary import Noun

MOST_LEVELS = 60
_VERMUNT = (
    "Vermunt, J. K. (2010). Latent class modeling with covariates: two improved three-step approaches. "
    "Political Analysis 18, 450-469."
)


def relate(table: Table, options: MixtureOptions, noun: Noun, memberships: Memberships, weights: Floats) -> Description:
    covariates, outcomes = (
        named_columns(table, names_from(options.covariates)),
        named_columns(table, names_from(options.outcomes)),
    )
    if not covariates and not outcomes:
        return Description()
    if memberships.probabilities.shape[1] < 2:
        return Description(notes=[f"With one {noun.one} there is nothing to relate covariates or outcomes to."])
    weights = np.where(memberships.labels >= 0, weights, 0)
    errors = confusion(memberships.probabilities, weights)
    description = Description(references=[_VERMUNT])
    if covariates:
        description += _covariates(table, covariates, noun, memberships, errors, weights)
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


def _covariates(
    table: Table, columns: Sequence[Column], noun: Noun, memberships: Memberships, errors: Floats, weights: Floats
) -> Description:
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
    found = regress_groups(values[:, used].T, memberships.labels[used], errors, weights[used])
    rows: list[list[Cell]] = []
    for group, (estimates, spreads) in enumerate(zip(found.values.tolist(), found.errors.tolist(), strict=True), 1):
        for name, value, spread in zip(["intercept", *terms], estimates, spreads, strict=True):
            p = math.erfc(abs(value) / spread / math.sqrt(2)) if spread else None
            rows.append([group, name, value, spread, math.exp(min(value, 700)), p])
    header = [noun.one, "covariate", "coefficient", "standard error", "odds ratio", "p"]
    caption = f"Log-odds against {noun.one} 0, corrected for misclassification."
    left_out = int(np.count_nonzero(weights) - used.sum())
    note = f"{counted(left_out, 'row')} with a blank covariate stayed in the fit, but not in the table of covariates."
    return Description(
        [ReportTable("covariates", f"Covariates of the {noun.many}", header, rows, caption)],
        [note + blanked_by_codes(columns)] if left_out else [],
        {"covariates": _records(["group", "term", "coefficient", "standard_error", "odds_ratio", "p"], rows)},
        "Covariates entered a multinomial logit by the maximum-likelihood three-step method (Vermunt 2010), "
        "with modal assignment, on the rows that had all of them.",
    )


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
        [ReportTable("outcomes", f"Outcomes by {noun.one}", header, rows, caption)],
        keys={"outcomes": _records(["term", "group", "mean", "standard_error", "p"], rows)},
        methods="Outcomes were compared by the BCH three-step method as Vermunt (2010) gives it, with Wald tests.",
    )


def _records(keys: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[dict[str, Cell]]:
    return [dict(zip(keys, row, strict=True)) for row in rows]
