from scipy import sparse
from support import Case, write_csv

from dnml.datasets import make_blocks


def edge_file(path, adjacency):
    pairs = zip(*sparse.triu(adjacency).nonzero(), strict=True)
    return write_csv(path, ["source", "target"], [(f"v{a}", f"v{b}") for a, b in pairs])


CASE = Case(
    planted=lambda folder: edge_file(folder / "planted.csv", make_blocks(150, 3)[0]),
    k=3,
    noise=lambda folder: edge_file(folder / "noise.csv", make_blocks(100, 1, degree=10)[0]),
    rows=150,
)
