"""From the search's fit to the model that is reported, with its finer and broader levels."""

from dataclasses import replace

import numpy as np

from dnml.arrays import Ints, Singles
from dnml.families.topics.fitted import EncodedTexts, FittedTopics, shares_in
from dnml.families.topics.model.mixture import TopicMixture, TopicMixtureFit
from dnml.families.topics.model.nesting import broader_groups, parts_within
from dnml.families.topics.model.rivalry import Themes
from dnml.families.topics.model.variational import TopicFit
from dnml.families.topics.model.vector_mixture import VectorMixture
from dnml.families.topics.model.word_mixture import WordMixture
from dnml.report.assignment import Assignment, largest_first
from dnml.report.levels import Hierarchy

_LOOSE = 0.5


def from_lda(blank: FittedTopics, fit: TopicFit, k: int) -> FittedTopics:
    """`blank` has all but the topics."""
    order = np.argsort(-fit.sizes, kind="stable")[:k]
    sizes = fit.sizes[order].astype(float)
    return replace(blank, topics=fit.topics()[:, order], shares=sizes / sizes.sum())


def with_lda_parts(model: FittedTopics, fine: FittedTopics, encoded: EncodedTexts) -> FittedTopics:
    """Each fine topic goes under the topic that its documents belong to."""
    tokens = (fine.passage_shares(encoded) * encoded.counts.sum(axis=1)[:, None]).T @ model.passage_shares(encoded)
    parents = tokens.argmax(axis=1)
    alone = np.setdiff1d(np.arange(len(model.shares)), parents)
    shares = np.concatenate([fine.shares, model.shares[alone]])
    finer = replace(_bare(fine), topics=np.hstack([fine.topics, model.topics[:, alone]]), shares=shares / shares.sum())
    return replace(model, finer=finer, parents=np.concatenate([parents, alone]))


def from_mixture(
    blank: FittedTopics, family: Themes, fit: TopicMixtureFit, words: WordMixture, encoded: EncodedTexts
) -> FittedTopics:
    """`words` and `encoded` are of the documents that were fitted. Topics are numbered by those that they get."""
    fit = fit.occupied()
    members = family.members(fit)
    model = _described(replace(blank, is_single=words.is_short), family.whole, words, members)
    labels = model.passage_shares(encoded).argmax(axis=1)
    order = np.argsort(-np.bincount(labels, minlength=fit.size.k), kind="stable")
    model, members, labels = model.reordered(order), members[:, order], np.argsort(order)[labels]
    if (broader := broader_groups(family.whole, members)) is not None:
        model = replace(model, broader=_by_size(broader, labels))
    if family.finest is None or family.finest.size.k <= fit.size.k:
        return model
    parts, parents = parts_within(members.argmax(axis=1), family.members(family.finest))
    if not len(parents) > len(np.unique(parents)) == fit.size.k:
        return model
    order = np.argsort(-parts.sum(axis=0), kind="stable")
    return replace(model, finer=_described(_bare(model), family.whole, words, parts[:, order]), parents=parents[order])


def hierarchy_of(model: FittedTopics, assignment: Assignment) -> Hierarchy:
    """A document's fine topic is the largest within its main topic, so that the levels nest."""
    assert assignment.labels is not None
    parts, parents = assignment.labels, np.arange(len(model.shares))
    groups = [parents]
    if model.parents is not None:
        inside = np.where(model.parents == parts[:, None], shares_in(assignment, "fine"), -1)
        parts, parents = np.where(parts < 0, -1, inside.argmax(axis=1)), model.parents
        groups = [parents, np.arange(len(parents))]
    return Hierarchy(parts, groups if model.broader is None else [model.broader[parents], *groups])


def _bare(model: FittedTopics) -> FittedTopics:
    """Without what a level above it holds already."""
    return FittedTopics(model.topics, model.shares, (), is_single=model.is_single)


def _described(blank: FittedTopics, mixture: TopicMixture, words: WordMixture, members: Singles) -> FittedTopics:
    sizes = members.sum(axis=0, dtype=float)
    centres = mixture.centres(members) if isinstance(mixture, VectorMixture) else None
    # Groups that vectors made may differ little in their words, and must still be described by their own.
    topics = words.topics(members, _LOOSE if centres else None)
    return replace(blank, topics=topics, shares=sizes / sizes.sum(), centres=centres)


def _by_size(groups: Ints, labels: Ints) -> Ints:
    counts = np.bincount(labels, minlength=len(groups)).astype(float)
    return np.argsort(largest_first(groups, int(groups.max()) + 1, counts))[groups]
