"""Topics in the corpus's own words."""

from dataclasses import replace
from typing import Any

import numpy as np

from dnml.arrays import Floats, Ints
from dnml.families.topics.fitted import EncodedTexts, FittedTopics, shares_in
from dnml.families.topics.model.data import prepare
from dnml.families.topics.model.diagnostics import coherence, top_words
from dnml.io.text.corpus import Corpus
from dnml.io.text.pruning import Pruned
from dnml.io.text.words import without_markup
from dnml.report.assignment import Assignment
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, ReportTable, Series, shortened
from dnml.report.levels import Hierarchy

_RELEVANCE = 0.4
"""The weight of a word's probability, against its lift, in the list of distinctive words."""
_EXAMPLES = 3
_MOST_DRAWN = 48
_LISTED_WORDS = 10


def words_of_topics(model: FittedTopics, scores: Any = None, most: int = _LISTED_WORDS) -> list[list[str]]:
    return [[model.words[w] for w in top] for top in top_words(model.topics if scores is None else scores, most)]


def titles_of(model: FittedTopics) -> list[str]:
    return [f"{topic}: {' '.join(words)}" for topic, words in enumerate(words_of_topics(model, _relevance(model), 2))]


def topic_exhibits(
    corpus: Corpus, pruned: Pruned, rows: Ints, fitted: EncodedTexts, model: FittedTopics, shares: Floats, is_lda: bool
) -> list[Exhibit]:
    """`fitted` and `shares` are of these rows of the corpus."""
    k, counts, unit = len(model.shares), prepare(fitted.counts), "tokens" if is_lda else "documents"
    documents = np.bincount(shares.argmax(axis=1), minlength=k).tolist()
    coherences = coherence(counts, model.topics).tolist()
    cells: list[list[Cell]] = [
        [topic, float(model.shares[topic]), documents[topic], coherences[topic], " ".join(words)]
        for topic, words in enumerate(words_of_topics(model))
    ]
    caption = f"Each topic's share of the {unit}, the documents whose main topic it is, and the NPMI of its top words."
    header = ["topic", "share", "documents", "coherence", "frequent words"]
    exhibits: list[Exhibit] = [ReportTable("topics", "Topics", header, cells, caption, ".3f")]
    if k > 1:
        cells = [[topic, " ".join(words)] for topic, words in enumerate(words_of_topics(model, _relevance(model)))]
        caption = "Words that are common in the topic and rare outside it."
        exhibits += [
            ReportTable("distinctive", "Distinctive words", ["topic", "words"], cells, caption),
            _word_map(model),
        ]
    return [
        *exhibits,
        _examples(corpus, pruned, rows, _typicality(model, fitted, shares), shares),
        _share_chart(model, unit),
    ]


def level_sheets(model: FittedTopics, assignment: Assignment) -> tuple[list[Exhibit], dict[str, Any]]:
    """The broader and the finer level, and the same for the JSON."""
    sheets, keys, titles = list[Exhibit](), dict[str, Any](), titles_of(model)
    if model.broader is not None:
        groups = [np.flatnonzero(model.broader == group) for group in range(model.broader.max() + 1)]
        rows: list[list[Cell]] = [
            [group, float(model.shares[own].sum()), "; ".join(titles[topic] for topic in own)]
            for group, own in enumerate(groups)
        ]
        header = ["broad topic", "share", "topics"]
        sheets.append(ReportTable("broad", f"The topics in {len(rows)} broader groups", header, rows, "", ".3f"))
    if model.finer and model.parents is not None:
        words, shares = words_of_topics(replace(model.finer, words=model.words)), shares_in(assignment, "fine")
        rows = [
            [int(model.parents[part]), part, float(np.nanmean(shares[:, part])), " ".join(words[part])]
            for part in np.argsort(model.parents, kind="stable").tolist()
        ]
        title, header = (
            f"The {len(rows)} fine topics within the topics",
            ["topic", "fine topic", "share", "frequent words"],
        )
        sheets.append(ReportTable("fine", title, header, rows, "The share is the mean over documents.", ".3f"))
        keys |= {"fine_topics": words, "fine_parents": model.parents}
    return sheets, keys


