"""What a grid of cells means: a list of edges or a matrix, with or without names."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from dnml.errors import InputError, counted, listing, unknown
from dnml.io.graphs.edge_lists import Grid, blanks_as_nulls, header_remark
from dnml.io.graphs.graph import Graph, GraphOptions, graph_of_pairs
from dnml.io.graphs.neighbours import graph_from_neighbours
from dnml.io.graphs.objects import graph_from_matrix
from dnml.io.spelling import MISSING, fold, looks_like_number
from dnml.io.tables.table import Table, unique_names

_SOURCE = re.compile(r"(source|src|from|sender|origin|ego|citing|(node|vertex|id)\W?_?[1a])\W?_?(node)?_?(id|name)?")
_TARGET = re.compile(
    r"(target|dst|to|receiver|destination|alter|cited|(node|vertex|id)\W?_?[2b])\W?_?(node)?_?(id|name)?"
)
_DECLARED = re.compile(r"(?<=^% )(a?sym|bip)\b|(?<=^%)(a?sym|bip)\b|\b(un)?directed(?= (graph|network))", re.IGNORECASE)
"""As KONECT and SNAP write it."""


def grid_of(table: Table, is_typed: bool) -> Grid:
    """With the table's names as its first row, unless it had none. Those of a sheet are a guess, and may be an edge."""
    is_named = [column.name for column in table.columns[:2]] != ["column 1", "column 2"]
    columns = {
        str(j): [re.sub(r"^column \d+$", "", column.name)] * is_named + column.texts()
        for j, column in enumerate(table.columns)
    }
    cells = pl.DataFrame({"0": [], "1": [""] * (table.rows + is_named)} | columns)
    return Grid(cells, np.arange(1, cells.height + 1), list(table.remarks), is_named if is_typed else None)


def graph_from_grid(name: str, grid: Grid, options: GraphOptions, header: bool | None = None) -> Graph:
    if options.layout not in (None, "edges", "lists", "matrix"):
        raise unknown("layout", options.layout, ["edges", "lists", "matrix"])
    cells, lines, account, known, comments = grid
    header = known if header is None else header
    titles = next((row for row in range(min(10, cells.height)) if _named_ends(cells.row(row))), 0)
    if titles and header is not False and all(sum(map(bool, cells.row(row))) == 1 for row in range(titles)):
        cells, lines = cells[titles:], lines[titles:]
        account = [*account, f"Skipped {counted(titles, 'line')} above the header."]
    if options.layout == "matrix" or (options.layout is None and not options.columns and _is_matrix(cells, options)):
        graph = _matrix(name, cells, options, header)
    else:
        may_be_lists = options.layout is None and not (options.columns or options.cells or options.weights)
        may_be_lists = options.layout == "lists" or (may_be_lists and not _named_ends(cells.row(0)))
        listed = graph_from_neighbours(name, cells, options, header) if may_be_lists else None
        graph = listed or _edges(name, Grid(cells, lines, [], known, comments), options, header)
    return replace(graph, account=[*account, *graph.account])


def _named_ends(row: Sequence[str]) -> list[int]:
    found = [[j for j, cell in enumerate(row[:50]) if end.fullmatch(cell.lower())] for end in (_SOURCE, _TARGET)]
    return [places[0] for places in found] if all(found) else []


