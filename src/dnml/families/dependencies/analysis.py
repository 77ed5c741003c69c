"""From a table to its graph."""

from dnml.errors import InputError, unknown
from dnml.families.dependencies.fitted import FittedGraph
from dnml.families.dependencies.model import gradient
from dnml.families.dependencies.options import DependencyOptions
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
    "two-part": "We minimised the bound uLNML (Miyaguchi and Yamanishi 2018) at a series of thresholds. The criterion "
    "two-part, an extension in the dnml software, is the length of a code that also pays for the graph.",
    "lnml-pairwise": "We chose the graphical lasso's penalty by luckiness NML (Miyaguchi et al. 2017), with a "
    "normaliser that takes the pairs as independent, which is an extension in the dnml software.",
    "ulnml": "Each entry's penalty minimises the bound uLNML (Miyaguchi and Yamanishi 2018).",
    "lnml-lasso": "We chose the graphical lasso's penalty by stochastic gradient on luckiness NML "
    "(Miyaguchi et al. 2017).",
}


def analyse(matrix: Matrix, options: DependencyOptions, settings: Settings) -> Result[FittedGraph]:
    if (method := "two-part" if options.method == "auto" else options.method) not in _METHODS:
        raise unknown("method", method, _METHODS)
    most = gradient.MOST_VARIABLES if method == "lnml-lasso" else MOST_VARIABLES
    if len(matrix.columns) > most or matrix.values.ndim > 2:
        remedy = "Use --method lnml-pairwise." if most < MOST_VARIABLES else "Keep the ones that vary most."
        raise InputError(
            f"{method} takes up to {most:,} columns; {matrix.name} has shape {matrix.values.shape}. {remedy}"
        )
    matrix = matrix.dense()
    with one_blas_thread():
        outcome = select(Graphs(matrix, method), settings)
        model, notes = outcome.fit(), []
        edges, exhibits, assignment = model.edges(), graph_exhibits(model), model.assignment(matrix)
    n, m = len(matrix.values), len(model.used)
    if method == "two-part" and n < 2 * m and outcome.k < m / 2:
        notes.append("Few rows can prove few edges. To predict, --method lnml-pairwise also keeps doubtful ones.")
    selection = selection_of(
        outcome, "dependencies", NOUN, settings.seed,
        source=matrix.name, reading=matrix.account, notes=notes, assignment=assignment, exhibits=exhibits,
        qualifier=f"among {m:,} variables",
        keys={
            "method": method, "edges": [[model.columns[i], model.columns[j]] for i, j, _ in edges],
            "partial_correlations": [value for _, _, value in edges],
        },
        methods=f"We fitted Gaussian graphical models to {m:,} variables in {n:,} rows. {_METHODS[method]}",
        references=[LNML_GRADIENT if method.startswith("lnml") else ULNML_BOUND],
    )  # fmt: skip
    return Result(selection, model, "GraphicalModel")