def described(hierarchy: Hierarchy, model: FittedTopics) -> Hierarchy:
    """With the words of the broader and the finer level."""
    levels = [model.finer] if model.finer else []
    if model.broader is not None:
        members = np.eye(model.broader.max() + 1)[model.broader] * model.shares[:, None]
        levels.append(replace(model, topics=model.topics @ members / members.sum(axis=0), shares=members.sum(axis=0)))
    descriptions = {}
    for level in levels:
        sizes = hierarchy.sizes_table(size := len(level.shares), len(model.shares), "topic", "topics")
        words = words_of_topics(replace(level, words=model.words))
        rows: list[list[Cell]] = [[*row, " ".join(own)] for row, own in zip(sizes.rows, words, strict=True)]
        header = [sizes.header[0], "documents", *sizes.header[2:], "frequent words"]
        descriptions[size] = [replace(sizes, title=f"The level of {size}", header=header, rows=rows)]
    return replace(hierarchy, descriptions=descriptions)


def preparation_sheets(pruned: Pruned) -> list[ReportTable]:
    caption = "What is left after each step. Code lengths compare only between fits to the same counts."
    header, steps = ["step", "documents", "words", "tokens"], [list[Cell](step) for step in pruned.steps]
    sheets = [ReportTable("preparation", "Preparation", header, steps, caption, "", len(steps) > 1)]
    by_step: dict[str, list[str]] = {}
    for word, tokens, step in pruned.removed:
        by_step.setdefault(step, []).append(f"{word} ({tokens:,})")
    if rows := [list[Cell]([step, ", ".join(words)]) for step, words in by_step.items()]:
        caption = "With the tokens of each. Check that the subject of your texts is not among them."
        sheets.append(ReportTable("removed", "The commonest words removed", ["step", "words"], rows, caption))
    return sheets


def _relevance(model: FittedTopics) -> Floats:
    return np.log(model.topics) - (1 - _RELEVANCE) * np.log(model.topics @ model.shares)[:, None]


def _typicality(model: FittedTopics, fitted: EncodedTexts, shares: Floats) -> Floats:
    """Probabilities reach 1 for most documents, so among those the one nearest to the topic comes first."""
    lengths = fitted.counts.sum(axis=1)[:, None]
    if model.centres and fitted.vectors is not None:
        return shares * (2 + model.centres.nearness(fitted.vectors))
    if model.is_single:
        return shares * ((fitted.counts > 0) @ np.sqrt(model.topics)) / (lengths + 10)
    return shares * lengths / (lengths + 10)


def _examples(corpus: Corpus, pruned: Pruned, fitted: Ints, typicality: Floats, shares: Floats) -> ReportTable:
    rows: list[list[Cell]] = []
    for topic, best in enumerate(top_words(typicality, _EXAMPLES)):
        for place, row in zip(best, fitted[best].tolist(), strict=True):
            if corpus.texts is None:
                cells = pruned.counts[[row]]
                text = " ".join(pruned.words[pruned.kept[w]] for w in cells.indices[np.argsort(-cells.data)[:12]])
            else:
                text = " ".join(without_markup(corpus.texts[row : row + 1])[0][:1000].split())
            name = corpus.ids[row] if corpus.ids else str(row + 1)
            rows.append([topic, name, float(shares[place, topic]), shortened(text, 200)])
    header = ["topic", "document", "share", "commonest words" if corpus.texts is None else "beginning"]
    caption = "The documents that belong most clearly to each topic."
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


def _share_chart(model: FittedTopics, unit: str) -> Chart:
    k = len(model.shares)
    names = titles_of(model)
    series = [Series("", np.arange(k, dtype=float), model.shares, "bars")]
    return Chart(
        "shares", "Shares of the topics", series, "topic", f"share of {unit}", x_ticks=names if k <= 30 else ()
    )
