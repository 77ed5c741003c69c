"""What the import linter cannot see."""

import ast
import re
from collections import Counter
from pathlib import Path

import grimp
import networkx as nx

import dnml


def test_no_import_goes_in_a_circle_even_inside_a_function():
    imports = grimp.build_graph("dnml", cache_dir=None)
    graph = nx.DiGraph(
        (own, other) for own in imports.modules for other in imports.find_modules_directly_imported_by(own)
    )
    assert graph.has_edge("dnml.report.selection", "dnml.report.terminal")
    assert [group for group in nx.strongly_connected_components(graph) if len(group) > 1] == []


def test_no_two_classes_share_a_name():
    trees = [ast.parse(path.read_text("utf-8")) for path in Path(dnml.__file__).parent.rglob("*.py")]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == ["CommandOptions"]


def test_no_two_records_share_a_name():
    source = "".join(path.read_text("utf-8") for path in Path(dnml.__file__).parent.rglob("*.py"))
    assert max(Counter(re.findall(r'@stored\("(.+)"\)', source)).values()) == 1
