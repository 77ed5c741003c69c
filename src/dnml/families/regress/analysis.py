"""From predictors and a target to the result."""

import math
from dataclasses import replace

import numpy as np

from dnml.errors import InputError, counted, no_effect, unknown
from dnml.families.regress.fitted import FittedRegression
from dnml.families.regress.inputs import Inputs, Target, inputs_of, target_of
from dnml.families.regress.options import LNML_LASSO, METHODS, MIXTURE, TWO_PART, ULNML, RegressionOptions
from dnml.families.regress.report import describe
from dnml.families.regress.search import Subsets
from dnml.interface.request import columns_of, names_from
from dnml.interface.result import Result, selection_of
from dnml.io.tables.table import Table
from dnml.limits import require_rows
from dnml.report.references import LNML_GRADIENT, ULNML_BOUND
from dnml.report.summary import Noun
from dnml.search.select import select
from dnml.search.settings import Settings
from dnml.search.workers import one_blas_thread

NOUN = Noun("variable", "variables")

_PAID = (
    "The criterion two-part is the length of a code that names a subset of the variables and the size of their "
    "coefficients, and then sends the target under a Gaussian prior on the coefficients. It extends the luckiness "
    "NML approach of Miyaguchi and Yamanishi (2018) by paying for the penalties, and is part of the dnml software."
)
_METHODS = {
    MIXTURE: _PAID,
    TWO_PART: _PAID,
    ULNML: "Each coefficient's ridge penalty minimises the bound uLNML (Miyaguchi and Yamanishi 2018).",
    LNML_LASSO: "The lasso's penalty minimises luckiness NML, by stochastic gradient (Miyaguchi et al. 2017).",
}


def analyse_table(
    table: Table, target: str | None, options: RegressionOptions, settings: Settings
) -> Result[FittedRegression]:
    if target is None:
        raise InputError(f"Name the column to predict with --target, such as --target {table.columns[-1].name!r}.")
    require_rows(table.name, table.rows, 2)
    column = table.column(target)
    choice = replace(columns_of(options), reserved={column.name: "the target"})
    inputs = inputs_of(table, choice, names_from(options.categories))
    inputs = replace(inputs, ids=None) if inputs.ids is column else inputs
    return analyse(inputs, target_of(table, column), options, settings)


def analyse(inputs: Inputs, target: Target, options: RegressionOptions, settings: Settings) -> Result[FittedRegression]:
    if (method := MIXTURE if options.method == "auto" else options.method) not in METHODS:
        raise unknown("method", method, METHODS)
    rows = np.flatnonzero(~np.isnan(target.values))
    require_rows(f"The target {target.name!r}", len(rows), 3, "Use more data.")
    y, centre, unit = target.values[rows], 0.0, 1.0
    if not target.classes:
        centre, unit = float(y.mean()), float(np.ptp(y) * (y / np.ptp(y)).std())
    y, log_unit = (y - centre) / unit, None if target.classes else math.log(unit)
    values = inputs.values if len(rows) == len(target.values) else inputs.values[:, rows]

    # Small factorisations lose time to threads, and one thread keeps the answer the same on any number of cores.
    with one_blas_thread():
        family = Subsets(inputs, values, y, log_unit, method)
        outcome = select(family, replace(settings, folds=None) if family.is_published else settings)
        solution = outcome.fit(method == MIXTURE and outcome.criterion == TWO_PART and len(outcome.table) > 1)
    encoding, design, estimate = family.encoding, family.design, solution.predicting
    notes = [*no_effect({"--cv": settings.folds}, "on this model"), *family.notes]
    variables, inclusion = np.unique(encoding.owners), np.zeros(len(values))
    inclusion[variables] = solution.inclusion
    selected = variables[list(solution.subset.variables)]
    model = FittedRegression(encoding, estimate, centre, unit, target.classes, selected, inclusion)
    assignment = model.assignment(inputs.values, (), inputs.ids)
    exhibits, keys = describe(model, solution, target, next(iter(assignment.values.values())))
    if left_out := len(target.values) - len(rows):
        notes.append(f"Left out of the fit, but predicted: {counted(left_out, 'row')} with a blank target.")
    if solution.is_exact:
        notes.append("The selected variables fit the target exactly. Check that it was not computed from them.")
    if is_averaged := estimate is not solution.selected:
        notes.append(
            "Other subsets, or many small effects, are plausible too, so predictions average over them and use more "
            f"than the selected variables. --method {TWO_PART} predicts from these alone."
        )
    if method == ULNML and 2 * len(design.x) > len(rows):
        notes.append(
            "With this many columns for the rows, ulnml keeps useless ones: it does not pay for its penalties."
        )
    kind = "logistic" if target.classes else "linear"
    methods = f"We fitted {kind} regressions of {target.name} on {design.variables:,} variables in {len(rows):,} rows. "
    selection = selection_of(
        outcome, "regress", NOUN, settings.seed,
        source=inputs.source, reading=inputs.account, notes=notes, assignment=assignment, exhibits=exhibits,
        qualifier=f"for {target.name}, by {kind} regression",
        keys={"method": method, **keys, "averaged": is_averaged},
        methods=methods + _METHODS[method],
        references=[LNML_GRADIENT if method == LNML_LASSO else ULNML_BOUND],
    )  # fmt: skip
    return Result(selection, model, "SparseRegression")
