"""From a table to its graph."""

import numpy as np

from dnml.errors import InputError, no_effect, unknown
from dnml.families.dependencies.fitted import FittedGraph
from dnml.families.dependencies.model import gradient
from dnml.families.dependencies.options import PENALTIES, DependencyOptions
from dnml.families.dependencies.report import graph_exhibits
from dnml.families.dependencies.search import Graphs
from dnml.interface.result import Result, selection_of
from dnml.io.matrices.matrix import Matrix
from dnml.report.references import LNML_GRADIENT, ULNML_BOUND
from dnml.report.summary import Noun
from dnml.search.select import select
from dnml.search.settings import Settings
from dnml.search.workers import one_blas_thread

NOUN = Noun("edge", "edges")
MOST_VARIABLES = 5_000

_METHODS = {
    "two-part": "We minimised the bound uLNML (Miyaguchi and Yamanishi 2018) at a series of thresholds, and then added "
    "and dropped edges to shorten the code two-part, which also pays for the graph. The thresholds and that code are "
    "extensions in the dnml software.",
    "lnml-pairwise": "We fitted the graphical lasso at a series of penalties. The code lnml-pairwise is luckiness NML "
    "(Miyaguchi et al. 2017) with a normaliser that takes the pairs as independent, an extension in the dnml software.",
    "ulnml": "Each off-diagonal entry of the precision had a ridge penalty of its own, chosen to minimise the bound "
    "uLNML (Miyaguchi and Yamanishi 2018).",
    "lnml-lasso": "We used the graphical lasso with {penalties}, chosen by stochastic gradient on luckiness NML "
    "(Miyaguchi et al. 2017). {shared}The sampler, which works on correlations, is that of the dnml software, and the "
    "code length reported takes the pairs as independent in its normaliser.",
}


def _methods_of(method: str, each: bool) -> str:
    return _METHODS[method].format(
        penalties="a penalty for each pair" if each else "one penalty for all pairs",
        shared="" if each else "The published method has a penalty for each pair. ",
    )


def analyse(matrix: Matrix, options: DependencyOptions, settings: Settings) -> Result[FittedGraph]:
    if (method := "two-part" if options.method == "auto" else options.method) not in _METHODS:
        raise unknown("method", method, _METHODS)
    if options.penalties not in PENALTIES:
        raise unknown("choice of penalties", options.penalties, PENALTIES)
    each, is_lasso = options.penalties == "each", method == "lnml-lasso"
    most = gradient.MOST_VARIABLES if is_lasso else MOST_VARIABLES
    if len(matrix.columns) > most or matrix.values.ndim > 2:
        remedy = "Use --method lnml-pairwise." if most < MOST_VARIABLES else "Keep the ones that vary most."
        raise InputError(
            f"{method} takes up to {most:,} columns; {matrix.name} has shape {matrix.values.shape}. {remedy}"
        )
    matrix = matrix.dense()
    with one_blas_thread():
        outcome = select(Graphs(matrix, method, each), settings)
        model, notes = outcome.fit(), no_effect({"--penalties": each and not is_lasso}, "on this model")
        edges, exhibits, assignment = model.edges(), graph_exhibits(model), model.assignment(matrix)
    n, m = len(matrix.values), len(model.used)
    if method == "two-part" and n < 2 * m and outcome.k < m / 2:
        notes.append("Few rows can prove few edges. To predict, --method lnml-pairwise also keeps doubtful ones.")
    if each and is_lasso:
        notes.append("A penalty for each pair overfits: even many rows leave an edge on one absent pair in eight.")
    blanks = " Blanks were fitted by EM." if np.isnan(matrix.values[:, model.used]).any() else ""
    selection = selection_of(
        outcome, "dependencies", NOUN, settings.seed,
        source=matrix.name, reading=matrix.account, notes=notes, assignment=assignment, exhibits=exhibits,
        qualifier=f"among {m:,} variables",
        keys={
            "method": method, "edges": [[model.columns[i], model.columns[j]] for i, j, _ in edges],
            "partial_correlations": [value for _, _, value in edges],
            **({"penalties": options.penalties} if is_lasso else {}),
        },
        methods=f"We fitted Gaussian graphical models to the correlations of {m:,} variables in {n:,} rows.{blanks} "
        + _methods_of(method, each),
        references=[LNML_GRADIENT if method.startswith("lnml") else ULNML_BOUND],
    )  # fmt: skip
    return Result(selection, model, "GraphicalModel")
