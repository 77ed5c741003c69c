"""One topic per document: its code, the default's choice of it, and the levels."""

import itertools
import math

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.metrics import adjusted_rand_score
from support import answer, write_csv

import dnml
from dnml import TopicModel
from dnml.families.topics.model import rivalry, word_mixture
from dnml.families.topics.model.data import prepare
from dnml.families.topics.model.mixture import label_length, one_hot
from dnml.families.topics.model.word_mixture import WordMixture, fill_chances_of_no_repeat


def answers(documents, themes, parts=1, seed=0):
    """Three words of a theme, two of a part of it, and two that any text may have."""
    rng, labels = np.random.default_rng(seed), np.arange(documents) % (themes * parts)

    def words(name, among, count):
        return [f"{name}x{w}" for w in rng.choice(among, count, replace=False)]

    texts = [
        words(f"t{own % themes}", 6, 3) + words(f"p{own}", 4, 2 * (parts > 1)) + words("any", 30, 2) for own in labels
    ]
    return [" ".join(text) for text in texts], labels


@pytest.fixture(scope="module")
def nested():
    texts, labels = answers(360, 4, parts=2)
    return texts, labels, TopicModel(n_jobs=1).fit(texts)


def test_the_chance_of_no_repeat_is_that_of_enumeration():
    topics, chances = np.random.default_rng(0).dirichlet(np.ones(5), 2).T.copy(), np.zeros((4, 2))
    fill_chances_of_no_repeat(topics, chances)
    true = [sum(topics[list(draw)].prod(axis=0) for draw in itertools.permutations(range(5), n)) for n in range(4)]
    assert chances == pytest.approx(np.array(true))


def test_the_saving_of_departures_is_that_of_quadrature():
    mixture = WordMixture(prepare(np.array([[1, 1, 0], [1, 0, 0], [0, 1, 1], [0, 0, 1]])))
    tally, found = mixture._tally(one_hot(np.array([0, 0, 1, 1]), 2)), np.zeros((3, len(word_mixture.SHAPES)))
    means = np.outer(mixture.background, tally.sum(axis=0))
    growth = np.log1p(means[:, :, None] / word_mixture.SHAPES)
    word_mixture._add_evidence(tally, np.arange(3), mixture._rising, growth, found)
    found += means.sum(axis=1)[:, None] - growth.sum(axis=1) * word_mixture.SHAPES

    def saved(count, mean, shape=2.0):
        chance = integrate.quad(
            lambda f: stats.poisson.pmf(count, f * mean) * shape**2 * f * math.exp(-shape * f), 0, 30
        )
        return math.log(chance[0] / stats.poisson.pmf(count, mean))

    true = [saved(tally[w, 0], means[w, 0]) + saved(tally[w, 1], means[w, 1]) for w in range(3)]
    assert found[:, list(word_mixture.SHAPES).index(2.0)] == pytest.approx(true)


def test_the_code_of_labels_has_a_kraft_sum_of_one():
    lengths = [label_length(one_hot(np.array(labels), 3)) for labels in itertools.product(range(3), repeat=4)]
    assert np.exp(-np.array(lengths)).sum() == pytest.approx(1)


def test_themes_are_reported_and_their_parts_are_a_level(nested):
    _, labels, model = nested
    assert (model.n_components_, model.model_, model.selection_.criterion) == (4, "mixture", "separation")
    assert [level["k"] for level in model.levels_] == [2, 4, 8]
    assert np.array_equal(model.levels_[1]["labels"], model.labels_)
    assert (
        adjusted_rand_score(labels % 4, model.labels_) == adjusted_rand_score(labels, model.levels_[2]["labels"]) == 1
    )
    for coarse, fine in itertools.pairwise(model.levels_):
        assert len(set(zip(coarse["labels"], fine["labels"], strict=True))) == fine["k"]
    parents = np.eye(4)[model.selection_.keys["fine_parents"]]
    assert model.level_shares_[8] @ parents == pytest.approx(model.level_shares_[4], abs=1e-5)
    assert model.level_shares_[2].sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_every_row_keeps_the_criteria_of_lda(nested):
    result = nested[2].selection_.to_dict()
    assert result["choices"]["separation"] == result["k"]
    assert all({"dnml", "dnml-soft", "dnml-coarse", "bic"} <= row["scores"].keys() for row in result["table"])
    assert any("embeddings" in note for note in result["notes"])


def test_a_saved_mixture_gives_the_same_shares(nested, tmp_path):
    texts, _, model = nested
    model.save(tmp_path / "model.dnml")
    assert np.array_equal(dnml.load(tmp_path / "model.dnml").transform(texts), model.transform(texts))
    assigned = answer("assign", tmp_path / "model.dnml", write_csv(tmp_path / "a.csv", ["text"], zip(texts)))
    assert assigned["labels"] == list(model.labels_)
    assert assigned["values"]["fine_7"] == pytest.approx(model.level_shares_[8][:, 7])


def test_what_was_asked_for_keeps_its_meaning(nested):
    texts = nested[0]
    assert TopicModel(4, n_init=1).fit(texts).model_ == "lda"
    assert TopicModel(range(5, 7)).fit(texts).n_components_ in (5, 6)
    assert TopicModel(range(6, 10), criterion="mixture").fit(texts).n_components_ == 8


def test_a_sample_finds_the_themes_of_all_and_resamples_agree(monkeypatch):
    monkeypatch.setattr(rivalry, "MOST_SEARCHED", 120)
    texts, labels = answers(400, 3)
    model = TopicModel(range(1, 5), criterion="separation", resamples=2).fit(texts)
    assert adjusted_rand_score(labels, model.labels_) == 1
    assert list(model.selection_.resampling.stability) == [1, 1, 1]


@pytest.mark.parametrize("length", [6, 60])
def test_documents_that_differ_only_in_length_are_one_topic(length):
    rng, ranks = np.random.default_rng(0), 1 / np.arange(1, 301)
    counts = [rng.multinomial(1 + int(length * rng.lognormal(0, 0.9)), ranks / ranks.sum()) for _ in range(300)]
    assert TopicModel(range(1, 4)).fit(np.array(counts)).n_components_ == 1


def test_one_theme_still_has_a_runner_up():
    result = TopicModel(criterion="separation", n_jobs=1).fit(answers(120, 1)[0]).selection_.to_dict()
    assert (result["k"], result["plausible"][0]) == (1, 1)
    assert result["runner_up"] > 1
