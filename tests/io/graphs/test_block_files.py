"""Graphs as people save them, and bad input."""

import gzip
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.io import mmwrite
from support import answer, real_data, refusal

import dnml
from dnml.datasets import make_blocks
from dnml.families.blocks.input import network_of, places_of
from dnml.io.graphs.files import read_graph
from dnml.io.graphs.graph import GraphOptions
from dnml.io.graphs.objects import graph_from_object
from dnml.io.reading import Reading

ADJACENCY = make_blocks(40, 2, degree=10, mixing=0.05)[0]
GRAPH = nx.relabel_nodes(nx.from_scipy_sparse_array(ADJACENCY), lambda node: f"v{node}")
QUICK = ("--model", "assortative", "--starts", 1)


def lines(pattern):
    return "".join(pattern.format(a=a, b=b, i=i) for i, (a, b) in enumerate(GRAPH.edges))


def network_in(path):
    graph = read_graph(Path(path), Reading(), GraphOptions())
    return network_of(graph, GraphOptions(), places_of(graph))[:2]


TEXTS = {
    "spaces": lines("{a} {b}\n"),
    "snap": "# Undirected graph\n# FromNodeId\tToNodeId\n" + lines("{a}\t{b}\n"),
    "konect": "% sym unweighted\n" + lines("  {a}   {b}\t1 12345\n"),
    "windows": "\ufeffFrom;To;Weight\r\n" + lines("{a};{b};0,5\r\n") + ";;\r\n",
    "own header": "gene,partner\n" + lines("{a}, {b}\n"),
    "title": "My network\n\nsource,target\n" + lines("{a},{b}\n"),
    "from R": '"","from","to"\n' + lines('"{i}","{a}","{b}"\n'),
    "gephi": "Id,Type,Source,Target\n" + lines("{i},Undirected,{a},{b}\n"),
    "both ways": lines("{a} {b}\n{b} {a}\n{a} {b}\n"),
    "names with spaces": lines("Dr {a}\tDr {b}\n"),
    "quoted commas": lines('"Lee, {a}","Lee, {b}"\n'),
    "hashtags": lines("#{a},#{b}\n"),
    "floats": lines("{a}.0,{b}\n").replace("v", ""),
}
WRITERS = {
    "g.graphml": nx.write_graphml,
    "g.gml": nx.write_gml,
    "g.gexf": nx.write_gexf,
    "g.net": nx.write_pajek,
    "g.edgelist": nx.write_edgelist,
    "g.mtx": lambda _, path: mmwrite(path, ADJACENCY),
    "g.npy": lambda _, path: np.save(path, ADJACENCY.toarray()),
    "g.txt": lambda _, path: np.savetxt(path, ADJACENCY.toarray()),
    "matrix.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
    "g.xlsx": lambda graph, path: nx.to_pandas_edgelist(graph).to_excel(path, index=False),
    "g.csv.gz": lambda _, path: path.write_bytes(gzip.compress(lines("{a},{b}\n").encode("utf-16"))),
    **{name: lambda _, path, text=text: path.write_bytes(text.encode()) for name, text in TEXTS.items()},
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_way_to_save_a_graph_gives_the_same_graph(name, tmp_path):
    WRITERS[name](GRAPH, tmp_path / name)
    network, _ = network_in(tmp_path / name)
    assert not network.directed
    assert np.array_equal(network.adjacency.toarray(), ADJACENCY.toarray())


@pytest.mark.parametrize(
    ("name", "nodes", "edges", "directed"),
    [
        ("email-Eu-core.txt", 1005, 16_706, False),
        ("football.gml", 115, 613, False),
        ("polblogs.gml", 1490, 19_025, True),
        ("polbooks.gml", 105, 441, False),
        ("primary_school_day1.gexf", 236, 5899, False),
        ("zachary.net", 34, 78, False),
    ],
)
def test_published_files_open(name, nodes, edges, directed):
    network, _ = network_in(real_data(f"graphs/originals/{name}"))
    assert (network.nodes, network.edges, network.directed) == (nodes, edges, directed)


def test_direction_repeats_loops_and_weights_are_accounted_for(tmp_path):
    (file := tmp_path / "g.txt").write_text("a b 2\nb a 3\nb c 1\nb c 1\nc c 4\n")
    notes = " ".join(answer("blocks", file, *QUICK)["notes"])
    for told in (
        "3 undirected edges",
        "1 entry repeats",
        "both directions",
        "1 loop",
        "Not used, of the edges: weight",
    ):
        assert told in notes
    assert "11 directed edges" in answer("blocks", file, *QUICK, "--directed", "--weight-kind", "counts")["notes"][0]


def test_a_node_table_sets_the_order_and_new_nodes_are_assigned(tmp_path):
    (file := tmp_path / "g.txt").write_text(TEXTS["spaces"])
    names = ["alone", *reversed(list(GRAPH))]
    (tmp_path / "nodes.csv").write_text("team,name\n" + "".join(f"x,{name}\n" for name in names))
    result = answer("blocks", file, *QUICK, "--nodes", tmp_path / "nodes.csv", "--out", tmp_path / "out")
    assert (result["ids"], result["k"]) == (names, 2)
    file.write_text("new v0\nnew v1\nother v39\nfar away\n")
    placed = dict(zip(*map(answer("assign", tmp_path / "out", file).get, ["ids", "labels"]), strict=True))
    assert (placed["new"], placed["other"], placed["far"]) == (result["labels"][-1], result["labels"][1], -1)


def test_two_sides_may_share_ids_and_cells_may_be_categories(tmp_path):
    votes = "".join(f"{i},{j},{['yes', 'no', 'away'][(i + j) % 3]}\n" for i in range(18) for j in range(12))
    (file := tmp_path / "votes.csv").write_text("member,bill,vote\n" + votes)
    result = answer("blocks", file, "--bipartite", "--cells", "vote", "--starts", 2, "--out", tmp_path / "out")
    assert (result["blocks_per_kind"], len(set(result["ids"]))) == ({"rows": 3, "columns": 3}, 30)
    assert answer("assign", tmp_path / "out", file)["labels"] == result["labels"]


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("g.csv", "source,target\n", (), "no edges"),
        ("g.txt", "# nothing\n", (), "no edges"),
        ("g.csv", "0,0,0\n0,0,0\n0,0,0\n", (), "no edges"),
        ("g.txt", "# note\n1 2\n\n3\n2 4\n", (), "Line 4 of g.txt"),
        ("g.csv", "a,b\nb,\nb,c\n", (), "Line 2 of g.csv"),
        ("g.csv", "0,1,0,1\n1,0,0,1\n0,0,1,1\n", (), "--bipartite"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", (), "--bipartite"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 2 9999999999\n1 2\n", (), "not a valid"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", (), "Line 3"),
        ("g.net", "*Vertices 99999999999\n*Edges\n1 3\n", (), "limit"),
        ("g.graphml", "<graphml><graph", (), "not a valid"),
        ("g.gml", "graph [ node [ id 1 ] ]", (), "no edges"),
        ("g.txt", "a b 0.5\nb c 1\n", ("--weight-kind", "counts"), "whole numbers"),
        ("g.txt", "a b 2\nb c 1\n", ("--weight-kind", "counts", "--model", "plain"), "no multiple edges"),
        ("g.txt", "a b\nb c\n", ("--k", "9"), "from 1 to 3"),
        ("g.txt", "a b\nb c\n", ("--bipartite", "--model", "mixed"), "one kind of node"),
    ],
)
def test_bad_input_names_its_cause(name, text, options, cause, tmp_path):
    (tmp_path / name).write_text(text)
    assert cause in refusal("blocks", tmp_path / name, *options)


