"""From the input to the result."""

import math
from dataclasses import fields, replace
from typing import Any

import numpy as np

from dnml.arrays import Floats, Singles
from dnml.errors import InputError, counted, listing
from dnml.families.topics import methods
from dnml.families.topics.building import from_lda, from_mixture, hierarchy_of, with_lda_parts
from dnml.families.topics.fitted import EncodedTexts, FittedTopics, shares_in
from dnml.families.topics.model.data import Counts, prepare
from dnml.families.topics.model.learner import COARSE, FINE, Topics
from dnml.families.topics.model.mixture import MIXTURE, SEPARATION
from dnml.families.topics.model.rivalry import Themes
from dnml.families.topics.model.variational import TopicFit
from dnml.families.topics.model.vector_mixture import VectorMixture
from dnml.families.topics.model.word_mixture import WordMixture
from dnml.families.topics.options import TopicOptions
from dnml.families.topics.prevalence import (
    DocumentGroups,
    Findings,
    add_comparison,
    add_prevalence,
    grouping_of,
    labels_of,
)
from dnml.families.topics.report import (
    described,
    level_sheets,
    preparation_sheets,
    titles_of,
    topic_exhibits,
    words_of_topics,
)
from dnml.families.topics.selection import ThemeSelection
from dnml.interface.declaring import Names
from dnml.interface.request import names_from
from dnml.interface.result import Result, selection_of
from dnml.io.tables.columns import Column
from dnml.io.tables.table import named_columns
from dnml.io.text.corpus import Corpus
from dnml.io.text.passages import passages_of
from dnml.io.text.pruning import SHORT, Pruned, Pruning, prune
from dnml.io.text.vectors import embedded, given_vectors, model_named
from dnml.limits import require_memory
from dnml.report.assignment import Assignment
from dnml.report.summary import Noun
from dnml.search.contract import CROSS_VALIDATION, Family
from dnml.search.multistart import Multistart
from dnml.search.outcome import Outcome
from dnml.search.select import select
from dnml.search.settings import Progress, Settings
from dnml.search.workers import one_blas_thread

NOUN = Noun("topic", "topics")

_FEW_DOCUMENTS = 10


def analyse(whole: Corpus, options: TopicOptions, settings: Settings) -> Result[FittedTopics]:
    settings = replace(settings, criterion=CROSS_VALIDATION) if settings.criterion == "perplexity" else settings
    covariates = [grouping_of(column) for column in _columns(whole, options.covariates)]
    known = [labels_of(column) for column in _columns(whole, options.compare)]
    is_lda = _is_lda_alone(options, settings)
    corpus, passages = passages_of(whole, options.split)
    pruned = prune(corpus, Pruning(**{own.name: getattr(options, own.name) for own in fields(Pruning)}), not is_lda)
    vectors, told = _vectors(corpus, options, settings)
    encoded = EncodedTexts(pruned.counts, vectors, passages)
    rows = pruned.unrepeated[encoded.is_usable[pruned.unrepeated]]
    if vectors is not None and len(rows) < 2:
        raise InputError(f"Fewer than 2 documents of {corpus.name} have a vector that is not all zeros. Check them.")
    fitted = EncodedTexts(pruned.counts[rows], None if vectors is None else vectors[rows])
    counts = prepare(fitted.counts)
    _require_room(corpus.name, counts, settings)
    with one_blas_thread():
        outcome, model = _fit(_blank(corpus, pruned, options), fitted, counts, is_lda, settings)
        assignment, shares = model.assignment(whole, encoded), model.passage_shares(fitted)
    is_lda = isinstance(outcome.fit, TopicFit)
    kind = "lda" if is_lda else "mixture" if vectors is None else "embeddings"
    findings = _findings(model, assignment, covariates, known)
    levels, level_keys = level_sheets(model, assignment)
    cautions = _cautions(encoded, counts, outcome.k)
    selection = selection_of(
        outcome, "topics", NOUN, settings.seed,
        source=corpus.name,
        reading=[*corpus.account, *told, _summary(pruned, "document" if passages is None else "passage")],
        notes=[*assignment.notes, *cautions, *(_narrow_topics(counts, shares) if is_lda else ()), *findings.notes],
        assignment=assignment,
        hierarchy=described(hierarchy_of(model, assignment), model),
        keys={"model": kind, "topics": words_of_topics(model), "shares": model.shares, **level_keys, **findings.keys},
        exhibits=[
            *topic_exhibits(corpus, pruned, rows, fitted, model, shares, is_lda), *levels, *findings.exhibits,
            *preparation_sheets(pruned),
        ],
        **methods.describe(kind, counts, model, settings, bool(covariates)),
    )  # fmt: skip
    is_by_themes = outcome.criterion == SEPARATION
    return Result(ThemeSelection(**vars(selection)) if is_by_themes else selection, model, "TopicModel")