def _edges(name: str, grid: Grid, options: GraphOptions, header: bool | None) -> Graph:
    cells, lines, _, known, comments = grid
    top, told = cells.row(0), []
    commented = _commented_header(comments, cells.width)
    if header is None and commented and not _named_ends(top):
        header = False
    if header is None:
        header = bool(options.columns and not options.columns[0].isdecimal()) or _is_header(cells)
        told = [header_remark(top)] * header
    titles = unique_names(top if header else commented or ["", "", "weight", *[""] * cells.width][: cells.width])
    if options.columns:
        ends = [_place(wanted, titles, name) for entry in options.columns for wanted in entry.split(",")]
        if len(ends) != 2:
            raise InputError("--columns takes the two columns that hold the ends of each edge, such as from,to.")
    else:
        # A first column with no name holds row numbers.
        ends = _named_ends(top if header else commented) or (
            [1, 2] if header and not top[0] and cells.width > 2 else [0, 1]
        )
    if header and known:
        cells, lines = cells[1:], lines[1:]
    elif header:
        is_edge = ~((cells[:, ends[0]] == top[ends[0]]) & (cells[:, ends[1]] == top[ends[1]])).to_numpy()
        cells, lines = cells.filter(is_edge), lines[is_edge]
        if repeats := int((~is_edge).sum()) - 1:
            told.append(f"Skipped {counted(repeats, 'repeat')} of the header.")
    first, second = cells[:, ends[0]], cells[:, ends[1]]
    if len(short := np.flatnonzero(((first == "") | (second == "")).to_numpy())):
        row = int(short[0])
        raise InputError(
            f"Line {lines[row]:,} of {name} names one node ({(first[row] or second[row])[:40]!r}), and an edge needs "
            "two. Mend it, start it with #, or name the separator with --sep; nodes with no edge go in --nodes."
        )
    if not cells.height:
        raise InputError(f"{name} has no edges. If its first line is an edge, add --no-header.")
    first, second = _without_point_zero(first, second)
    declared = next((found[0].lower() for line in comments if (found := _DECLARED.search(line))), "")
    has_sides = declared.startswith("bip") or (options.bipartite and options.kinds is None)
    graph = graph_of_pairs(name, first, second, has_sides)
    values = {title: cells[:, j] for j, title in enumerate(titles) if j not in ends and (cells[:, j] != "").any()}
    if blanks := [node for node in graph.nodes if len(node) < 8 and node.lower() in MISSING]:
        told.append(f"{listing(blanks)} counts as a node. If it stands for nobody, remove those lines.")
    if ends != [0, 1]:
        told.append(f"Edges run from column {titles[ends[0]]!r} to {titles[ends[1]]!r}.")
    graph = replace(graph, edge_values=values, account=[*told, *graph.account])
    return _as_declared(graph, declared, options)


def _commented_header(comments: Sequence[str], width: int) -> list[str]:
    """The last comment above the edges, if it names their columns, as those of SNAP do."""
    words = re.split(r"[\s,;|]+", comments[-1].lstrip("#%/ \t").strip()) if comments else []
    is_header = len(words) == width and not any(map(looks_like_number, words))
    return words if is_header and (_named_ends(words) or "weight" in map(fold, words)) else []


def _as_declared(graph: Graph, declared: str, options: GraphOptions) -> Graph:
    """With the direction that a comment gives, or Gephi's column Type. An option overrules either."""
    if graph.sides is not None:
        told = ["The file declares two sides."] * declared.startswith("bip")
        return replace(graph, account=[*graph.account, *told])
    title = next((title for title in graph.edge_values if fold(title) == "type"), "")
    types = graph.edge_values[title].str.to_lowercase() if title else None
    if types is not None and types.is_in(["directed", "undirected", "mutual"]).all():
        graph = replace(graph, edge_values={name: own for name, own in graph.edge_values.items() if name != title})
        arcs = (types == "directed").to_numpy()
    elif declared:
        arcs = np.full(len(graph.sources), declared in ("asym", "directed"))
    else:
        return graph
    return graph if options.directed and not arcs.any() else graph.with_arcs(arcs, options)


def _without_point_zero(*columns: pl.Series) -> list[pl.Series]:
    """A program that keeps whole numbers as floats writes node 7 as 7.0."""
    pattern = r"^\d+(\.0+|\.\d{18}e\+\d\d)$"
    return [
        own.cast(pl.Float64).cast(pl.Int128, strict=False).cast(pl.String).fill_null(own)
        if own.head(1).str.contains(pattern).all() and own.str.contains(pattern).all()
        else own
        for own in columns
    ]


