from numpy.random import default_rng
from support import Case, write_csv

from dnml.datasets import make_clusters

CASE = Case(
    planted=lambda folder: write_csv(folder / "planted.csv", "abcd", make_clusters(300, 4, 3)[0]),
    k=3,
    noise=lambda folder: write_csv(folder / "noise.csv", "abcd", default_rng(0).normal(size=(300, 4))),
    rows=300,
)
