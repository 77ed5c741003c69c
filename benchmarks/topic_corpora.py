"""Labelled corpora, and the peers that choose or fit topics on them."""

import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.io import mmwrite
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.harness import Bench

# The design of the fixed suite: source, documents per label, numbers of labels.
DESIGN = [("20ng", 100, range(2, 7)), ("20ng", 300, range(2, 7)), ("bbc", 350, range(2, 6)), ("r8", 200, range(2, 6))]

_MAPTPX = """
suppressMessages(library(maptpx)); given <- commandArgs(TRUE); set.seed(1)
cells <- read.table(given[1], comment.char = "%")
x <- slam::simple_triplet_matrix(cells[-1, 1], cells[-1, 2], cells[-1, 3], cells[1, 1], cells[1, 2])
seconds <- system.time(fit <- topics(x, K = 2:20, verb = 0))[["elapsed"]]
cat("", fit$K, seconds)
"""


class Labelled(NamedTuple):
    name: str
    counts: Any
    k: int


@cache
def counted(*paths: Path) -> tuple[Any, np.ndarray]:
    frame = pd.concat([pd.read_csv(path, sep="\t", keep_default_na=False, quoting=3) for path in paths])
    return CountVectorizer(stop_words="english").fit_transform(frame.text), frame.label.to_numpy()


def suite(data: Path) -> Iterator[Labelled]:
    for path in sorted((data / "text/suite").iterdir()):
        counts, labels = counted(path)
        yield Labelled(path.name.removesuffix(".tsv.gz"), counts, len(set(labels)))


def subset(data: Path, source: str, per_label: int, k: int, rng: np.random.Generator) -> Labelled:
    """Pruned as the suite is: words in 5 documents up to half of them, and at most 5,000."""
    counts, labels = counted(*(data / f"text/{name}.tsv.gz" for name in source.split("+")))
    names, sizes = np.unique(labels, return_counts=True)
    chosen = rng.choice(names[sizes >= per_label], k, replace=False)
    counts = counts[np.concatenate([rng.choice(np.flatnonzero(labels == c), per_label, replace=False) for c in chosen])]
    spread = counts.getnnz(axis=0)
    words = np.flatnonzero((spread >= 5) & (spread <= counts.shape[0] / 2))
    counts = counts[:, words[np.argsort(-counts.sum(axis=0).A1[words], kind="stable")[:5000]]]
    return Labelled(f"{source}-{per_label}docs-{k}labels", counts[counts.getnnz(axis=1) > 0], k)


def drawn_afresh(data: Path, seed: int) -> list[Labelled]:
    rng = np.random.default_rng(seed)
    return [subset(data, source, per_label, k, rng) for source, per_label, sizes in DESIGN for k in sizes]


def maptpx(bench: Bench, counts: Any, seconds: float = 120) -> tuple[int, float] | None:
    """Its choice from K = 2 up, with its own rule for stopping, and its time without reading."""
    with tempfile.TemporaryDirectory() as folder:
        mmwrite(file := Path(folder) / "counts.mtx", counts[counts.getnnz(axis=1) > 0], symmetry="general")
        printed = bench.peer("maptpx", _MAPTPX, file, seconds=seconds)
    return printed and (int(printed.split()[-2]), float(printed.split()[-1]))


def tomotopy_trained(model: Any, counts: Any, sweeps: int, seconds: float = 60) -> float:
    """The time that the sweeps took on one thread. They end early at the time limit."""
    for row in counts:
        model.add_doc(np.repeat(row.indices, row.data).astype(str).tolist())
    start = time.perf_counter()
    for _ in range(sweeps // 20):
        if time.perf_counter() - start < seconds:
            model.train(20, workers=1)
    return time.perf_counter() - start
