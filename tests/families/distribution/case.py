from support import Case, write_csv

from dnml.datasets import make_distribution

CASE = Case(
    planted=lambda folder: write_csv(folder / "planted.csv", ["x"], make_distribution(500, "gamma")[:, None]),
    k=2,
    noise=lambda folder: write_csv(folder / "noise.csv", ["x"], make_distribution(500, "exponential")[:, None]),
    rows=500,
    takes_k=False,
)
