"""From a graph as listed to what the models read, with a sentence for each decision on the way."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from dnml.arrays import Ints
from dnml.errors import InputError, counted, listing
from dnml.families.blocks.model.network import Network
from dnml.families.blocks.model.relations import Relations
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.limits import require_memory

MOST_EDGES = 2_000_000_000
MOST_CATEGORIES = 50
MOST_KINDS = 20


class Related(NamedTuple):
    relations: Relations
    kinds: list[str]
    categories: list[str]
    account: list[str]


def places_of(graph: Graph) -> Ints:
    """Each node's number inside the models. It follows from the IDs, so the order of a file's lines does not matter."""
    names = pl.DataFrame({"id": graph.nodes}, {"id": pl.String})
    order = names.select(pl.arg_sort_by(pl.col("id").str.len_bytes(), "id")).to_series().to_numpy()
    return np.argsort(order)


def network_of(graph: Graph, options: GraphOptions, places: Ints) -> tuple[Network, list[str]]:
    n, sources, targets = len(places), places[graph.sources], places[graph.targets]
    require_memory(900 * n + 300 * len(sources), f"Fitting blocks to {graph.name}", "Use a part of the graph.")
    if options.cells:
        raise InputError("--cells needs --bipartite or --kinds. To count a value as multiple edges, use --weights.")
    counts, told = _multiplicities(graph, options)
    listed = sparse.csr_array((counts, (sources, targets)), (n, n))
    listed.eliminate_zeros()
    if not listed.nnz:
        raise InputError(f"{graph.name} has no edges, so there is nothing to group its nodes by.")
    if not options.weights:
        listed.data[:] = 1
    if repeats := int(np.count_nonzero(counts)) - listed.nnz:
        fate = "they were added up" if options.weights else "each edge counts once (--weights repeats counts them all)"
        told.append(f"{counted(repeats, 'entry repeats', 'entries repeat')} an edge; {fate}.")
    loops, is_symmetric = int(np.count_nonzero(listed.diagonal())), not (listed != listed.T).nnz
    mutual = (listed.multiply(listed.T).nnz - loops) // 2
    is_triangle = not (sparse.tril(listed, -1).nnz and sparse.triu(listed, 1).nnz)
    stated = not (is_symmetric or is_triangle) if graph.is_matrix else bool(graph.directed)
    directed = stated if options.directed is None else options.directed
    if directed and graph.directed is False:
        raise InputError(f"{graph.name} says that its edges have no direction. Leave --directed out.")
    if not directed and not is_symmetric:
        both = listed + listed.T - sparse.diags_array(listed.diagonal(), dtype=np.int64)
        listed = sparse.csr_array(both if options.weights else listed.maximum(listed.T))
    if not directed and mutual and not (graph.is_matrix and is_symmetric):
        fate = "were added up" if options.weights and not is_symmetric else "count once"
        is_settled = is_symmetric or False in (options.directed, graph.directed)
        hint = "" if is_settled else " If direction matters, add --directed."
        told.append(f"{counted(mutual, 'edge')} listed in both directions {fate}.{hint}")
    listed.sort_indices()
    network = Network(listed, bool(directed))
    if loops:
        told.append(f"Kept {counted(loops, 'loop')}, so each node's pair with itself counts as a possible edge.")
    if isolated := int((network.lists.degrees.sum(axis=0) == 0).sum()):
        told.append(f"{counted(isolated, 'node has', 'nodes have')} no edge; each goes where it costs least to state.")
    edges = counted(network.edges, "directed edge" if directed else "undirected edge")
    return network, [f"Read {counted(n, 'node')} and {edges} from {graph.name}.", *graph.account, *told]


def relations_of(graph: Graph, options: GraphOptions, places: Ints) -> Related:
    if options.directed or options.weights:
        raise InputError("With --bipartite or --kinds, leave out --directed and --weights; --cells names categories.")
    n, (kind_names, own_kinds) = len(places), _kinds(graph, options)
    require_memory(4_000 * n + 300 * len(graph.sources), f"Fitting blocks to {graph.name}", "Use a part of the graph.")
    kinds, ends = own_kinds[np.argsort(places)], np.sort([places[graph.sources], places[graph.targets]], axis=0)
    values, told = cell_values(graph, options)
    listed = pl.DataFrame({"low": ends[0], "high": ends[1], "value": values})
    cells = listed.filter(pl.col("low") != pl.col("high")).unique()
    if (clashes := cells.filter(cells.select("low", "high").is_duplicated())).height:
        pair = [graph.nodes[int(np.flatnonzero(places == end)[0])] for end in clashes.sort("low", "high").row(0)[:2]]
        raise InputError(f"{graph.name} gives the pair {listing(pair)} more than one value. Keep one for each pair.")
    if dropped := listed.height - cells.height:
        told.append(f"Left out {counted(dropped, 'repeat or loop', 'repeats or loops')}.")
    low, high = cells["low"].to_numpy(), cells["high"].to_numpy()
    related = np.zeros((len(kind_names),) * 2, bool)
    related[kinds[low], kinds[high]] = related[kinds[high], kinds[low]] = True
    sizes, found = np.bincount(kinds), sorted(set(cells["value"].drop_nulls().unique()) - {"0"})
    if not found:
        raise InputError(f"{graph.name} has no edges, so there is nothing to group its nodes by.")
    if not related.any(axis=0).all():
        raise InputError(f"No edge of {graph.name} reaches the kind {kind_names[related.any(axis=0).argmin()]!r}.")
    pairs = (sizes @ related @ sizes - sizes @ related.diagonal()) // 2
    is_full = len(found) > 1 and pairs == (cells["value"] != "0").fill_null(True).sum()
    categories = found if is_full else ["0", *found]

    def layer(mask: pl.Series) -> Any:
        chosen = mask.fill_null(False).to_numpy()
        half = sparse.csr_array((np.ones(chosen.sum()), (low[chosen], high[chosen])), (n, n))
        return sparse.csr_array(half + half.T)

    layers = [layer(cells["value"] == category) for category in categories[1:]]
    if blanks := cells["value"].null_count():
        told.append(f"{counted(blanks, 'blank cell')} did not count.")
    nodes = listing(f"{size:,} {name}" for size, name in zip(sizes, kind_names, strict=True))
    filled = f"cells of {len(categories)} categories" if found != ["1"] else counted(cells.height - blanks, "edge")
    account = [f"Read {counted(n, 'node')} ({nodes}) and {filled} from {graph.name}.", *graph.account, *told]
    return Related(Relations(kinds, related, layers, layer(cells["value"].is_null())), kind_names, categories, account)


def cell_values(graph: Graph, options: GraphOptions) -> tuple[pl.Series, list[str]]:
    """Each edge's category as text; null if it is missing."""
    ones = pl.repeat("1", len(graph.sources), eager=True)
    if not (options.cells or graph.is_matrix):
        return ones, _unused(graph, "--cells takes one as the cells' categories")
    given = graph.edge_column(options.cells or "weight")
    values = given.cast(pl.String).str.replace(r"^(-?\d+)\.0+$", "$1").replace("", None)
    if (count := values.drop_nulls().n_unique()) <= MOST_CATEGORIES:
        return values, []
    if options.cells or given.dtype == pl.String:
        raise InputError(
            f"The cells of {graph.name} have {count:,} values; the limit is {MOST_CATEGORIES}. Merge some."
        )
    return ones.zip_with(values.is_not_null(), values), [f"The cells have {count:,} values, so any but 0 is an edge."]


