"""A table whose rows are not samples is named for what it is, and an ordinary one never is."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from support import answer, refusal

import dnml
from dnml.io.tables.frames import table_from
from dnml.io.tables.shapes import SERIES, require_shape

TABLES = ("classes", "clusters", "rank", "dependencies")


def long(rng, names=("id", "item", "resp")):
    rows = [(f"p{i}", f"q{j}", rng.integers(4)) for i in range(40) for j in range(5) if rng.random() < 0.9]
    return pd.DataFrame(rows, columns=list(names))


def word_counts(rng, names=("document", "word", "n"), spell=lambda kind, number: f"{kind}{number}"):
    pairs = [(i, j) for i in range(30) for j in range(40) if rng.random() < 0.3]
    return pd.DataFrame([(spell("d", i), spell("w", j), rng.integers(1, 5)) for i, j in pairs], columns=list(names))


def panel(rng):
    days = pd.date_range("2020-01-01", periods=40).strftime("%Y-%m-%d")
    return pd.DataFrame([(day, shop, rng.normal()) for day in days for shop in "ABC"], columns=["date", "shop", "y"])


def frequencies(rng, name="count"):
    values, counts = np.unique(rng.poisson(5, 2000), return_counts=True)
    return pd.DataFrame({"claims": values, name: counts})


def patterns(rng):
    return pd.DataFrame(rng.integers(2, size=(500, 4)), columns=list("abcd")).value_counts().reset_index(name="Freq")


def square(values, lower=False):
    names = [f"v{j}" for j in range(len(values))]
    values = np.where(np.tri(len(values), dtype=bool), values, np.nan) if lower else values
    return pd.DataFrame(values.round(3), pd.Index(names, name="name"), names).reset_index()


def distances(rng):
    return cdist(points := rng.normal(size=(12, 3)), points)


# How each is made, the words that name it, the commands that stop, and whether its rows may come in any order.
SHAPES = {
    "long": (long, "long format", (*TABLES, "histogram"), True),
    "long, under other names": (lambda rng: long(rng, ("who", "what", "x")), "long format", TABLES, True),
    "long, with waves": (lambda r: pd.concat([long(r).assign(wave=w) for w in (1, 2)]), "long format", TABLES, True),
    "word counts": (word_counts, "document-word-count", ["topics"], True),
    "a word a row": (lambda rng: word_counts(rng).drop(columns="n"), "document-word-count", ["topics"], True),
    "numbered words": (lambda r: word_counts(r, "ijx", lambda _, number: number), "long format", ["topics"], False),
    "panel": (panel, "stacked series", ["order"], True),
    "series end to end": (lambda r: panel(r).sort_values(["shop", "date"])[["date", "y"]], "stacked", ["order"], False),
    "frequencies": (frequencies, "frequency table", ["histogram", "distribution", "clusters"], False),
    "unnamed frequencies": (lambda rng: frequencies(rng, "policies"), "frequency table", ["distribution"], False),
    "patterns": (patterns, "frequency table", ["classes"], True),
    "distances": (lambda rng: square(distances(rng)), "distance matrix", TABLES, False),
    "half the distances": (lambda rng: square(distances(rng), lower=True), "distance matrix", TABLES, False),
    "correlations": (
        lambda rng: square(np.corrcoef(rng.normal(size=(8, 50)))), "correlation", ["clusters", "dependencies"], False,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("seed", range(2))
def test_each_shape_is_named(tmp_path, name, seed):
    make, words, commands, is_unordered = SHAPES[name]
    frame = make(rng := np.random.default_rng(seed))
    if seed and is_unordered:
        frame = frame.iloc[rng.permutation(len(frame)), rng.permutation(frame.shape[1])]
    frame.to_csv(file := tmp_path / "x.csv", index=False, sep=",;"[seed])
    for command in commands:
        assert words in refusal(command, file)


def test_a_named_column_settles_only_what_it_can(tmp_path):
    rng = np.random.default_rng(0)
    frequencies(rng).to_csv(counts := tmp_path / "counts.csv", index=False)
    panel(rng).to_csv(series := tmp_path / "series.csv", index=False)
    assert "frequency table" in refusal("distribution", counts, "--column", "claims")
    assert "stacked series" in refusal("order", series, "--column", "y")
    assert answer("distribution", series)["family"] == "normal"


def test_the_remedy_for_patterns_works(tmp_path):
    patterns(np.random.default_rng(0)).to_csv(file := tmp_path / "x.csv", index=False)
    assert answer("classes", file, "--weights", "Freq", "--k", 1)["selected"] == list("abcd")


def test_distances_are_refused_as_an_array_too(tmp_path):
    np.save(tmp_path / "x.npy", values := distances(np.random.default_rng(0)))
    assert "distance matrix" in refusal("rank", tmp_path / "x.npy")
    with pytest.raises(dnml.InputError, match="distance matrix"):
        dnml.GaussianMixture().fit(values)


@pytest.mark.parametrize("seed", range(25))
def test_independent_rows_have_no_shape(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([8, 30, 300]))
    kinds = {
        "id": np.arange(rows), "score": rng.normal(size=rows), "count": rng.poisson(4, rows),
        "town": rng.integers(25, size=rows).astype(str).astype(object) + "x", "age": rng.integers(18, 80, rows),
        "sex": rng.choice(["f", "m"], rows), "q1": rng.integers(5, size=rows), "year": rng.integers(1990, 2020, rows),
    }  # fmt: skip
    require_shape(table_from(pd.DataFrame(kinds)[rng.permutation(list(kinds))[: rng.integers(2, 9)]]), ())


@pytest.mark.parametrize("part", [list(range(1, 13)), ["Q1", "Q2", "Q3", "Q4"], ["Jan", "Apr", "Jul", "Oct"]])
def test_the_parts_of_a_year_are_one_series(part):
    rows = [(year, own, year / 7 + place**2) for year in range(2000, 2012) for place, own in enumerate(part)]
    require_shape(table_from(pd.DataFrame(rows, columns=["year", "mes", "y"])), SERIES)