def _is_lda_alone(options: TopicOptions, settings: Settings) -> bool:
    """One of its criteria, or a single size, asks for LDA."""
    is_named = settings.criterion in (*Topics.criteria, CROSS_VALIDATION)
    if options.embeddings is not None and (is_named or settings.folds):
        asked = f"The criterion {settings.criterion}" if is_named else "Cross-validation (--cv)"
        raise InputError(f"{asked} is for LDA, which reads words alone. Leave it out, or leave --embeddings out.")
    is_single = len(settings.sizes or ()) == 1 and settings.criterion == "auto"
    return is_named or (is_single and options.embeddings is None)


def _fit(
    blank: FittedTopics, fitted: EncodedTexts, counts: Counts, is_lda: bool, settings: Settings
) -> tuple[Outcome[Any], FittedTopics]:
    is_once = settings.starts == 1 and len(settings.sizes or ()) == 1
    lda, rng = (
        Topics(counts, settings.sizes[0] if settings.sizes and is_once else None),
        np.random.default_rng(settings.seed),
    )
    family: Family[Any] = Multistart(lda)
    if not is_lda:
        words = WordMixture(counts)
        has_rival = fitted.vectors is None and settings.criterion not in (SEPARATION, MIXTURE)
        family = Themes(
            words if fitted.vectors is None else VectorMixture(fitted.vectors), lda if has_rival else None, rng
        )
    outcome = _completed(select(family, settings), counts)
    if isinstance(family, Themes) and not isinstance(outcome.fit, TopicFit):
        return outcome, from_mixture(blank, family, outcome.fit, words, fitted)
    model = from_lda(blank, outcome.fit, outcome.k)
    if outcome.criterion not in (COARSE, "dnml") or outcome.choices[FINE] <= outcome.k or outcome.is_partial:
        return outcome, model
    fine = lda.subdivide(outcome.fit, outcome.choices[FINE], rng)
    return outcome, with_lda_parts(model, from_lda(blank, fine, fine.size.k), fitted)


def _blank(corpus: Corpus, pruned: Pruned, options: TopicOptions) -> FittedTopics:
    """A model with all but its topics."""
    places, width = (pruned.kept, len(pruned.words)) if corpus.texts is None else (None, 0)
    return FittedTopics(
        np.zeros((0, 0), np.float32), np.zeros(0), [pruned.words[w] for w in pruned.kept], places, width,
        corpus.text_column, list(corpus.words or ()), pruned.wording, options.split,
        sentence_model=model_named(options.embeddings),
    )  # fmt: skip


def _vectors(corpus: Corpus, options: TopicOptions, settings: Settings) -> tuple[Singles | None, list[str]]:
    def on_done(done: int, total: int) -> None:
        if settings.progress:
            settings.progress(Progress(done, total, "Embedding text"))

    if options.embeddings is None:
        return None, []
    if name := model_named(options.embeddings):
        vectors, told = embedded(name, corpus, may_download=True, threads=settings.threads, on_done=on_done)
    elif options.split:
        raise InputError("Your vectors are of whole documents. Leave --split out, or name a sentence model.")
    else:
        vectors, told = given_vectors(options.embeddings, corpus)
    return vectors, [told]


