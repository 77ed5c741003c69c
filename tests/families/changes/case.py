from support import Case, write_csv

from dnml.datasets import make_changes

CASE = Case(
    planted=lambda folder: write_csv(folder / "planted.csv", ["x"], make_changes()[:, None]),
    k=2,
    noise=lambda folder: write_csv(folder / "noise.csv", ["x"], make_changes(300, [], autocorrelation=0.5)[:, None]),
    smallest=0,
    rows=400,
)
