"""Topics in the corpus's own words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dnml.arrays import Floats
from dnml.families.topics.fitted import FittedTopics
from dnml.families.topics.model.data import Counts
from dnml.families.topics.model.diagnostics import coherence, top_words
from dnml.families.topics.model.posterior import shares_under
from dnml.io.text.corpus import Corpus
from dnml.io.text.pruning import Pruned, PruningStep
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, ReportTable, Series, shortened

_RELEVANCE = 0.4
"""The weight of a word's probability, against its lift, in the list of distinctive words."""
_EXAMPLES = 3
_MOST_DRAWN = 48
_LISTED_WORDS = 10


def words_of_topics(model: FittedTopics, scores: Any = None, most: int = _LISTED_WORDS) -> list[list[str]]:
    return [[model.words[w] for w in top] for top in top_words(model.topics if scores is None else scores, most)]


def topic_exhibits(
    corpus: Corpus, pruned: Pruned, counts: Counts, model: FittedTopics, shares: Floats
) -> list[Exhibit]:
    k, fitted = len(model.shares), shares[pruned.fitted]
    documents = np.bincount(fitted.argmax(axis=1), minlength=k).tolist()
    coherences = coherence(counts, model.topics).tolist()
    rows: list[list[Cell]] = [
        [topic, float(model.shares[topic]), documents[topic], coherences[topic], " ".join(words)]
        for topic, words in enumerate(words_of_topics(model))
    ]
    caption = "Each topic's share of the tokens, the documents whose main topic it is, and the NPMI of its top words."
    header = ["topic", "share", "documents", "coherence", "frequent words"]
    exhibits: list[Exhibit] = [ReportTable("topics", "Topics", header, rows, caption, ".3f")]
    if k > 1:
        rows = [[topic, " ".join(words)] for topic, words in enumerate(words_of_topics(model, _relevance(model)))]
        caption = "Words that are common in the topic and rare outside it."
        exhibits += [
            ReportTable("distinctive", "Distinctive words", ["topic", "words"], rows, caption),
            _word_map(model),
        ]
    exhibits.append(
        _examples(corpus, pruned, fitted * counts.lengths[:, None] / (counts.lengths[:, None] + 10), shares)
    )
    return [*exhibits, _share_chart(model)]


def hierarchy(counts: Counts, coarse: FittedTopics, fine: FittedTopics) -> tuple[list[Exhibit], dict[str, Any]]:
    """Each fine topic under the coarse one that its documents belong to, and the same for the JSON."""
    tokens = (shares_under(counts, fine.topics) * counts.lengths[:, None]).T @ shares_under(counts, coarse.topics)
    inside = tokens / tokens.sum(axis=1, keepdims=True)
    parents, words = inside.argmax(axis=1), words_of_topics(fine)
    rows: list[list[Cell]] = [
        [int(parents[topic]), topic, float(fine.shares[topic]), float(inside[topic].max()), " ".join(words[topic])]
        for topic in np.argsort(parents, kind="stable").tolist()
    ]
    caption = (
        "Grown by splitting the topics above. Inside is the part of a fine topic's documents that its topic holds."
    )
    header = ["topic", "fine topic", "share", "inside", "frequent words"]
    sheet = ReportTable("fine", f"The {len(words)} fine topics that make up each topic", header, rows, caption, ".3f")
    return [sheet], {"fine_topics": words, "fine_parents": parents}


def pruning_sheet(steps: Sequence[PruningStep]) -> ReportTable:
    caption = "What is left after each step. Code lengths compare only between fits to the same counts."
    header = ["step", "documents", "words", "tokens"]
    return ReportTable(
        "preparation", "Preparation", header, [list(step) for step in steps], caption, "", len(steps) > 1
    )


def _relevance(model: FittedTopics) -> Floats:
    return np.log(model.topics) - (1 - _RELEVANCE) * np.log(model.topics @ model.shares)[:, None]


def _examples(corpus: Corpus, pruned: Pruned, typicality: Floats, shares: Floats) -> ReportTable:
    rows: list[list[Cell]] = []
    for topic, best in enumerate(top_words(typicality, _EXAMPLES)):
        for row in pruned.fitted[best].tolist():
            if corpus.texts is None:
                cells = pruned.counts[[row]]
                text = " ".join(pruned.words[pruned.kept[w]] for w in cells.indices[np.argsort(-cells.data)[:12]])
            else:
                text = " ".join(corpus.texts[row][:1000].split())
            name = corpus.ids[row] if corpus.ids else str(row + 1)
            rows.append([topic, name, float(shares[row, topic]), shortened(text, 200)])
    header = ["topic", "document", "share", "commonest words" if corpus.texts is None else "beginning"]
    caption = "The documents with the largest share of each topic; very short ones count for less."
    return ReportTable("examples", "Typical documents", header, rows, caption, ".3f", in_terminal=False)


def _word_map(model: FittedTopics) -> Heatmap:
    k = len(model.shares)
    tops = top_words(_relevance(model), min(6, max(1, _MOST_DRAWN // k)))[:_MOST_DRAWN]
    chosen = list(dict.fromkeys(tops.ravel().tolist()))
    tokens = model.topics[chosen] * model.shares
    return Heatmap(
        "words", "Where the distinctive words go", tokens / tokens.sum(axis=1, keepdims=True),
        "share of the word's tokens", [model.words[w] for w in chosen], [str(topic) for topic in range(k)], "topic",
    )  # fmt: skip


def _share_chart(model: FittedTopics) -> Chart:
    k = len(model.shares)
    names = [f"{topic}: {' '.join(words)}" for topic, words in enumerate(words_of_topics(model, most=2))]
    series = [Series("", np.arange(k, dtype=float), model.shares, "bars")]
    return Chart("shares", "Shares of the topics", series, "topic", "share of tokens", x_ticks=names if k <= 30 else ())