def _place(wanted: str, titles: Sequence[str], name: str) -> int:
    folded = [fold(title) for title in titles]
    if fold(wanted) in folded:
        return folded.index(fold(wanted))
    if wanted.isdecimal() and 1 <= int(wanted) <= len(titles):
        return int(wanted) - 1
    raise unknown(f"column in {name} named", wanted, titles)


def _is_header(cells: pl.DataFrame) -> bool:
    top, rest = cells.row(0), cells[1:]
    if not top[0] and cells.width > 2:
        return True
    if rest.is_empty() or not top[1] or looks_like_number(top[0]) or looks_like_number(top[1]):
        return bool(_named_ends(top))
    ids = pl.concat([rest[:, 0], rest[:, 1]])
    others = ids.filter(~ids.is_in(top[:2]))
    is_stem_shared = others.head(400).str.replace(r"\d+$", "").is_in([top[0].rstrip("0123456789")]).any()
    if _named_ends(top) and not is_stem_shared:
        return True
    if len(others) < len(ids):
        return False
    if cells.width > 2 and top[2] and looks_like_number(rest[0, 2]):
        return not looks_like_number(top[2])
    if is_stem_shared:
        return False
    # Two words that never come again are a header, unless such lone pairs are usual here.
    return bool((rest[:, 0].is_unique() & rest[:, 1].is_unique()).sum() <= 0.02 * rest.height) or all(
        map(looks_like_number, others.head(20))
    )


def _is_matrix(cells: pl.DataFrame, options: GraphOptions) -> bool:
    top = cells.row(0)
    if cells.width < 3 or cells.height < 2 or _named_ends(top) or options.cells:
        return False
    if set(top[1:]) == set(cells[1:, 0]) and len(set(top[1:])) == cells.width - 1 == cells.height - 1:
        return True
    body = cells[1:2000, 1:50].to_numpy()
    if options.bipartite and cells.width > 3 and len(set(body.ravel())) <= 12:
        return True
    is_zero = np.isin(body, ["0", "0.0", "0.000000000000000000e+00"])
    is_numeric = all(looks_like_number(cell) or not cell for cell in body[:20].ravel())
    # The second column of an edge list holds IDs, so it is neither mostly 0 nor all 0 and 1.
    is_column = is_zero[:, 0].mean() > 0.5 or len(set(body[:, 0])) <= 2 or cells.width == cells.height > 5
    return bool(is_numeric and is_zero.mean() > 0.2 and (is_column or cells.width > 12))


def _matrix(name: str, cells: pl.DataFrame, options: GraphOptions, header: bool | None) -> Graph:
    top, side = cells.row(0), cells[1:, 0]
    if header is None:
        header = not top[0] or len(set(top)) == len(top) > 3 or not set(top[1:]) & set(cells[1:, 1:].to_numpy().ravel())
    is_shifted = header and not top[-1]
    has_names = (header and not top[0]) or is_shifted or (side.is_unique().all() and cells.height > 3 + (not header))
    body = cells[int(header) :, int(has_names) :]
    rows = cells[int(header) :, 0].to_list() if has_names else []
    columns = list(top[:-1] if is_shifted else top[int(has_names) :]) if header else []
    words = blanks_as_nulls(body)
    numbers = words.cast(pl.Float64, strict=False)
    is_numeric = numbers.null_count().equals(words.null_count())
    matrix = numbers.to_numpy() if is_numeric else words.fill_null("").to_numpy().astype(str)
    graph = graph_from_matrix(name, matrix, options, rows or ([] if options.bipartite else columns), columns, first=1)
    told = f"Read {name} as a matrix of {body.height:,} rows and {body.width:,} columns; --layout edges overrides this."
    return replace(graph, account=[told, *graph.account])