PAIRS = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)]


@pytest.mark.parametrize("names", [[0, 1], ["column 1", "column 2"]])
def test_a_frame_keeps_every_edge_whatever_its_columns_are_called(names):
    model = dnml.BlockModel(1, model="plain", n_init=1).fit(pd.DataFrame(PAIRS, columns=names))
    assert "4 nodes and 5 undirected edges" in model.selection_.reading[0]


def test_repeats_of_a_header_are_reported(tmp_path):
    (file := tmp_path / "g.csv").write_text("from,to\na,b\nfrom,to\nb,c\n")
    pd.read_csv(file).to_excel(book := tmp_path / "g.xlsx", index=False)
    for path in (file, book):
        network, account = network_in(path)
        assert (network.edges, "Skipped 1 repeat of the header." in account) == (2, True)


@pytest.mark.parametrize("names", [["0", "1"], ["node1", "node2"]])
@pytest.mark.parametrize("suffix", [".parquet", ".jsonl"])
def test_the_names_of_a_typed_table_are_neither_an_edge_nor_a_node(names, suffix, tmp_path):
    write = pl.DataFrame.write_parquet if suffix == ".parquet" else pl.DataFrame.write_ndjson
    stem = names[0][:-1]
    edges = [(f"{stem}{a}", f"{stem}{b}") for a, b in [(0, 2), (2, 3), (3, 1), (3, 0)]]
    write(pl.DataFrame(edges, names, orient="row"), file := tmp_path / f"g{suffix}")
    assert network_in(file)[0].edges == 4
    ids = [f"{stem}{node}" for node in range(4)]
    write(pl.DataFrame({names[0]: ids, names[1]: list("xxyy")}), nodes := tmp_path / f"nodes{suffix}")
    assert answer("blocks", file, *QUICK, "--nodes", nodes)["ids"] == ids


def test_assigning_notes_the_options_that_a_graph_does_not_take(tmp_path):
    (file := tmp_path / "g.txt").write_text(TEXTS["spaces"])
    answer("blocks", file, *QUICK, "--out", tmp_path / "out")
    notes = answer("assign", tmp_path / "out", file, "--id", "name", "--missing", 9, "--transpose")["notes"]
    assert notes == ["--id, --missing and --transpose have no effect on a graph."]


def test_nodes_that_print_alike_get_different_names():
    graph = graph_from_object(nx.path_graph([1, "1", "1 (2)", "a  b", "a b"]), GraphOptions())
    assert graph.nodes == ["1", "1 (2)", "1 (2) (2)", "a  b", "a b"]
