"""From predictors and a target to the result."""

import math
from dataclasses import replace

import numpy as np

from dnml.errors import InputError, counted, no_effect, unknown
from dnml.families.regress.fitted import FittedRegression
from dnml.families.regress.inputs import Inputs, Target, inputs_of, target_of
from dnml.families.regress.methods import methods_of
from dnml.families.regress.options import LNML_LASSO, METHODS, MIXTURE, PENALTIES, TWO_PART, ULNML, SubsetOptions
from dnml.families.regress.report import describe
from dnml.families.regress.search import Subsets
from dnml.interface.request import columns_of, names_from
from dnml.interface.result import Result, selection_of
from dnml.io.tables.table import Table
from dnml.limits import require_rows
from dnml.report.summary import Noun
from dnml.search.select import select
from dnml.search.settings import Settings
from dnml.search.workers import one_blas_thread

NOUN = Noun("variable", "variables")


def split_table(table: Table, target: str | None, options: SubsetOptions) -> tuple[Inputs, Target]:
    if target is None:
        raise InputError(f"Name the column to predict with --target, such as --target {table.columns[-1].name!r}.")
    require_rows(table.name, table.rows, 2)
    column = table.column(target)
    choice = replace(columns_of(options), reserved={column.name: "the target"})
    inputs = inputs_of(table, choice, names_from(options.categories))
    inputs = replace(inputs, ids=None) if inputs.ids is column else inputs
    return inputs, target_of(table, column)


def analyse(inputs: Inputs, target: Target, options: SubsetOptions, settings: Settings) -> Result[FittedRegression]:
    if (method := MIXTURE if options.method == "auto" else options.method) not in METHODS:
        raise unknown("method", method, METHODS)
    if (penalties := getattr(options, "penalties", "one")) not in PENALTIES:
        raise unknown("choice of penalties", penalties, PENALTIES)
    each = penalties == "each"
    rows = np.flatnonzero(~np.isnan(target.values))
    require_rows(f"The target {target.name!r}", len(rows), 3, "Use more data.")
    y, centre, unit = target.values[rows], 0.0, 1.0
    if not target.classes:
        centre, unit = float(y.mean()), float(np.ptp(y) * (y / np.ptp(y)).std())
    y, log_unit = (y - centre) / unit, None if target.classes else math.log(unit)
    values = inputs.values if len(rows) == len(target.values) else inputs.values[:, rows]

    # Small factorisations lose time to threads, and one thread keeps the answer the same on any number of cores.
    with one_blas_thread():
        family = Subsets(inputs, values, y, log_unit, method, each)
        outcome = select(family, replace(settings, folds=None) if family.is_published else settings)
        solution = outcome.fit(method == MIXTURE and outcome.criterion == TWO_PART and len(outcome.table) > 1)
    encoding, design, estimate = family.encoding, family.design, solution.predicting
    idle = {"--cv": settings.folds, "--penalties": each and method != LNML_LASSO}
    notes = [*no_effect(idle, "on this model"), *family.notes]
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
    if method == LNML_LASSO:
        keys["penalties"] = penalties
    if method == LNML_LASSO and each:
        notes.append("A penalty for each coefficient overfits: even many rows leave one useless column in seven.")
    kind = "logistic" if target.classes else "linear"
    methods = f"We fitted {kind} regressions of {target.name} on {design.variables:,} variables in {len(rows):,} rows. "
    if np.isnan(values).any():
        methods += "A blank predictor took the mean of its column. "
    own, cited = methods_of(method, outcome.criterion, is_logistic=log_unit is None, is_averaged=is_averaged, each=each)
    selection = selection_of(
        outcome, "regress", NOUN, settings.seed,
        source=inputs.source, reading=inputs.account, notes=notes, assignment=assignment, exhibits=exhibits,
        qualifier=f"for {target.name}, by {kind} regression",
        keys={"method": method, **keys, "averaged": is_averaged},
        methods=methods + own, references=[cited],
    )  # fmt: skip
    return Result(selection, model, "SparseRegression")