def _columns(corpus: Corpus, names: Names) -> list[Column]:
    if not (listed := names_from(names)):
        return []
    if corpus.table is None:
        raise InputError(f"{corpus.name} is not a table, so it has no column {listed[0]!r}. Put the texts in a table.")
    return named_columns(corpus.table, listed)


def _findings(
    model: FittedTopics, assignment: Assignment, covariates: list[DocumentGroups], known: list[DocumentGroups]
) -> Findings:
    assert assignment.labels is not None
    findings = Findings()
    for grouping in known:
        add_comparison(findings, grouping, assignment.labels, NOUN, len(model.shares))
    for grouping in covariates:
        add_prevalence(findings, grouping, shares_in(assignment, "topic"), titles_of(model))
    return findings


def _require_room(name: str, counts: Counts, settings: Settings) -> None:
    most = min(max(settings.sizes or [20]), counts.documents, counts.vocabulary)
    # The table keeps a fit per size, and a running fit needs a dozen arrays of its own size.
    columns = 20 * (most + 8) + sum(k for k in settings.sizes or () if k <= most)
    needed = 60 * len(counts.values) + 4 * columns * (counts.documents + counts.vocabulary)
    require_memory(needed, f"Fitting up to {most} topics to {name}", "Use fewer documents or a smaller --k.")


def _completed(outcome: Outcome[Any], counts: Counts) -> Outcome[Any]:
    """Add the perplexity, and make the terms sum to the code length that decided."""
    table = []
    for row in outcome.table:
        if CROSS_VALIDATION in row.scores:
            perplexity = math.exp(row.scores[CROSS_VALIDATION] / counts.tokens)
            row = replace(row, details={**row.details, "perplexity": perplexity})
        if outcome.criterion == COARSE and row.terms:
            row = replace(row, terms={**row.terms, "toll": row.scores[COARSE] - row.scores[FINE]})
        table.append(row)
    return replace(outcome, table=table)


def _summary(pruned: Pruned, unit: str) -> str:
    first, last = pruned.steps[0], pruned.steps[-1]
    return (
        f"Fitting {last.tokens:,} of {counted(first.tokens, 'token')}, {last.words:,} of "
        f"{counted(first.words, 'word')}, in {last.documents:,} of {counted(pruned.counts.shape[0], unit)}."
    )


def _cautions(encoded: EncodedTexts, counts: Counts, k: int) -> list[str]:
    notes = []
    if repeats := int(encoded.is_usable.sum()) - counts.documents:
        notes.append(
            f"{counted(repeats, 'document repeats', 'documents repeat')} the words of an earlier one. Repeats get "
            "topic shares, but count once in the fit; --keep-duplicates counts them all."
        )
    if encoded.vectors is None and (typical := float(np.median(counts.lengths))) < SHORT / 2:
        notes.append(
            f"The documents are very short (median {counted(round(typical), 'token')}). Topics show only through words "
            f"that share a document, so {'some may have gone unseen' if k == 1 else 'the number is rough'}. "
            "Meanings show more: try --embeddings Xenova/all-MiniLM-L6-v2 for English."
        )
    return notes


def _narrow_topics(counts: Counts, shares: Floats) -> list[str]:
    if counts.documents < 2 * _FEW_DOCUMENTS * max(5, shares.shape[1]):
        return []
    tokens = shares * counts.lengths[:, None]
    from_few = np.partition(tokens, -_FEW_DOCUMENTS, axis=0)[-_FEW_DOCUMENTS:].sum(axis=0) / tokens.sum(axis=0)
    if not len(narrow := np.flatnonzero(from_few > 0.5)):
        return []
    return [
        f"Most tokens of {'topic' if len(narrow) == 1 else 'topics'} {listing(narrow)} come from {_FEW_DOCUMENTS} "
        "documents or fewer. Look at the typical documents: if they are tables, encoded files or boilerplate, "
        "remove them and run again."
    ]
