"""From a graph as listed to what the models read, with a sentence for each decision on the way."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from dnml.arrays import Ints
from dnml.errors import InputError, counted, listing, unknown
from dnml.families.blocks.model.network import Network
from dnml.families.blocks.model.relations import Relations
from dnml.families.blocks.model.weights import WeightLaw, scored
from dnml.io.graphs.graph import Graph, GraphOptions
from dnml.io.spelling import fold
from dnml.limits import require_memory

MOST_EDGES = 2_000_000_000
MOST_CATEGORIES = 50
MOST_KINDS = 20
AMOUNTS, COUNTS = "amounts", "counts"


class Weighing(NamedTuple):
    column: str = ""
    kind: str = ""
    """AMOUNTS, COUNTS, or "" for no weights."""
    is_implied: bool = False
    has_say: bool = True
    """False if amounts only tell which edges there are."""


_UNWEIGHTED = Weighing()


class Read(NamedTuple):
    network: Network
    account: list[str]
    kinds: list[str]
    """The names of the sides of a two-sided graph."""
    amounts: Any
    """A CSR array of the weights, if they are amounts."""
    law: WeightLaw | None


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


def weighing_of(graph: Graph, options: GraphOptions, kind: str | None, is_free: bool) -> Weighing:
    """If the choice `is_free`, a graph whose edges alone can say little is read with its weights."""
    if kind not in (None, AMOUNTS, COUNTS):
        raise unknown("weight kind", kind, [AMOUNTS, COUNTS])
    if options.weights == "repeats" and "repeats" not in graph.edge_values:
        return Weighing("repeats", kind or COUNTS)
    if options.weights or kind:
        return Weighing(options.weights or "weight", kind or AMOUNTS)
    titles = [title for title in graph.edge_values if fold(title) == "weight"]
    if not (is_free and titles) or options.cells or options.kinds:
        return Weighing()
    given, n = graph.edge_values[titles[0]], len(graph.nodes)
    values = given.cast(pl.Float64, strict=False)
    pairs = n * (n - 1) / (1 if graph.is_matrix or graph.directed or options.directed else 2)
    if graph.sides is not None:
        pairs = float(np.bincount(graph.sides).prod())
    # A few values in a two-sided table are categories.
    is_varied = values.drop_nulls().n_unique() > (MOST_CATEGORIES if options.bipartite else 1)
    is_whole = values.is_finite().all() and values.null_count() == (given.null_count() if graph.is_matrix else 0)
    is_signed = graph.is_matrix and (values < 0).any()
    return (
        Weighing(titles[0], AMOUNTS, True)
        if is_varied and is_whole and (is_signed or len(values) > pairs / 2)
        else Weighing()
    )


def network_of(graph: Graph, options: GraphOptions, places: Ints, weighing: Weighing = _UNWEIGHTED) -> Read:
    n, sources, targets = len(places), places[graph.sources], places[graph.targets]
    need = 900 * n + (600 if weighing.kind == AMOUNTS else 300) * len(sources)
    require_memory(need, f"Fitting blocks to {graph.name}", "Use a part of the graph.")
    if options.cells:
        raise InputError("--cells needs --bipartite or --kinds, and the plain model. For amounts, use --weights.")
    values, told = _weights(graph, weighing)
    listed = sparse.csr_array((values, (sources, targets)), (n, n))
    listed.eliminate_zeros()
    if not listed.nnz:
        raise InputError(f"{graph.name} has no edges, so there is nothing to group its nodes by.")
    if not weighing.kind:
        listed.data[:] = 1
    if repeats := int(np.count_nonzero(values)) - listed.nnz:
        fate = "they were added up" if weighing.kind else "each edge counts once (--weights repeats counts them all)"
        told.append(f"{counted(repeats, 'entry repeats', 'entries repeat')} an edge; {fate}.")
    loops, present = int(np.count_nonzero(listed.diagonal())), listed != 0
    # A computed matrix, as of correlations, is symmetric only to its last digits.
    is_symmetric = not (abs(listed - listed.T) > 1e-12 * (abs(listed) + abs(listed.T))).nnz
    mutual = (present.multiply(present.T).nnz - loops) // 2
    is_triangle = not (sparse.tril(listed, -1).nnz and sparse.triu(listed, 1).nnz)
    stated = not (is_symmetric or is_triangle) if graph.is_matrix else bool(graph.directed)
    directed = stated if options.directed is None else options.directed
    kind_names, kinds = two_sides(graph, options) or ([], None)
    if kinds is not None:
        if options.directed:
            raise InputError("The edges of a two-sided graph have no direction. Leave --directed out.")
        directed, kinds = False, kinds[np.argsort(places)]
    if directed and graph.directed is False:
        raise InputError(f"{graph.name} says that its edges have no direction. Leave --directed out.")
    if not directed and not is_symmetric:
        both = listed + listed.T - sparse.diags_array(listed.diagonal(), dtype=listed.dtype)
        listed = sparse.csr_array(both if weighing.kind else listed.maximum(listed.T))
    if not directed and mutual and not (graph.is_matrix and is_symmetric):
        fate = "were added up" if weighing.kind and not is_symmetric else "count once"
        is_settled = is_symmetric or False in (options.directed, graph.directed) or kinds is not None
        hint = "" if is_settled else " If direction matters, add --directed."
        told.append(f"{counted(mutual, 'edge')} listed in both directions {fate}.{hint}")
    listed.sort_indices()
    network, law = Network(listed, bool(directed), kinds=kinds), None
    if weighing.kind == AMOUNTS:
        network, law = scored(listed, bool(directed), kinds)
        network = network if weighing.has_say else replace(network, scores=None)
    if loops:
        told.append(f"Kept {counted(loops, 'loop')}, so each node's pair with itself counts as a possible edge.")
    if isolated := int((network.lists.degrees.sum(axis=0) == 0).sum()):
        told.append(f"{counted(isolated, 'node has', 'nodes have')} no edge; each goes where it costs least to state.")
    nodes = counted(n, "node") + ("" if kinds is None else f" ({_by_kind(kinds, kind_names)})")
    edges = counted(network.edges, "directed edge" if directed else "undirected edge")
    account = [f"Read {nodes} and {edges} from {graph.name}.", *graph.account, *told]
    return Read(network, account, kind_names, listed if law else None, law)


def two_sides(graph: Graph, options: GraphOptions) -> tuple[list[str], Ints] | None:
    """The kinds' names and each node's kind, if there are two and every edge joins them."""
    if not options.is_relational:
        return None
    names, kinds = kinds_of(graph, options)
    return (names, kinds) if len(names) == 2 and (kinds[graph.sources] != kinds[graph.targets]).all() else None


def relations_of(graph: Graph, options: GraphOptions, places: Ints) -> Related:
    if options.directed:
        raise InputError("With --bipartite or --kinds, edges have no direction. Leave --directed out.")
    n, (kind_names, own_kinds) = len(places), kinds_of(graph, options)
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
    nodes = _by_kind(kinds, kind_names)
    filled = f"cells of {len(categories)} categories" if found != ["1"] else counted(cells.height - blanks, "edge")
    account = [f"Read {counted(n, 'node')} ({nodes}) and {filled} from {graph.name}.", *graph.account, *told]
    return Related(Relations(kinds, related, layers, layer(cells["value"].is_null())), kind_names, categories, account)


def cell_values(graph: Graph, options: GraphOptions) -> tuple[pl.Series, list[str]]:
    """Each edge's category as text; null if it is missing."""
    ones = pl.repeat("1", len(graph.sources), eager=True)
    if not (options.cells or graph.is_matrix):
        return ones, _unused(graph, "--cells takes one as the cells' categories")
    given = graph.edge_column(options.cells if isinstance(options.cells, str) else "weight")
    values = given.cast(pl.String).str.replace(r"^(-?\d+)\.0+$", "$1").replace("", None)
    if (count := values.drop_nulls().n_unique()) <= MOST_CATEGORIES:
        return values, []
    if options.cells or given.dtype == pl.String:
        raise InputError(
            f"The cells of {graph.name} have {count:,} values; the limit is {MOST_CATEGORIES}. Merge some."
        )
    return ones.zip_with(values.is_not_null(), values), [f"The cells have {count:,} values, so any but 0 is an edge."]


