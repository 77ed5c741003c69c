"""A line for each node with all its neighbours: adjacency lists, and tables of whom each person named."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from dnml.errors import InputError, counted, listing
from dnml.io.graphs.edge_lists import blanks_as_nulls, header_remark
from dnml.io.graphs.graph import Graph, GraphOptions, graph_of_pairs
from dnml.io.spelling import looks_like_number

_GLANCE = 2_000
_BETWEEN = r"\s*[;,|]\s*"


def graph_from_neighbours(name: str, cells: pl.DataFrame, options: GraphOptions, header: bool | None) -> Graph | None:
    """None if the grid is no such list, and --layout does not say so."""
    is_asked = options.layout == "lists"
    if cells.height < 4 and not is_asked:
        return None
    titles_above = next((row for row in range(min(10, cells.height)) if sum(map(bool, cells.row(row))) > 1), 0)
    told = []
    rest = cells[titles_above:]
    if titles_above and header is not False and _numbered_titles(rest.row(0)) and _is_header(rest):
        cells, told = rest, [f"Skipped {counted(titles_above, 'line')} above the header."]
    top, own = cells.row(0), _column_of_egos(cells)
    if not is_asked and any(ids.n_unique() < 0.95 * len(ids) for ids in (cells[:_GLANCE, own], cells[:, own])):
        return None
    cells = cells.select(pl.all().str.replace(r"^(\d+)\.0$", "$1"))
    cells = cells.with_columns(pl.first().str.strip_suffix(":"))
    if header is None:
        header = _is_header(cells)
        told += [header_remark(top)] * header
    body, titles = cells[int(header) :], list(top) if header else [""] * cells.width
    own *= header
    body = blanks_as_nulls(body)
    egos, places = body[:, own], [j for j in range(cells.width) if j != own and (titles[j] or j > own)]
    named = {j: _names_in(body[:, j], egos) for j in places}
    lists = _columns_of_nodes(egos, named, titles) or (list(places) if is_asked else [])
    if not lists:
        return None
    if egos.has_nulls():
        raise InputError(f"A line of {name} lists neighbours and names no node. Give each line its node first.")
    pairs = pl.DataFrame(
        {"ego": egos, "alter": pl.select(pl.concat_list(named[j].fill_null([]) for j in lists)).to_series()}
    )
    pairs = pairs.explode("alter").drop_nulls().filter(pl.col("alter") != "")
    if not (egos == "0").any() and header and (pairs["alter"] == "0").any():
        pairs = pairs.filter(pl.col("alter") != "0")
        told.append("No row has the ID 0, so a 0 names nobody.")
    how = f"from {listing((titles[j] for j in lists), 5)}" if header else "on each line"
    told.append(f"Read {name} as lists of neighbours, {how}; --layout edges overrides this.")
    graph = graph_of_pairs(name, pairs["ego"], pairs["alter"], options.bipartite and options.kinds is None)
    if graph.sides is not None or not egos.is_unique().all():
        return replace(graph, account=[*told, *graph.account])
    attributes = {titles[j]: body[:, j].fill_null("").to_list() for j in places if j not in lists and titles[j]}
    if others := len(set(graph.nodes) - set(egos)):
        told.append(f"{counted(others, 'neighbour has', 'neighbours have')} no line.")
    return replace(graph.with_node_table(name, egos.to_list(), attributes), account=told)


def _stem(title: str) -> str:
    return re.sub(r"\d+|(?<=[\W_])[a-z]$|first|second|third|fourth|fifth", "", title.lower())


def _numbered_titles(top: Sequence[str]) -> list[int]:
    """The places of titles such as friend1, friend2 and friend3."""
    stems = [_stem(title) for title in top[:200]]
    family, size = Counter(stems).most_common(1)[0]
    return [j for j, stem in enumerate(stems) if stem == family] if size > 1 and family.strip(".") else []


def _column_of_egos(cells: pl.DataFrame) -> int:
    """The first, unless another holds more of the nodes that the numbered columns name."""
    head, numbered = cells[1:_GLANCE], _numbered_titles(cells.row(0))
    others = [j for j in range(min(cells.width, 200)) if j not in numbered and head[:, j].is_unique().all()]
    if not numbered or not others or not _is_header(cells):
        return 0
    named = {cell for j in numbered for cell in head[:, j]}
    return max(others, key=lambda j: (len(named & set(head[:, j])), bool(cells[0, j])))


def _is_header(cells: pl.DataFrame) -> bool:
    """Its words are nobody's name."""
    top = [cell for cell in cells.row(0) if cell]
    below = set(cells[1:_GLANCE, :200].to_numpy().ravel())
    listed = {part for cell in cells[1:_GLANCE, 1] for part in re.split(r"[;,|\s]+", cell)}
    return len(top) > 1 and not any(map(looks_like_number, top)) and below.union(listed).isdisjoint(top)


