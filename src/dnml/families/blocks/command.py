"""`dnml blocks`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from dnml.cli.running import check_folder, deliver
from dnml.errors import InputError
from dnml.interface.options import OUTPUT, READ, SEARCH, Input, OutputOptions, ReadOptions, SearchOptions
from dnml.search.settings import Settings

if TYPE_CHECKING:
    from dnml.interface.result import Result


def blocks(
    file: Input,
    /,
    *,
    model: Literal["plain", "degree-corrected", "assortative", "mixed"] | None = None,
    directed: Annotated[bool | None, Parameter(negative="--undirected")] = None,
    bipartite: bool = False,
    nodes: Path | None = None,
    id: str | None = None,
    kinds: str | None = None,
    weights: str | None = None,
    cells: str | None = None,
    columns: tuple[str, ...] = (),
    layout: Literal["edges", "matrix"] | None = None,
    search: SearchOptions = SEARCH,
    output: OutputOptions = OUTPUT,
    read: ReadOptions = READ,
) -> None:
    """How many blocks or communities are in a network?

    Parameters
    ----------
    file
        An edge list, a matrix, or a GraphML, GML, GEXF, Pajek or Matrix Market file. - is standard input.
    model
        By default, one of the first three is chosen for the graph.
    directed
        Whether direction matters. By default an edge list is undirected, and other files speak for themselves.
    bipartite
        The two ends of an edge, or a matrix's rows and columns, are different things, with blocks of their own.
    nodes
        A table of all the nodes, those with no edge included. Its other columns describe the blocks.
    id
        The node table's column of IDs.
    kinds
        The node attribute that names each node's kind, for two kinds or more.
    weights
        The column of whole numbers that count as multiple edges; "repeats" counts repeated lines.
    cells
        With --bipartite or --kinds, the column that holds each edge's category.
    columns
        The two columns that hold the ends of each edge, by name or by number from 1.
    layout
        Whether a table lists edges or is a matrix. Worked out if not given.
    """
    from dnml.families.blocks.analysis import analyse
    from dnml.io.graphs.files import read_graph, with_nodes
    from dnml.io.graphs.graph import GraphOptions

    if read.transpose or read.missing:
        raise InputError("`dnml blocks` takes neither --transpose nor --missing. Leave a missing cell blank.")
    if id and not nodes:
        raise InputError("--id names a column of the node table. Give that table with --nodes.")
    options = GraphOptions(directed, bipartite, kinds, weights, cells, columns, layout)

    def work(settings: Settings) -> "Result[Any]":
        graph = read_graph(file, read.reading(), options)
        return analyse(with_nodes(graph, nodes, id, read.encoding) if nodes else graph, options, model, settings)

    check_folder(output.out, nodes or file)
    deliver("blocks", work, file, output, search)
