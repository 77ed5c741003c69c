import numpy as np
from support import Case, write_csv


def write(path, coefficients):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 15))
    y = X[:, :3] @ coefficients + rng.normal(size=120)
    return write_csv(path, [*(f"v{j}" for j in range(15)), "y"], np.column_stack([X, y]))


CASE = Case(
    planted=lambda folder: write(folder / "planted.csv", [2, -1, 1]),
    k=3,
    noise=lambda folder: write(folder / "noise.csv", [0, 0, 0]),
    smallest=0,
    options=("--target", "y"),
    rows=120,
)