def kinds_of(graph: Graph, options: GraphOptions) -> tuple[list[str], Ints]:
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


def _by_kind(kinds: Ints, names: list[str]) -> str:
    return listing(f"{size:,} {name}" for size, name in zip(np.bincount(kinds), names, strict=True))


def _weights(graph: Graph, weighing: Weighing) -> tuple[np.ndarray, list[str]]:
    """Of each listed edge: floats for amounts, and otherwise whole numbers. 0 is no edge."""
    name, kind, is_implied, _ = weighing
    if graph.is_matrix and not kind:
        cells = graph.edge_values["weight"]
        if (cells < 0).any():
            raise InputError(
                f"Negative values in data: {graph.name} must hold 0 for no edge and more for an edge. "
                'For signed weights, set --weights to "weight".'
            )
        told = [f"{counted(cells.null_count(), 'blank cell')} counted as no edge."] * cells.has_nulls()
        told += ["Any cell above 0 is one edge; --weights weight takes the cells as weights."] * (cells != 1).any()
        return cells.is_not_null().to_numpy().astype(np.int64), told
    if not kind or (name == "repeats" and name not in graph.edge_values):
        ones = np.ones(len(graph.sources), float if kind == AMOUNTS else np.int64)
        return ones, _unused(graph, "--weights NAME takes one as the weights")
    given, told = graph.edge_column(name), []
    if graph.is_matrix and given.has_nulls() and given.dtype != pl.String:
        given, told = given.fill_null(0), [f"{counted(given.null_count(), 'blank cell')} counted as no edge."]
    values = given.cast(pl.Float64, strict=False).to_numpy()
    is_count = (values >= 0) & (values == np.floor(values))
    if len(wrong := np.flatnonzero(~(np.isfinite(values) & (is_count | (kind == AMOUNTS))))):
        edge = int(wrong[0])
        pair = listing(graph.nodes[ends[edge]] for ends in (graph.sources, graph.targets))
        problem = "which is no finite number. Mend it, or leave --weights out."
        if np.isfinite(values[edge]):
            problem = "and only whole numbers of at least 0 can count as multiple edges. Leave --weight-kind out."
        raise InputError(f"The edge {pair} of {graph.name} has the weight {given[edge] or ''!r}, {problem}")
    if not graph.is_matrix and (zeros := int((values == 0).sum())):
        told.append(f"{counted(zeros, 'entry', 'entries')} of weight 0 counted as no edge.")
    if kind == AMOUNTS:
        why = " The edges alone would say little, so the weights were used unasked." * is_implied
        return values, [f"Each edge's {name} is an amount, in any unit.{why}", *told]
    if values.sum() > MOST_EDGES:
        raise InputError(f"The counts add up to more than {MOST_EDGES:,}, the limit. Leave --weight-kind out.")
    return values.astype(np.int64), [f"Each edge counts as often as its {name} says.", *told]


def _unused(graph: Graph, hint: str) -> list[str]:
    return [f"Not used, of the edges: {listing(graph.edge_values)}; {hint}."] if graph.edge_values else []
