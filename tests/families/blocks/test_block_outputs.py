"""What the report says of the blocks, and the graph that is written beside it."""

import networkx as nx
import numpy as np
import pytest

from dnml import BlockModel
from dnml.families.blocks.drawing import network_chart
from dnml.families.blocks.graphml import write_graphml
from dnml.io.graphs.graph import GraphOptions
from dnml.io.graphs.objects import graph_from_matrix


@pytest.fixture(scope="module")
def graph():
    graph = nx.relabel_nodes(nx.ring_of_cliques(3, 10), {0: 'R&D <"1">\n'})
    for place, (_, own) in enumerate(graph.nodes(data=True)):
        own |= {f"a{j}": place % (j + 1) for j in range(1, 4)}
        own |= {
            "team": "abc"[place // 10],
            "age": 20 * (place // 10) + place / 100,
            "code": f"{place:03}",
            "block": "x",
        }
    nx.set_edge_attributes(graph, 0.5, "weight")
    return graph


@pytest.fixture(scope="module")
def fitted(graph):
    return BlockModel(n_init=1).fit(graph)


def test_every_attribute_is_compared(fitted):
    found = {own["column"]: own for own in fitted.selection_.to_dict()["comparisons"]}
    assert list(found) == ["a1", "a2", "a3", "team", "age", "code", "block"]
    assert found["team"]["adjusted_rand_index"] == 1 > 0.1 > found["a1"]["adjusted_rand_index"]
    assert found["age"]["variance_explained"] == pytest.approx(1, abs=1e-4)
    assert found["block"]["skipped"] == "never varies"
    assert "never varies" in fitted.selection_.to_text(verbose=True)


def test_the_graph_is_written_with_its_blocks_and_all_that_it_had(graph, fitted, tmp_path):
    fitted.write_report(tmp_path)
    back = nx.read_graphml(tmp_path / "graph.graphml")
    assert list(back) == list(map(str, graph))
    assert [own["block (2)"] for _, own in back.nodes(data=True)] == fitted.labels_.tolist()
    assert graph.nodes[7].items() <= back.nodes["7"].items()
    assert [weight for *_, weight in back.edges(data="weight")] == [0.5] * graph.number_of_edges()


def test_a_symmetric_matrix_writes_each_edge_once_and_no_blank(tmp_path):
    matrix = np.array([[1, 2, np.nan], [2, 0, 3], [np.nan, 3, 0]])
    write_graphml(graph_from_matrix("X", matrix, GraphOptions()), False, {}, tmp_path / "g.graphml")
    assert list(nx.read_graphml(tmp_path / "g.graphml").edges(data="weight")) == [
        ("0", "0", 1),
        ("0", "1", 2),
        ("1", "2", 3),
    ]


def test_a_block_without_inner_edges_is_no_community():
    graph = nx.disjoint_union(nx.complete_bipartite_graph(14, 12), nx.complete_graph(10))
    selection = BlockModel(model="plain", n_init=1).fit(graph).selection_
    assert selection.tables["sizes"]["pattern"] == ["no inner edges", "no inner edges", "community"]
    assert any("not 0, 1" in note for note in selection.notes)


def test_the_numbers_of_a_hundred_blocks_are_not_written_over_each_other():
    adjacency = nx.to_scipy_sparse_array(nx.ring_of_cliques(100, 4), dtype=float)
    points = network_chart(range(400), adjacency, np.arange(400) // 4, None, 0).series[1]
    named = np.column_stack([points.x, points.y])[[bool(name) for name in points.labels]]
    assert len(named) > 30
    assert (np.abs(named[:, None] - named).max(axis=2) + np.eye(len(named))).min() > 0.03
