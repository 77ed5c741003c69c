from support import Case, write_csv

from dnml.datasets import make_texts


def write(path, topics):
    return write_csv(path, ["id", "text"], [(f"d{d}", text) for d, text in enumerate(make_texts(150, topics)[0])])


CASE = Case(
    planted=lambda folder: write(folder / "planted.csv", 3),
    k=3,
    noise=lambda folder: write(folder / "noise.csv", 1),
    rows=150,
)
