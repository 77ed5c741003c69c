"""The options of `dnml blocks` and of its estimator."""

from pathlib import Path
from typing import Any, Literal

from dnml.interface.declaring import Names, Sizes, leading, option, options
from dnml.interface.options import SearchCommand, Sizing, Starting


@options
class BlockOptions(Starting, Sizing):
    n_components: Sizes = leading(
        help="The numbers of blocks to compare, those of all kinds together. By default, any.",
        default=None,
        kw_only=False,
    )
    criterion: str = option(
        "auto",
        "The criterion that decides: auto, dnml, dnml-nested, dnml-simple, lsc, icl, bic or aic; if mixed, "
        "also dnml-soft.",
    )
    n_init: int | None = option(None, "Starts for each model.")
    model: str | None = option(
        None, "plain, degree-corrected, assortative or mixed. By default one of the first three is chosen.",
        choices=("plain", "degree-corrected", "assortative", "mixed"), parse=str.lower,
    )  # fmt: skip
    directed: bool | None = option(
        None,
        "Whether direction matters. By default an edge list is undirected, a matrix is directed unless it is "
        "symmetric or triangular, and other graphs speak for themselves.",
        negative="--undirected",
    )
    bipartite: bool = option(
        False, "The two ends of an edge, or a matrix's rows and columns, are different things, with their own blocks."
    )
    kinds: Any = option(
        None, "The node attribute that names each node's kind; in Python, also a kind for each node.", typed=str
    )
    weights: str | bool | None = option(
        None,
        'The edge value that holds the weights; in Python, True means "weight" or the cells.',
        typed=str, syntax='"repeats" counts repeated lines.',
    )  # fmt: skip
    weight_kind: str | None = option(
        None, "amounts, in any unit, or counts of repeated edges. By default amounts, except for repeats.",
        choices=("amounts", "counts"), parse=str.lower,
    )  # fmt: skip
    cells: str | None = option(None, "With --bipartite or --kinds, the edge value that holds a category.")


@options
class CommandOptions(BlockOptions, SearchCommand):
    """An edge list, a matrix, or a GraphML, GML, GEXF, Pajek or Matrix Market file."""

    nodes: Path | None = option(
        None, "A table of all the nodes, with or without edges. Its columns describe the blocks."
    )
    id: str | None = option(None, "The node table's column of IDs.")
    columns: Names = option(None, "The two columns that hold the ends of each edge, by name or by number from 1.")
    layout: Literal["edges", "lists", "matrix"] | None = option(None, "Edges, lists of neighbours, or a matrix.")
