"""Topics of short texts, by words and by meanings."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_mutual_info_score, silhouette_score
from sklearn.preprocessing import normalize

from benchmarks.harness import Bench, in_fresh_process, markdown_table, targets
from dnml import TopicModel
from dnml.families.topics.model.vector_mixture import VectorMixture
from dnml.families.topics.model.word_mixture import WordMixture
from dnml.io.text.sentence_model import SentenceModel

MODEL = "Xenova/all-MiniLM-L6-v2"
AVERAGED = (0.5, 0.75, 1.0)

_MANY = """
import sys, time, numpy, pandas, dnml
titles = pandas.read_csv(sys.argv[1], sep="\\t", keep_default_na=False).text.str.split()
rng = numpy.random.default_rng(0)
titles = titles.sample(100_000, replace=True, random_state=0)
texts = [" ".join(word for word in title if rng.random() < 0.9) for title in titles]
start = time.process_time()
result = [dnml.TopicModel(n_jobs=1).fit(texts).n_components_, time.process_time() - start]
"""


class Texts(NamedTuple):
    name: str
    texts: list[str]
    labels: np.ndarray

    def vectors(self) -> np.ndarray:
        """Embedded once, and kept among the temporary files."""
        file = Path(tempfile.gettempdir()) / f"dnml-vectors-{self.name}.npy"
        if not file.exists():
            np.save(file, SentenceModel(MODEL, 1).embed(self.texts)[0])
        return np.load(file)

    def scored(self, labels: np.ndarray) -> tuple[int, float, float]:
        """The number, its closeness, and the AMI."""
        found, true = int(labels.max()) + 1, len(set(self.labels))
        return found, min(found, true) / max(found, true), adjusted_mutual_info_score(self.labels, labels)


def designed_on(data: Path) -> Iterator[Texts]:
    for path in sorted((data / "themes").iterdir()):
        frame = pd.read_csv(path, keep_default_na=False)
        yield Texts(path.name.removesuffix(".csv.gz"), list(frame.text), frame.label.to_numpy())


def unseen(data: Path) -> Iterator[Texts]:
    for source, per_label in (("dblp", 300), ("m10", 130), ("webkb", 100)):
        frame = pd.read_csv(data / f"text/{source}.tsv.gz", sep="\t", keep_default_na=False, quoting=3)
        frame = frame.groupby("label").sample(per_label, random_state=0)
        yield Texts(f"{source}-{frame.label.nunique()}", list(frame.text), frame.label.to_numpy())


def by_silhouette(vectors: np.ndarray) -> np.ndarray:
    points = PCA(30, random_state=0).fit_transform(normalize(vectors))
    groupings = (KMeans(k, n_init=3, random_state=0).fit_predict(points) for k in range(2, 26))
    return max(groupings, key=lambda labels: silhouette_score(points, labels))


def ours(corpus: Texts, is_by_words: bool, **options) -> tuple[int, float, float]:
    model = TopicModel(n_jobs=1, embeddings=None if is_by_words else corpus.vectors(), **options)
    return corpus.scored(model.fit(corpus.texts).labels_)


def left_out(corpora: list[Texts], is_by_words: bool, default: list[tuple]) -> list[tuple]:
    """Each corpus under the share of margins that does best on the other sources."""
    mixture, found = WordMixture if is_by_words else VectorMixture, []
    for share in AVERAGED:
        is_default = share == mixture.averaged
        with patch.object(mixture, "averaged", share):
            found.append(default if is_default else [ours(own, is_by_words, criterion="separation") for own in corpora])
    sources, merits = np.array([own.name.split("-")[0] for own in corpora]), np.array(found)[:, :, 1:].sum(axis=2)
    return [found[merits[:, sources != source].sum(axis=1).argmax()][c] for c, source in enumerate(sources)]


def short_texts(bench: Bench) -> str:
    seen, others = list(designed_on(bench.data)), list(unseen(bench.data))
    corpora, n = seen + others, len(seen)
    found = {
        "words": [ours(own, True) for own in corpora],
        "embeddings": [ours(own, False) for own in corpora],
        "k-means by silhouette": [own.scored(by_silhouette(own.vectors())) for own in corpora],
    }
    found |= {f"{name}, source left out": left_out(seen, name == "words", found[name][:n]) for name in list(found)[:2]}
    means = {name: np.mean(rows[:n], axis=0)[1:] for name, rows in found.items()}
    shown = {name: "{:.2f}; {:.2f}".format(*own) for name, own in means.items()}
    rows = [
        [own.name, *("{0} / {2:.2f}".format(*column[c]) if c < len(column) else "" for column in found.values())]
        for c, own in enumerate(corpora)
    ]
    rows.append([f"closeness; AMI, first {n}", *shown.values()])
    rows.append(
        ["closeness; AMI, the others"]
        + ["{1:.2f}; {2:.2f}".format(*np.mean(own[n:], axis=0)) if own[n:] else "" for own in found.values()]
    )
    against = f"{shown['embeddings']} against {shown['k-means by silhouette']}"
    ours_, peer = means["embeddings"].round(2), means["k-means by silhouette"].round(2)
    return "\n\n".join([
        "## Topics: short texts, by words and by meanings",
        "A name ends in the number of labels, and a cell is topics / AMI, from one seed. Closeness is the smaller "
        f"count over the larger. The vectors are from `{MODEL}`; k-means takes their first 30 components and K from 2 "
        f"to 25. The form of `separation` was picked from some dozens with the first {n} corpora and their subsets in "
        "view, so their figures are optimistic. Its one constant, the share of margins that it averages, is also "
        f"chosen from {AVERAGED} with each source left out. The last {len(others)} sources played no part in the "
        "design.",
        targets(
            ("words: closeness; AMI", "0.75; 0.58", shown["words"], all(means["words"].round(2) >= (0.75, 0.58))),
            ("embeddings: closeness", "0.90", f"{ours_[0]:.2f}", ours_[0] >= 0.9),
            ("embeddings: AMI", "0.78", f"{ours_[1]:.2f}", ours_[1] >= 0.78),
            ("against k-means", "level", against, all(ours_ >= peer)),
        ),
        markdown_table(["corpus", *found], rows),
    ])  # fmt: skip


def ranges(bench: Bench) -> str:
    rows, seen, others = [], list(designed_on(bench.data)), list(unseen(bench.data))
    for title, corpora in (("", seen), (", unseen sources", others)):
        for way in ("words", "embeddings"):
            models = (TopicModel(embeddings=None if way == "words" else c.vectors()).fit(c.texts) for c in corpora)
            low, high = np.array([model.selection_.certainty.plausible for model in models]).T
            true = np.array([len(set(own.labels)) for own in corpora])
            held, width = (low <= true) & (true <= high), np.median(high / low)
            measured = f"{held.sum()} of {len(held)}; {width:.1f}"
            rows.append((way + title, "80%; 2.0", measured, held.mean() >= 0.8 and width <= 2))
    return "\n\n".join([
        "## Topics: the plausible range",
        "On the corpora of short texts: how many ranges hold the number of labels; the median of upper over lower.",
        targets(*rows),
    ])  # fmt: skip


def time_and_memory(bench: Bench) -> str:
    seconds = np.zeros(2)
    for number, corpus in enumerate([*(corpora := list(designed_on(bench.data)))[2:3], *corpora]):
        for place, criterion in enumerate(("auto", "dnml-soft")):
            start = time.process_time()
            TopicModel(criterion=criterion, n_jobs=1).fit(corpus.texts)
            seconds[place] += (time.process_time() - start) * (number > 0)
    many = in_fresh_process(_MANY, bench.data / "text/dblp.tsv.gz", seconds=240)
    against = f"{seconds[0]:.1f} s against {seconds[1]:.1f} s"
    measured = f"{many[1]:.2f} GB, {many[0][1]:.0f} s, {many[0][0]} topics" if many else "over 240 s"
    return "\n\n".join([
        "## Topics: what the default costs",
        f"CPU time of `fit` on one thread, over the {len(corpora)} corpora of short texts, without starting Python. "
        "The 100,000 texts are DBLP titles from four fields, drawn with replacement, less a tenth of their words.",
        targets(
            ("against LDA alone", "twice as long", against, seconds[0] <= 2 * seconds[1]),
            ("100,000 short texts", "under 2 GB", measured, bool(many) and many[1] < 2),
        ),
    ])  # fmt: skip
