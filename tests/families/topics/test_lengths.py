"""The criteria against enumeration, closed forms and plain NumPy."""

import itertools
import math

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp, xlogy

from dnml import TopicModel
from dnml.codes import multinomial_code_length
from dnml.datasets import make_topics
from dnml.errors import InputError
from dnml.families.topics.model import evidence
from dnml.families.topics.model.data import prepare
from dnml.families.topics.model.diagnostics import coherence, dispersion
from dnml.families.topics.model.labels import LabelCounts, drawn_labels, likeliest_labels
from dnml.families.topics.model.lengths import Coder
from dnml.families.topics.model.moves import random_start
from dnml.families.topics.model.posterior import posterior_of
from dnml.families.topics.model.variational import ALPHA, BETA, learn
from dnml.numerics.stop import never_stop

DOCUMENTS = [0, 0, 0, 1, 1]
"""Of five tokens."""


def table(rows, columns, shape):
    counts = np.zeros(shape, np.int32)
    np.add.at(counts, (list(rows), list(columns)), 1)
    return counts


def fitted(matrix, k):
    counts = prepare(matrix)
    start = random_start(counts, k, np.random.default_rng(0))
    return counts, posterior_of(counts, learn(counts, start, 200, 1e-7, never_stop()))


def tallies(words, vocabulary):
    for labels in itertools.product(range(2), repeat=len(words)):
        yield labels, LabelCounts(table(DOCUMENTS, labels, (2, 2)), table(words, labels, (vocabulary, 2)))


def log_dirichlet_multinomial(rows, prior):
    total = prior * rows.shape[1]
    return (gammaln(rows + prior) - gammaln(prior)).sum() + (gammaln(total) - gammaln(rows.sum(axis=1) + total)).sum()


def test_dnml_has_a_kraft_sum_of_one():
    total = 0.0
    for words in itertools.product(range(2), repeat=5):
        coder = Coder(prepare(table(DOCUMENTS, words, (2, 2))), 2)
        total += sum(math.exp(-sum(coder.terms(tally).values())) for _, tally in tallies(words, 2))
    assert total == pytest.approx(1, abs=1e-12)


def test_the_soft_code_and_the_elbo_bound_their_sums_over_all_labels():
    words = [0, 0, 1, 2, 1]
    counts, posterior = fitted(table(DOCUMENTS, words, (2, 3)), 2)
    coder, (labels, every) = Coder(counts, 2), zip(*tallies(words, 3), strict=True)
    lengths = np.array([sum(coder.terms(tally).values()) for tally in every])
    q = posterior.left[DOCUMENTS, :2].astype(float) * posterior.right[words, :2]
    log_q = np.log(q / q.sum(axis=1, keepdims=True))[range(5), labels].sum(axis=1)
    rng = np.random.default_rng(0)
    draws = (drawn_labels(posterior, rng) for _ in range(3000))
    mean = np.mean([sum(coder.terms(tally).values()) - tally.surprise for tally in draws])
    assert mean == pytest.approx(np.exp(log_q) @ (lengths + log_q), abs=0.08)
    assert mean > -logsumexp(-lengths)
    joint = [
        log_dirichlet_multinomial(t.by_document, ALPHA) + log_dirichlet_multinomial(t.by_word.T, BETA) for t in every
    ]
    assert evidence.negative_elbo(counts, posterior.expected()) > -logsumexp(joint)


def test_one_topic_has_closed_forms():
    matrix = np.random.default_rng(0).poisson(8, (30, 6))
    (row,) = TopicModel(1).fit(matrix).selection_.table
    totals = matrix.sum(axis=0)
    for name in ("dnml", "dnml-soft", "dnml-coarse", "dnml-sampled", "lsc"):
        assert row.scores[name] == pytest.approx(multinomial_code_length(totals), rel=1e-12)
    assert row.log_likelihood == pytest.approx(totals @ np.log(totals / totals.sum()))
    assert row.scores["aic"] == pytest.approx(-2 * row.log_likelihood + 10)
    for name in ("laplace", "elbo"):
        assert row.scores[name] == pytest.approx(-log_dirichlet_multinomial(totals[None], BETA), abs=0.02)


