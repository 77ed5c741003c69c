"""Topics by meaning."""

import sys

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from support import answer, refusal, write_csv

import dnml
from dnml import TopicModel
from dnml.errors import InputError
from dnml.io.text.sentence_model import SentenceModel

MODEL = "Xenova/all-MiniLM-L6-v2"
RNG = np.random.default_rng(0)
LABELS = np.arange(150) % 3
VECTORS = RNG.normal(size=(3, 100))[LABELS] + RNG.normal(size=(150, 100))
TEXTS = ["it is", *(f"{['apple', 'train', 'piano'][label]} word{d % 7}" for d, label in enumerate(LABELS[1:]))]


@pytest.fixture
def files(tmp_path):
    np.save(tmp_path / "vectors.npy", VECTORS)
    return write_csv(tmp_path / "a.csv", ["text"], zip(TEXTS)), tmp_path / "vectors.npy"


@pytest.fixture(scope="module")
def sentence_model():
    try:
        return SentenceModel(MODEL, threads=1)
    except InputError as error:
        if "cannot be loaded" in str(error):
            raise
        pytest.skip(str(error))


def test_own_vectors_place_every_document_and_words_describe_the_topics(files, tmp_path):
    result = answer("topics", files[0], "--embeddings", files[1], "--out", tmp_path / "out")
    assert (result["k"], result["model"], min(result["labels"])) == (3, "embeddings", 0)
    assert adjusted_rand_score(LABELS, result["labels"]) == 1
    assert {words[0] for words in result["topics"]} == {"apple", "train", "piano"}
    assert answer("assign", tmp_path / "out", files[1])["labels"] == result["labels"]
    by_words = answer("assign", tmp_path / "out", files[0])
    assert by_words["labels"] == [-1, *result["labels"][1:]]
    assert any("words alone" in note for note in by_words["notes"])


def test_an_array_of_vectors(tmp_path):
    shares = (model := TopicModel(embeddings=VECTORS)).fit_transform(TEXTS)
    model.save(tmp_path / "model.dnml")
    loaded = dnml.load(tmp_path / "model.dnml")
    assert loaded.embeddings is None
    assert loaded.transform(VECTORS) == pytest.approx(shares, abs=1e-5)
    assert TopicModel(2, embeddings=VECTORS).fit(TEXTS).n_components_ == 2


def test_vectors_that_only_spread_are_one_topic():
    assert (
        TopicModel(embeddings=RNG.normal(size=(150, 300)) / np.arange(1, 301) ** 0.5 + 0.1).fit(TEXTS).n_components_
        == 1
    )


def test_bad_embeddings_are_named(files, tmp_path, monkeypatch):
    corpus, vectors = files
    assert "for LDA" in refusal("topics", corpus, "--embeddings", vectors, "--criterion", "dnml")
    assert "--split" in refusal("topics", corpus, "--embeddings", vectors, "--split", 50)
    for bad, message in [(VECTORS[1:], "149 rows"), (VECTORS[:, 0], "row of numbers"), (VECTORS * np.inf, "Row 1 of")]:
        np.save(vectors, bad)
        assert message in refusal("topics", corpus, "--embeddings", vectors)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "dnml[embeddings]" in refusal("topics", corpus, "--embeddings", tmp_path)


def test_a_folder_without_a_model_is_named(files, tmp_path):
    pytest.importorskip("onnxruntime")
    assert "has no onnx/model.onnx" in refusal("topics", files[0], "--embeddings", tmp_path)


def test_a_real_model_groups_by_meaning(sentence_model, tmp_path):
    groups = [
        "dog puppy kitten cat horse rabbit hamster pony goat sheep",
        "guitar violin piano trumpet flute cello drums saxophone clarinet harp",
        "mortgage loan taxes salary pension savings debt interest wages budget",
    ]
    frames = ("{}", "about the {}", "a question on {}")
    texts = [frame.format(word) for group in groups for word in group.split() for frame in frames]
    file = write_csv(tmp_path / "a.csv", ["id", "text"], enumerate([*texts, ""]))
    result = answer("topics", file, "--embeddings", MODEL, "--jobs", 1, "--k", "1-6", "--out", tmp_path / "out")
    assert (result["k"], result["labels"][-1]) == (3, -1)
    assert adjusted_rand_score(np.arange(90) // 30, result["labels"][:-1]) > 0.9
    unheard = write_csv(tmp_path / "b.csv", ["text"], [["my poodle barks"], ["she plays the trombone"]])
    assert answer("assign", tmp_path / "out", unheard)["labels"] == [result["labels"][0], result["labels"][30]]


def test_the_end_of_a_long_text_counts(sentence_model):
    start, end = "The dog chased a cat. " * 30, "She plays the violin. " * 30
    vectors, long = sentence_model.embed([start + end, start + start, end[:44]])
    whole, without, music = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert long == 2
    assert whole @ music > without @ music + 0.2
