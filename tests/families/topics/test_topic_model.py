"""The learner, the default rule and the estimator."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.utils import estimator_checks
from support import answer, real_data

import dnml
from dnml import TopicModel
from dnml.datasets import make_texts, make_topics
from dnml.errors import InputError


def scores(model):
    return [row.scores["dnml-soft"] for row in model.selection_.table]


@pytest.fixture(scope="module")
def planted():
    counts, shares, topics = make_topics(200, 200, 4)
    return counts, shares, topics, TopicModel().fit(counts)


def test_recovers_the_topics_and_the_shares(planted):
    counts, shares, topics, model = planted
    distances = np.abs(topics[:, None] - model.components_).sum(axis=2)
    true, found = linear_sum_assignment(distances)
    assert model.n_components_ == 4
    assert distances[true, found].max() < 0.15
    assert np.abs(model.transform(counts)[:, found] - shares).mean() < 0.025
    assert list(model.weights_) == sorted(model.weights_, reverse=True)


def test_transform_depends_on_the_document_alone(planted):
    counts, _, _, model = planted
    whole = model.transform(counts)
    assert np.array_equal(model.transform(counts[[7, 3]]), whole[[7, 3]])
    assert np.array_equal(model.predict(counts), model.labels_)
    assert model.transform(np.zeros((1, 200)))[0] == pytest.approx(model.weights_)


def test_empty_documents_and_constant_columns_change_nothing(planted):
    counts, _, _, model = planted
    wider = sparse.hstack([counts, np.ones((200, 1), int), np.zeros((200, 1), int)])
    padded = TopicModel().fit(sparse.vstack([np.zeros((2, 202), int), wider]))
    assert scores(padded) == scores(model)
    assert list(padded.labels_) == [-1, -1, *model.labels_]


def test_the_order_of_the_words_does_not_matter(planted):
    counts, _, _, model = planted
    assert np.array_equal(TopicModel().fit(counts[:, ::-1]).labels_, model.labels_)


def test_copies_of_a_document_earn_no_topic(planted):
    counts, _, _, model = planted
    odd = np.random.default_rng(0).poisson(0.4, (1, 200)) * (counts.sum(axis=0) > 0)
    corpus = sparse.vstack([counts, np.repeat(odd, 100, axis=0)])
    assert TopicModel().fit(corpus).n_components_ == model.n_components_
    assert TopicModel(keep_duplicates=True).fit(corpus).n_components_ > model.n_components_


@pytest.mark.parametrize(
    ("k", "options"),
    [(5, {"length": 100, "alpha": 0.35, "beta": 0.35}), (5, {"length": 10}), (14, {"length": 60, "alpha": 0.05})],
    ids=["overlapping", "short", "between rungs"],
)
def test_finds_the_planted_number(k, options):
    model = TopicModel().fit(make_topics(500, 400, k, **options)[0])
    assert (model.n_components_, model.selection_.criterion) == (k, "dnml-soft")
    assert any("very short" in note for note in model.selection_.notes) == (options["length"] == 10)


def test_a_topic_made_of_one_huge_document_is_pointed_out(planted):
    counts, _, _, model = planted
    junk = np.zeros((1, 200), int)
    junk[0, :3] = 400
    notes = TopicModel().fit(sparse.vstack([counts, junk])).selection_.notes
    assert any("Most tokens of topic 4 come from" in note for note in notes)
    assert not any("Most tokens" in note for note in model.selection_.notes)


@pytest.mark.parametrize(("documents", "length", "words"), [(5, 10, 1000), (100, 10, 500), (100, 30, 10_000)])
def test_rare_words_at_random_are_one_topic(documents, length, words):
    counts = np.random.default_rng(0).multinomial(length, np.full(words, 1 / words), documents)
    assert TopicModel().fit(counts).n_components_ == 1


def test_bursts_alone_are_one_topic():
    rng = np.random.default_rng(0)
    counts = [rng.multinomial(100, rng.dirichlet(np.full(1000, 0.1))) for _ in range(200)]
    assert TopicModel().fit(np.array(counts)).n_components_ == 1


def test_real_text_gets_a_coarse_and_a_fine_answer():
    result = answer("topics", real_data("text/suite/r8-200docs-2labels.tsv.gz"))
    assert result["criterion"] == "separation"
    assert abs(result["k"] - 2) <= 1
    assert len(result["fine_topics"]) == result["levels"][-1]["k"] > result["k"]
    assert set(result["fine_parents"]) == set(range(result["k"]))


def test_held_out_perplexity_and_resamples(planted):
    model = TopicModel(range(1, 6), n_folds=2, resamples=2).fit(planted[0])
    perplexities = [row.details["perplexity"] for row in model.selection_.table]
    assert perplexities[:4] == sorted(perplexities[:4], reverse=True)
    assert 1 < perplexities[3] < perplexities[0] < 200


def test_memory_follows_the_nonzeros():
    counts = make_topics(300, 600, 5, length=1000, beta=1.0)[0]
    TopicModel(2, n_init=1).fit(counts[:5])
    tracemalloc.start()
    TopicModel(96, n_init=1).fit(counts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 96 * counts.nnz / 2


def test_texts_in_any_container_and_after_saving(tmp_path):
    texts = make_texts(60, 2)[0]
    model = TopicModel(2).fit(texts)
    for same in (
        np.array(texts),
        pd.Series(texts),
        iter(texts),
        [t.split() for t in texts],
        pd.DataFrame({"t": texts}),
    ):
        assert scores(TopicModel(2).fit(same)) == scores(model)
    model.save(tmp_path / "model.dnml")
    loaded = dnml.load(tmp_path / "model.dnml")
    assert np.array_equal(loaded.transform(texts), model.transform(texts))
    assert list(loaded.predict([texts[0], None, "unheard"])) == [model.labels_[0], -1, -1]
    assert loaded.components_.shape == (2, len(loaded.vocabulary_))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([[1, -1], [2, 0]], "Negative values.*row 1, column 2"),
        ([[1, 0], [0.5, 2]], "Fractional values.*row 2, column 1"),
        ([[1, 0], [1e9, 2]], "above the limit"),
        ([[0, 0], [0, 0]], "vocabulary of X is empty"),
        (["the and", "of the"], "vocabulary of X is empty"),
        (["one text"], "at least 2"),
        ("one text", "one string"),
        (["some text", 7], "7 among its texts"),
    ],
)
def test_bad_input_is_named(given, message):
    with pytest.raises(InputError, match=message):
        TopicModel().fit(given)


@estimator_checks.parametrize_with_checks([TopicModel(2, n_init=1)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_data_frames_out(planted):
    frame = pd.DataFrame(planted[0].toarray()).add_prefix("word")
    model = TopicModel(2).set_output(transform="pandas").fit(frame)
    assert list(model.transform(frame).columns) == ["topicmodel0", "topicmodel1"]
    assert model.selection_.keys["topics"][0][0].startswith("word")