@pytest.mark.parametrize("k", [3, 11])
def test_laplace_and_dispersion_match_dense_algebra(k):
    matrix = make_topics(25, 20, 3, length=60, beta=1.0)[0].toarray()
    counts, posterior = fitted(matrix, k)
    expected = posterior.expected()
    shares, topics = expected.shares().astype(float), expected.topics().astype(float)
    q = shares[:, None] * topics / (shares @ topics.T)[..., None]
    blocks = [
        np.einsum(f"dw,dwk,dwl->{side}kl", matrix, q, q) + p * np.eye(k) for side, p in (("d", ALPHA), ("w", BETA))
    ]
    curvature = sum(np.linalg.slogdet(block)[1].sum() for block in blocks)
    curvature -= 25 * np.log(60 + k * ALPHA) + np.log(expected.sizes + 20 * BETA).sum()
    log_prior = 25 * (gammaln(k * ALPHA) - k * gammaln(ALPHA)) + k * (gammaln(20 * BETA) - 20 * gammaln(BETA))
    log_prior += ALPHA * np.log(shares).sum() + BETA * np.log(topics).sum()
    volume = ((19 * k + 25 * (k - 1)) * math.log(2 * math.pi) - curvature) / 2 + gammaln(k + 1)
    wanted = -((matrix * np.log(shares @ topics.T)).sum() + log_prior + volume)
    assert evidence.laplace(counts, expected) == pytest.approx(wanted, abs=0.2)
    residuals = matrix - 60 * posterior.left @ posterior.right.T
    assert dispersion(posterior) == pytest.approx((residuals**2).sum() / matrix.sum(), rel=1e-4)


def test_coherence_is_finite_for_words_that_never_meet():
    counts = prepare(np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1]]))
    assert coherence(counts, np.ones((3, 1))) == pytest.approx([(1 - 1 - 1) / 3])


def test_code_length_of_an_outside_fit_matches_the_formula():
    matrix, shares, topics = make_topics(40, 30, 3, length=50, beta=0.5)
    dense = matrix.toarray()
    seen = dense.sum(axis=0) > 0
    tokens = (dense[..., None] * np.eye(3, dtype=int)[(shares[:, None] * topics.T).argmax(axis=2)])[:, seen]
    wanted = sum(map(multinomial_code_length, [*tokens.sum(axis=0).T, *tokens.sum(axis=1)]))
    assert TopicModel().code_length(matrix, shares, 7 * topics) == pytest.approx(wanted)


def test_code_length_takes_a_label_per_document():
    dense, labels = np.random.default_rng(0).poisson(2, (10, 6)), np.array(list("ababbabbab"))
    wanted = sum(multinomial_code_length(dense[labels == label].sum(axis=0)) for label in "ab")
    wanted += sum(multinomial_code_length([length, 0]) for length in dense.sum(axis=1))
    assert TopicModel().code_length(dense, labels) == pytest.approx(wanted)


def test_code_length_ranks_the_fits_of_scikit_learn():
    from sklearn.decomposition import LatentDirichletAllocation

    matrix, lengths = make_topics(100, 100, 3)[0], {}
    for k in (1, 3, 8):
        peer = LatentDirichletAllocation(k, random_state=0).fit(matrix)
        lengths[k] = TopicModel().code_length(matrix, peer.transform(matrix), peer.components_, criterion="dnml-soft")
    assert min(lengths, key=lengths.get) == 3
    with pytest.raises(InputError, match="topic_words must have the shape"):
        TopicModel().code_length(matrix, peer.transform(matrix), peer.components_.T)


@pytest.mark.parametrize(("k", "vocabulary"), [(1, 3), (2, 2), (2, 3)])
def test_lsc_bounds_its_normaliser_over_every_corpus_and_labelling(k, vocabulary):
    def log_likelihood(counts):
        return xlogy(counts, counts / np.maximum(1, counts.sum(axis=1, keepdims=True))).sum()

    exact = logsumexp([
        log_likelihood(table(DOCUMENTS, labels, (2, k))) + log_likelihood(table(labels, words, (k, vocabulary)))
        for labels in itertools.product(range(k), repeat=5)
        for words in itertools.product(range(vocabulary), repeat=5)
    ])  # fmt: skip
    counts, posterior = fitted(table(DOCUMENTS, np.arange(5) % vocabulary, (2, vocabulary)), k)
    tally = likeliest_labels(posterior)
    fit = log_likelihood(tally.by_document) + log_likelihood(tally.by_word.T)
    bound = Coder(counts, k).lengths(posterior, never_stop())[0]["lsc"] + fit
    assert -1e-9 <= bound - exact <= (0.5 if k > 1 else 1e-9)
