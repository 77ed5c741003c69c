"""Lists of neighbours, and what graph files declare about direction, sides and weights."""

import networkx as nx
import numpy as np
import pytest
from support import refusal

from dnml.io.graphs.files import read_graph
from dnml.io.graphs.graph import GraphOptions
from dnml.io.reading import Reading


def graph_in(tmp_path, text, name="g.txt", **options):
    (tmp_path / name).write_text(text)
    return read_graph(tmp_path / name, Reading(), GraphOptions(**options))


def edges_of(graph):
    return sorted((graph.nodes[a], graph.nodes[b]) for a, b in zip(graph.sources, graph.targets, strict=True))


def table(named, header, line):
    return header + "".join(line(ego, alters) + "\n" for ego, alters in named.items())


def padded(alters, blank=""):
    return ",".join([*alters, *[blank] * 4][:4])


FRIENDS = "friend1,friend2,friend3,friend4\n"
LISTS = {
    "spaces": ("", lambda ego, alters: " ".join([ego, *alters])),
    "commas": ("", lambda ego, alters: ",".join([ego, *alters])),
    "colons": ("", lambda ego, alters: f"{ego}: {', '.join(alters)}"),
    "colons and spaces": ("", lambda ego, alters: f"{ego}: {' '.join(alters)}"),
    "nominations": (f"pupil,{FRIENDS}", lambda ego, alters: f"{ego},{padded(alters)}"),
    "with attributes": (
        f"pupil,grade,{FRIENDS}",
        lambda ego, alters: f"{ego},{7 + len(alters)},{padded(alters, 'NA')}",
    ),
    "under a title": (f"Class 7\n\nyear,pupil,{FRIENDS}", lambda ego, alters: f"7,{ego},{padded(alters)}"),
    "0 for nobody": (f"pupil,{FRIENDS}", lambda ego, alters: f"{ego},{padded(alters, '0')}"),
    "one cell": ("pupil,friends\n", lambda ego, alters: f'{ego},"{"; ".join(alters)}"'),
}


@pytest.mark.parametrize("form", LISTS)
@pytest.mark.parametrize(("seed", "stem"), [(0, "n"), (1, "")])
def test_lists_of_neighbours_keep_every_edge_and_node(tmp_path, form, seed, stem):
    rng, nodes = np.random.default_rng(seed), [f"{stem}{i}" for i in range(1, 31)]
    named = {ego: rng.choice(nodes, rng.integers(5), replace=False).tolist() for ego in nodes}
    graph = graph_in(tmp_path, table(named, *LISTS[form]))
    assert edges_of(graph) == sorted((ego, alter) for ego in nodes for alter in named[ego])
    assert graph.nodes == nodes


def test_the_adjacency_list_of_networkx(tmp_path):
    nx.write_adjlist(karate := nx.karate_club_graph(), tmp_path / "g.adjlist")
    graph = read_graph(tmp_path / "g.adjlist", Reading(), GraphOptions())
    assert edges_of(graph) == sorted((str(a), str(b)) for a, b in karate.edges)


