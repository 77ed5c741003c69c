"""A graph as its source lists it, before anything is decided about direction, repeats or weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from dnml.arrays import Flags, Ints
from dnml.errors import InputError, counted, listing, unknown
from dnml.io.spelling import fold
from dnml.records import stored

MOST_NODES = 20_000_000


@stored("graph-options")
@dataclass(frozen=True)
class GraphOptions:
    directed: bool | None = None
    """None follows the source, and takes an edge list as undirected."""
    bipartite: bool = False
    kinds: str | None = None
    """The node attribute that names each node's kind."""
    weights: str | None = None
    """The edge attribute that counts as multiple edges, or "repeats"."""
    cells: str | None = None
    """The edge attribute that holds each cell's category."""
    columns: tuple[str, ...] = ()
    layout: str | None = None

    @property
    def is_relational(self) -> bool:
        return self.bipartite or self.kinds is not None


@dataclass(frozen=True, eq=False)
class Graph:
    name: str
    nodes: Sequence[str]
    sources: Ints
    targets: Ints
    directed: bool | None = None
    """None where the source does not say."""
    edge_values: Mapping[str, pl.Series] = field(default_factory=dict)
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Of the nodes; "" where one has none."""
    sides: Ints | None = None
    """0 for a row and 1 for a column, where the source is read as two-sided."""
    is_matrix: bool = False
    """The edges are the cells that are not 0, with their contents under "weight"; null marks a blank."""
    account: Sequence[str] = ()

    def edge_column(self, name: str) -> pl.Series:
        if not self.edge_values:
            raise InputError(f"The edges of {self.name} have no {name!r}, nor any other value. Leave that option out.")
        return self.edge_values[_matching(name, self.edge_values, f"edge value in {self.name} named")]

    def attribute(self, name: str) -> Sequence[str]:
        if not self.attributes:
            raise InputError(f"The nodes of {self.name} have no {name!r}. Give a node table with --nodes.")
        return self.attributes[_matching(name, self.attributes, "node attribute named")]

    def with_arcs(self, arcs: Flags, options: GraphOptions) -> "Graph":
        """`arcs` marks the edges that the source calls directed. Among such, any other runs both ways."""
        if arcs.all() or not arcs.any() or options.directed is False:
            return replace(self, directed=bool(arcs.any()))
        back = np.flatnonzero(~arcs & (self.sources != self.targets))
        sources, targets = np.r_[self.sources, self.targets[back]], np.r_[self.targets, self.sources[back]]
        values = {title: pl.concat([own, own.gather(back)]) for title, own in self.edge_values.items()}
        told = f"The file mixes directed edges with {counted(int((~arcs).sum()), 'undirected one')}, taken both ways."
        return replace(
            self, sources=sources, targets=targets, directed=True, edge_values=values, account=[*self.account, told]
        )

    def completing(self, options: GraphOptions, model: str | None) -> GraphOptions:
        """Sides that the file declares count as --bipartite, unless an option asks for one kind of node."""
        is_free = not (model or options.kinds or options.weights or options.directed)
        return replace(options, bipartite=True) if self.sides is not None and is_free else options

    def with_node_table(self, table: str, ids: Sequence[str], attributes: Mapping[str, Sequence[str]]) -> "Graph":
        """The table's nodes come first, in its order."""
        places = {name: place for place, name in enumerate(ids)}
        if len(places) < len(ids) or "" in places:
            twice = next(name for place, name in enumerate(ids) if places[name] != place or not name)
            problem = f"lists the node {twice!r} more than once" if twice else "has a row with no ID"
            raise InputError(f"{table} {problem}. Mend it, or name the column of IDs with --id.")
        extra = [name for name in self.nodes if name not in places]
        if len(extra) == len(self.nodes):
            raise InputError(
                f"No node of {self.name} ({listing(extra, 3)}) is in {table} ({listing(ids, 3)}). "
                "Name the column of IDs with --id."
            )
        places |= {name: len(ids) + place for place, name in enumerate(extra)}
        moved, sides = np.array([places[name] for name in self.nodes]), None
        if self.sides is not None:
            if len(places) > len(self.nodes):
                raise InputError(f"{table} lists nodes with no edge, whose side is unknown. Name it with --kinds.")
            sides = self.sides[np.argsort(moved)]
        kept = {}
        for title, values in self.attributes.items():
            (column := np.full(len(places), "", object))[moved] = values
            kept[title] = column.tolist()
        kept |= {title: [*values, *[""] * len(extra)] for title, values in attributes.items()}
        told = [f"Read {counted(len(ids), 'node')} from {table}."]
        told += [f"Added {counted(len(extra), 'node')} that it lacks: {listing(extra, 5)}."] if extra else []
        renumbered = replace(self, nodes=list(places), sources=moved[self.sources], targets=moved[self.targets])
        return replace(renumbered, attributes=kept, sides=sides, account=[*self.account, *told])


def graph_of_pairs(name: str, first: pl.Series, second: pl.Series, bipartite: bool) -> Graph:
    """Nodes come in the order in which they are first named; rows before columns, if there are two sides."""
    if bipartite:
        (rows, sources), (columns, targets) = _numbered(first), _numbered(second)
        return two_sided(name, rows, columns, sources, targets)
    count = len(first)
    nodes, ends = _numbered(pl.concat([first, second]).gather(np.arange(2 * count).reshape(2, count).T.ravel()))
    return Graph(name, nodes, ends[::2], ends[1::2])


def two_sided(name: str, rows: Sequence[str], columns: Sequence[str], sources: Ints, targets: Ints) -> Graph:
    told = []
    if not set(rows).isdisjoint(columns):
        rows, columns = [f"row:{row}" for row in rows], [f"column:{column}" for column in columns]
        told = ["Rows and columns share names, so their IDs start with row: and column:."]
    sides = np.repeat([0, 1], [len(rows), len(columns)])
    return Graph(name, [*rows, *columns], sources, targets + len(rows), False, sides=sides, account=told)


def require_nodes(name: str, count: int) -> None:
    if count > MOST_NODES:
        raise InputError(f"{name} has {count:,} nodes, and the limit is {MOST_NODES:,}. Use a part of the graph.")


def _numbered(names: pl.Series) -> tuple[list[str], Ints]:
    distinct = names.unique(maintain_order=True)
    return distinct.to_list(), names.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)


def _matching(name: str, known: Mapping[str, object], kind: str) -> str:
    found = name if name in known else next((title for title in known if fold(title) == fold(name)), None)
    if found is None:
        raise unknown(kind, name, known)
    return found
