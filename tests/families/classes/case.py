from numpy.random import default_rng
from support import Case, write_csv

from dnml.datasets import make_classes

ITEMS = [f"q{j}" for j in range(10)]

CASE = Case(
    planted=lambda folder: write_csv(folder / "planted.csv", ITEMS, make_classes(300, 10, 3)[0]),
    k=3,
    noise=lambda folder: write_csv(folder / "noise.csv", ITEMS, default_rng(0).integers(3, size=(300, 10))),
    rows=300,
)
