from support import Case, write_csv

from dnml.datasets import make_states

CASE = Case(
    planted=lambda folder: write_csv(folder / "planted.csv", ["x", "y"], make_states(400, 2, 3)[0]),
    k=3,
    noise=lambda folder: write_csv(folder / "noise.csv", ["x", "y"], make_states(300, 2, 1)[0]),
    rows=400,
)