@pytest.mark.parametrize("line", ["{i} {j} {w}", "{i} {j} {w} 1{i}000", "n{i} n{j} kind{w}", "n{i},n{j},0.{w},x"])
def test_a_tree_with_values_is_an_edge_list(tmp_path, line):
    text = "".join(line.format(i=i, j=i // 2, w=1 + i % 9) + "\n" for i in range(1, 40))
    assert len(graph_in(tmp_path, text).sources) == 39


def gexf(edges, graph="", space="http://www.gexf.net/1.3"):
    nodes = "".join(f'<node id="{node}"/>' for node in "abc")
    return f'<gexf xmlns="{space}"><graph {graph}><nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>'


def graphml(edges, keys=""):
    nodes = "".join(f'<node id="{node}"/>' for node in "abc")
    return f'<graphml>{keys}<graph edgedefault="undirected">{nodes}{edges}</graph></graphml>'


AB, BC = '<edge source="a" target="b"', '<edge source="b" target="c"'
PAJEK = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n'
KEY = '<key id="w" for="edge" attr.name="weight"><default>4</default></key>'


@pytest.mark.parametrize(
    ("text", "directed", "weights"),
    [
        ("% asym posweighted\na b 1\nb c 2\n", True, [1, 2]),
        ("% sym posweighted\na b 1\nb c 2\n", False, [1, 2]),
        ("# Directed graph: x\n# SRC DST TIME WEIGHT\na b 9 1\nb c 8 2\n", True, [1, 2]),
        ("Source,Target,Type,Weight\na,b,Directed,1\nb,c,Directed,2\n", True, [1, 2]),
        ("Source,Target,Type,Weight\na,b,Directed,1\nb,c,Undirected,2\n", True, [1, 2, 2]),
        (gexf(f'{AB}/>{BC} weight="2.0"/>'), False, [1, 2]),
        (gexf(f'{AB} type="directed"/>{BC} weight="2"/>', space="http://gexf.net/1.3"), True, [1, 2, 2]),
        (gexf(f'{AB}><spells><spell start="1"/></spells></edge>{BC} weight="2"/>', 'mode="dynamic"'), False, [1, 2]),
        (graphml(f'{AB}/>{BC}><data key="w">2</data></edge>', KEY), False, [4, 2]),
        (graphml(f'{AB} directed="true"/>{BC}/>', KEY), True, [4, 4, 4]),
        (f"{PAJEK}*Edges\n1 2 c Blue\n2 3 2 c Red\n", False, [1, 2]),
        (f'{PAJEK}*Arcs :1 "likes"\n1 2\n*Arcs :2 "helps"\n2 3 2\n', True, [1, 2]),
        (f"*Network n\n{PAJEK}*Edges\n1 2\n2 3 2\n*Vector v\n*Vertices 3\n0.5\n1\n2\n", False, [1, 2]),
        ('graph [ node [ id "a" ] node [ id "b" ] node [ id "c" ] edge [ source "a" target "b" weight 1e+05 ]'
         ' edge [ source "b" target "c" ] ]', False, [100_000, 1]),
    ],
)  # fmt: skip
def test_declared_direction_and_weights(tmp_path, text, directed, weights):
    graph = graph_in(tmp_path, text)
    assert (graph.nodes, graph.directed) == (list("abc"), directed)
    assert edges_of(graph) == [("a", "b"), ("b", "c"), ("c", "b")][: len(weights)]
    assert list(map(float, graph.edge_column("weight"))) == weights


@pytest.mark.parametrize("text", ["% bip\n1 1\n1 2\n2 2\n2 3\n", "*Vertices 5 2\n*Edges\n1 3\n1 4\n2 4\n2 5\n"])
def test_declared_sides_count_as_bipartite(tmp_path, text):
    graph = graph_in(tmp_path, text)
    assert graph.sides.tolist() == [0, 0, 1, 1, 1]
    assert graph.completing(GraphOptions(), None).bipartite
    assert not graph.completing(GraphOptions(), "assortative").bipartite


def test_what_is_pooled_left_out_or_not_read_is_named(tmp_path):
    twice = graphml(f"{AB}/>").replace("</graphml>", '<graph><node id="x"/></graph></graphml>')
    assert "Took the first of 2 graphs in the file." in graph_in(tmp_path, twice).account
    assert "2 relations" in graph_in(tmp_path, f"{PAJEK}*Arcs :1\n1 2\n*Arcs :2\n2 3\n").account[0]
    (tmp_path / "g.txt").write_text(graphml('<hyperedge><endpoint node="a"/></hyperedge>'))
    assert "hyperedges" in refusal("blocks", tmp_path / "g.txt")


def test_a_quoted_name_may_hold_a_line_break(tmp_path):
    assert edges_of(graph_in(tmp_path, 'source,target\n"a\nb",c\nc,d\n')) == [("a\nb", "c"), ("c", "d")]
    (tmp_path / "g.txt").write_text('source,target\n"a\nb",c\nc\n')
    assert "Line 4" in refusal("blocks", tmp_path / "g.txt")
