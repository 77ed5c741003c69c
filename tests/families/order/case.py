from numpy.random import default_rng
from support import Case, write_csv

from dnml.datasets import make_autoregression

CASE = Case(
    planted=lambda folder: write_csv(folder / "planted.csv", ["x"], make_autoregression(500)[:, None]),
    k=2,
    noise=lambda folder: write_csv(folder / "noise.csv", ["x"], default_rng(0).normal(size=(300, 1))),
    smallest=0,
    rows=500,
)
