"""Preparation that keeps the subject."""

import polars as pl
import pytest
from support import answer, write_csv

from dnml.datasets import make_texts
from dnml.io.text.corpus import Corpus
from dnml.io.text.pruning import Pruning, prune
from dnml.io.text.wording import Wording
from dnml.io.text.words import count_words


def pruned_words(texts, **options):
    pruned = prune(Corpus("X", pl.Series(texts)), Pruning(min_df=1, max_df=1.0, **options))
    return pruned, [pruned.words[w] for w in pruned.kept]


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("I haven\u2019t had the bill, and they won't call about the system's interest", "bill call interest system"),
        (
            "<p class='x'>Fish &amp;amp; chips<br />caf&eacute;</p>&lt;br&gt;&nbsp;<style>a {b: c}</style>",
            "café chips fish",
        ),
        ("if low<high and more>less then stop", "high low stop"),
        ("No hay trabajo ni empleo en el estado", "empleo estado trabajo"),
        ("L'état de la force n'est pas dans les personnes qu'il a", "force personnes état"),
        ("Il lavoro della gente non è nell'ora", "gente lavoro ora"),
        ("O povo não tem um trabalho para você", "povo trabalho"),
        ("Это не жизнь, и для него нет работы", "жизнь работы"),
    ],
)
def test_only_function_words_and_markup_go(text, subject):
    assert pruned_words([text, text])[1] == subject.split()


def test_added_stop_words_are_listed_and_are_not_unknown_later():
    pruned, words = pruned_words(["the survey of the fish", "the survey of birds"], extra_stop_words="Survey,answer")
    assert words == ["birds", "fish"]
    assert [own[:2] for own in pruned.removed] == [("the", 3), ("of", 2), ("survey", 2)]
    counts, unknown = pruned.wording.count(Corpus("X", pl.Series(["an answer on 12 fish and whales"])), words)
    assert (counts.toarray().tolist(), unknown) == ([[0, 1]], 1)


def test_a_stem_goes_by_its_commonest_form():
    pruned, words = pruned_words(["payments payments arrive", "payment arrived arrived"], stem=True)
    assert (words, pruned.counts.toarray().tolist()) == (["arrived", "payments"], [[1, 2], [2, 1]])
    assert pruned.wording.count(Corpus("X", pl.Series(["arriving"])), words)[0].toarray().tolist() == [[1, 0]]


def test_phrases():
    texts = [f"word{d} of the social security and other{d}" for d in range(6)] + ["social", "security"]
    pruned, words = pruned_words(texts, phrases=True)
    assert pruned.wording.phrases == ["social_security"]
    assert pruned.counts.sum(axis=0)[[words.index(w) for w in ("social_security", "social")]].tolist() == [6, 1]
    assert count_words(pl.Series(["aa bb cc dd"]), "X", ["aa_bb", "bb_cc", "cc_dd"])[1] == ["aa_bb", "cc_dd"]


def test_a_model_saved_before_cleaning_reads_as_it_did():
    assert Wording().count(Corpus("X", pl.Series(["haven't<br>"])), ["br", "haven"])[0].toarray().tolist() == [[1, 1]]


def test_split_documents_keep_their_rows_and_get_their_passages_shares(tmp_path):
    texts, shares = make_texts(80, 2, length=30)
    books = [" ".join(texts[first : first + 10]) for first in range(0, 80, 10)]
    file = write_csv(tmp_path / "a.csv", ["text"], zip(books))
    result = answer("topics", file, "--split", 30, "--out", tmp_path / "out")
    assigned = answer("assign", tmp_path / "out", file)
    assert (result["k"], len(result["labels"]), assigned["labels"]) == (2, 8, result["labels"])
    true = shares.reshape(8, 10, 2).mean(axis=1)
    assert min(abs(own - assigned["values"]["topic_0"]).max() for own in true.T) < 0.06
