"""From the input to the result."""

import math
from dataclasses import fields, replace
from typing import Any

import numpy as np

from dnml.arrays import Floats
from dnml.errors import counted, listing
from dnml.families.topics.fitted import FittedTopics
from dnml.families.topics.model.data import Counts, prepare
from dnml.families.topics.model.learner import COARSE, FINE, Topics
from dnml.families.topics.model.variational import ALPHA, BETA, TopicFit
from dnml.families.topics.options import TopicOptions
from dnml.families.topics.report import hierarchy, pruning_sheet, topic_exhibits, words_of_topics
from dnml.interface.result import Result, selection_of
from dnml.io.text.corpus import Corpus
from dnml.io.text.pruning import Pruned, Pruning, prune
from dnml.limits import require_memory
from dnml.report import references
from dnml.report.summary import Noun
from dnml.search.contract import CROSS_VALIDATION
from dnml.search.multistart import Multistart
from dnml.search.outcome import Outcome
from dnml.search.select import select
from dnml.search.settings import Settings

NOUN = Noun("topic", "topics")

_SHORT = 15
_FEW_DOCUMENTS = 10
_METHODS = (
    "We fitted latent Dirichlet allocation (Blei et al. 2003) to {documents:,} documents with {tokens:,.0f} tokens of "
    "{words:,} words, by collapsed variational inference with priors alpha = {alpha} and beta = {beta}, {starts}. "
    "The criterion dnml is the decomposed normalized maximum likelihood code length (Yamanishi et al. 2019) with exact "
    "multinomial complexities. Two extensions in the dnml software build on it: dnml-soft averages it over uncertain "
    "topic labels, and dnml-coarse adds a calibrated toll that grows with K, for text whose words come in bursts."
)
_LDA = (
    "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet allocation. "
    "Journal of Machine Learning Research 3, 993-1022."
)


def analyse(corpus: Corpus, options: TopicOptions, settings: Settings) -> Result[FittedTopics]:
    pruned = prune(corpus, Pruning(**{own.name: getattr(options, own.name) for own in fields(Pruning)}))
    counts = prepare(pruned.counts[pruned.fitted])
    _require_room(corpus.name, counts, settings)
    is_single = settings.starts == 1 and len(settings.sizes or ()) == 1
    family = Topics(counts, settings.sizes[0] if settings.sizes and is_single else None)
    if settings.criterion == "perplexity":
        settings = replace(settings, criterion=CROSS_VALIDATION)
    outcome = _completed(select(Multistart(family), settings), counts)
    model = _model(corpus, pruned, outcome.fit, outcome.k)
    shares = model.transform(pruned.counts)
    assignment = model.assignment(corpus, pruned.counts, shares)
    levels, level_keys = _fine_level(corpus, pruned, family, outcome, model, settings.seed)
    cautions = [*_cautions(pruned, counts, outcome.k), *_narrow_topics(counts, shares[pruned.fitted])]
    starts = "from one random start" if is_single else "from random starts and from splits and merges of topics"
    selection = selection_of(
        outcome, "topics", NOUN, settings.seed,
        source=corpus.name,
        reading=[*corpus.account, _summary(pruned)],
        notes=[*assignment.notes, *cautions],
        assignment=assignment,
        keys={"topics": words_of_topics(model), "shares": model.shares, **level_keys},
        exhibits=[*topic_exhibits(corpus, pruned, counts, model, shares), *levels, pruning_sheet(pruned.steps)],
        methods=_METHODS.format(
            documents=counts.documents, tokens=counts.tokens, words=counts.vocabulary, alpha=ALPHA, beta=BETA,
            starts=starts,
        ),
        references=[_LDA, references.DNML],
    )  # fmt: skip
    return Result(selection, model, "TopicModel")


def _require_room(name: str, counts: Counts, settings: Settings) -> None:
    most = min(max(settings.sizes or [20]), counts.documents, counts.vocabulary)
    # The table keeps a fit per size, and a running fit needs a dozen arrays of its own size.
    columns = 20 * (most + 8) + sum(k for k in settings.sizes or () if k <= most)
    needed = 60 * len(counts.values) + 4 * columns * (counts.documents + counts.vocabulary)
    require_memory(needed, f"Fitting up to {most} topics to {name}", "Use fewer documents or a smaller --k.")


def _completed(outcome: Outcome[TopicFit], counts: Counts) -> Outcome[TopicFit]:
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


def _model(corpus: Corpus, pruned: Pruned, fit: TopicFit, k: int) -> FittedTopics:
    order = np.argsort(-fit.sizes, kind="stable")[:k]
    sizes = fit.sizes[order].astype(float)
    places, width = (pruned.kept, len(pruned.words)) if corpus.texts is None else (None, 0)
    words = [pruned.words[w] for w in pruned.kept]
    topics, names = fit.topics()[:, order], list(corpus.words or ())
    return FittedTopics(topics, sizes / sizes.sum(), words, places, width, corpus.text_column, names)


def _fine_level(
    corpus: Corpus, pruned: Pruned, family: Topics, outcome: Outcome[TopicFit], model: FittedTopics, seed: int
) -> tuple[list[Any], dict[str, Any]]:
    """The fine topics under a coarse answer."""
    if outcome.criterion not in (COARSE, "dnml") or outcome.choices[FINE] <= outcome.k or outcome.is_partial:
        return [], {}
    fine = family.subdivide(outcome.fit, outcome.choices[FINE], np.random.default_rng(seed))
    return hierarchy(family.counts, model, _model(corpus, pruned, fine, fine.size.k))


def _summary(pruned: Pruned) -> str:
    first, last = pruned.steps[0], pruned.steps[-1]
    return (
        f"Fitting {last.tokens:,} of {counted(first.tokens, 'token')}, {last.words:,} of "
        f"{counted(first.words, 'word')}, in {last.documents:,} of {counted(pruned.counts.shape[0], 'document')}."
    )


def _cautions(pruned: Pruned, counts: Counts, k: int) -> list[str]:
    notes = []
    if repeats := int(np.count_nonzero(np.diff(pruned.counts.indptr))) - counts.documents:
        notes.append(
            f"{counted(repeats, 'document repeats', 'documents repeat')} the words of an earlier one. Repeats get "
            "topic shares, but count once in the fit; --keep-duplicates counts them all."
        )
    if (typical := float(np.median(counts.lengths))) < _SHORT:
        notes.append(
            f"The documents are very short (median {counted(round(typical), 'token')}). Topics show only through words "
            f"that share a document, so {'some may have gone unseen' if k == 1 else 'the number is rough'}. "
            "If you can, join documents that have the same author, thread or source."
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