def _kinds(graph: Graph, options: GraphOptions) -> tuple[list[str], Ints]:
    if graph.sides is not None and options.kinds is None:
        return ["rows", "columns"], graph.sides
    names, kinds = np.unique(graph.attribute(options.kinds or ""), return_inverse=True)
    if names[0] == "":
        raise InputError(
            f"The node {graph.nodes[int(kinds.argmin())]!r} has no {options.kinds}. Every node needs a kind."
        )
    if len(names) > MOST_KINDS:
        raise InputError(f"{options.kinds} has {len(names):,} values, and the limit is {MOST_KINDS} kinds of node.")
    return names.tolist(), kinds


def _multiplicities(graph: Graph, options: GraphOptions) -> tuple[Ints, list[str]]:
    ones, hint = np.ones(len(graph.sources), np.int64), "--weights NAME counts whole numbers as multiple edges"
    if graph.is_matrix:
        cells = graph.edge_values["weight"]
        if (cells < 0).any():
            raise InputError(f"Negative values in data: {graph.name} must hold 0 for no edge and more for an edge.")
        if not options.weights:
            told = [f"{counted(cells.null_count(), 'blank cell')} counted as no edge."] * cells.has_nulls()
            told += ["Any cell above 0 is one edge; --weights weight counts whole numbers as multiple edges."] * (
                cells != 1
            ).any()
            return cells.is_not_null().to_numpy().astype(np.int64), told
    if not options.weights or (options.weights == "repeats" and "repeats" not in graph.edge_values):
        return ones, _unused(graph, hint)
    given = graph.edge_column(options.weights)
    counts = given.cast(pl.Float64, strict=False).to_numpy()
    if len(wrong := np.flatnonzero(~(np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))))):
        edge = int(wrong[0])
        pair = listing(graph.nodes[ends[edge]] for ends in (graph.sources, graph.targets))
        raise InputError(
            f"The edge {pair} of {graph.name} has the weight {given[edge]!r}, and only whole numbers of at least 0 "
            "can count as multiple edges. Round the weights, or leave --weights out."
        )
    if counts.sum() > MOST_EDGES:
        raise InputError(f"The weights add up to more than {MOST_EDGES:,}, the limit. Use a coarser unit.")
    return counts.astype(np.int64), [f"Each edge counts as often as its {options.weights} says."]


def _unused(graph: Graph, hint: str) -> list[str]:
    return [f"Not used, of the edges: {listing(graph.edge_values)}; {hint}."] if graph.edge_values else []
