from numpy.random import default_rng
from support import Case, write_csv

from dnml.datasets import make_histogram

CASE = Case(
    planted=lambda folder: write_csv(folder / "planted.csv", ["x"], make_histogram(1000)[:, None]),
    k=3,
    noise=lambda folder: write_csv(folder / "noise.csv", ["x"], default_rng(0).uniform(size=(500, 1))),
    rows=1000,
)
