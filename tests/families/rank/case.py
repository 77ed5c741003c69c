from support import Case, write_csv

from dnml.datasets import make_factors


def write(path, variances):
    return write_csv(path, [f"q{j}" for j in range(20)], make_factors(150, 20, variances))


CASE = Case(
    planted=lambda folder: write(folder / "planted.csv", (8, 6, 4)),
    k=3,
    noise=lambda folder: write(folder / "noise.csv", ()),
    smallest=0,
    rows=150,
)
