from numpy.random import default_rng
from support import Case, write_csv

NAMES = [f"v{j}" for j in range(8)]

CASE = Case(
    # Each step of a random walk depends directly on its neighbours alone.
    planted=lambda folder: write_csv(folder / "planted.csv", NAMES, default_rng(0).normal(size=(500, 8)).cumsum(1)),
    k=7,
    noise=lambda folder: write_csv(folder / "noise.csv", NAMES, default_rng(0).normal(size=(200, 8))),
    smallest=0,
    rows=500,
    takes_k=False,
)
