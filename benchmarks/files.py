"""Reading a file, beside pandas."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness import targets, timed
from dnml.io.tables.files import read_table


def speed(bench):
    rng, rows = np.random.default_rng(0), []
    answers = np.array(["Agree", "Disagree", "Neither", "Not asked"])
    tables = {
        "measurements": (rng.normal(size=(1_000_000, 10)).round(6), "numbers"),
        "answers in words": (answers[rng.integers(4, size=(1_000_000, 10))], "categories"),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (values, view) in tables.items():
            pl.DataFrame(values).write_csv(file := Path(folder, "x.csv"))
            _, ours = timed(lambda: [getattr(column, view) for column in read_table(file).columns], 3)  # noqa: B023
            kind = "category" if view == "categories" else None
            _, theirs = timed(lambda: pd.read_csv(file, dtype=kind), 3)  # noqa: B023
            rows.append((name, "pandas' time", f"{ours / theirs:.1f}x ({ours:.2f} s, {theirs:.2f} s)", ours <= theirs))
    return "\n\n".join([
        "## Reading",
        "A CSV file of 1,000,000 x 10, to numbers or to category codes. dnml also works out the encoding and layout.",
        targets(*rows),
    ])  # fmt: skip


SECTIONS = [speed]