def _names_in(cells: pl.Series, egos: pl.Series) -> pl.Series:
    """A list for each cell. It is cut only if the parts are nodes, as "Lee, Ann" may be one."""
    head = cells.head(_GLANCE).drop_nulls()
    for between in (_BETWEEN, r"\s+") if head.str.contains(r"[;,|\s]").any() else ():
        parts = head.filter(head.str.contains(between)).str.replace_all(between, "\0").str.split("\0").explode()
        if len(parts) > len(head) / 2 and parts.is_in(egos.implode()).sum() > 0.7 * len(parts):
            return cells.str.replace_all(between, "\0").str.split("\0")
    return cells.str.split("\0")


def _columns_of_nodes(egos: pl.Series, named: dict[int, pl.Series], titles: list[str]) -> list[int]:
    """Whole-number weights can pass for IDs, so numbers also need numbered titles or lines of uneven length."""
    seen = {j: own.head(_GLANCE).explode().drop_nulls() for j, own in named.items()}
    known = pl.concat([egos, next(iter(seen.values()))]) if not any(titles) else egos
    shares = {j: own.is_in(known.implode()).sum() / len(own) for j, own in seen.items() if len(own)}
    has_numbers = all(map(looks_like_number, egos.drop_nulls().head(50)))
    if split := [j for j in shares if (named[j].list.len() > 1).any()]:
        return split if any(titles) else list(named)
    if any(titles):
        stems = {j: _stem(titles[j]) for j in named}
        likely = Counter(stems[j] for j in shares if shares[j] > 0.5)
        family, size = likely.most_common(1)[0] if likely else ("", 0)
        lists = [j for j in named if (size > 1 and stems[j] == family) or (not has_numbers and shares.get(j, 0) > 0.5)]
        # The numbered rows of an edge list have two such columns, but few of those numbers are nodes.
        is_edges = len(lists) == 2 and not any(named[j].has_nulls() for j in lists) and has_numbers
        is_edges = is_edges and pl.concat(seen[j] for j in lists).n_unique() < 0.5 * min(len(egos), _GLANCE)
        return lists if len(lists) > 1 and not is_edges else []
    further = pl.concat([egos.clear(), *list(seen.values())[1:]])
    if not len(further) or (has_numbers and not further.str.contains(r"^\d+$").all()):
        return []
    lengths = np.unique(sum(own.head(_GLANCE).is_not_null().to_numpy().astype(int) for own in named.values()))
    is_uneven = len(lengths) > 2
    if not has_numbers and (is_uneven or len(named) > 2) and not any(map(looks_like_number, further.head(50))):
        return list(named)
    is_varied = further.n_unique() > min(len(egos), _GLANCE) / 3
    is_known = further.is_in(known.implode()).sum() > 0.8 * len(further)
    is_listed = is_known and (not has_numbers or (len(named) > 2 and is_varied))
    return list(named) if is_listed or (is_uneven and (is_known or len(lengths) > 3)) else []
