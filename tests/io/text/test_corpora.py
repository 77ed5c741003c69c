"""One corpus, saved in the ways that people save one."""

import io
import json

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.io import mmwrite
from support import answer, refusal, write_csv

from dnml.datasets import make_texts
from dnml.io.reading import Reading
from dnml.io.text.corpus import Corpus, read_corpus
from dnml.io.text.pruning import Pruning, prune
from dnml.io.text.words import count_words

TEXTS = make_texts(40, 2, length=40)[0]
COUNTS, WORDS = count_words(pl.Series(TEXTS), "")
OPTIONS = ["--k", "1-3", "--min-df", "2", "--max-df", "1.0"]


def table(folder):
    return [write_csv(folder / "a.csv", ["id", "year", "text"], [(f"d{d}", 1990, t) for d, t in enumerate(TEXTS)])]


def prose(folder):
    texts = [f'The "{text.title()}",\nof 1999; at https://example.org/a'.replace("x ", "x, ") for text in TEXTS]
    return [write_csv(folder / "a.csv", ["title", "story"], [("Not this one", text) for text in texts])]


def one_column(folder):
    return [write_csv(folder / "a.csv", ["text"], [[text] for text in TEXTS])]


def json_lines(folder):
    (folder / "a.jsonl").write_text("\n".join(json.dumps({"body": text, "tags": ["a"]}) for text in TEXTS))
    return [folder / "a.jsonl", "--text", "body"]


def lines(folder):
    (folder / "a.txt").write_bytes("\r\n".join(TEXTS).encode("utf-16"))
    return [folder / "a.txt"]


def files(folder):
    (folder / "part").mkdir()
    for d, text in enumerate(TEXTS):
        (folder / "part" / f"{d:02}.txt").write_text(text, ["utf-8", "utf-8-sig", "utf-16"][d % 3])
    (folder / ".DS_Store").write_bytes(b"\0\1")
    return [folder]


def matrix_market(folder):
    mmwrite(folder / "a.mtx", COUNTS.T)
    (folder / "words.txt").write_text("\n".join(WORDS) + "\n")
    return [folder / "a.mtx", "--vocabulary", folder / "words.txt", "--transpose"]


def count_table(folder):
    return [write_csv(folder / "a.csv", ["id", *WORDS], [(f"d{d}", *row) for d, row in enumerate(COUNTS.toarray())])]


def kept_words(texts, **options):
    pruned = prune(Corpus("X", pl.Series(texts)), Pruning(**options))
    return [pruned.words[w] for w in pruned.kept]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return answer("topics", *table(tmp_path_factory.mktemp("clean")), *OPTIONS)


@pytest.mark.parametrize("save", [prose, one_column, json_lines, lines, files, matrix_market, count_table])
def test_every_form_gives_the_same_result(save, clean, tmp_path):
    result = answer("topics", *save(tmp_path), *OPTIONS)
    assert [result[key] for key in ("table", "topics", "labels")] == [
        clean[key] for key in ("table", "topics", "labels")
    ]


def test_emptied_documents_keep_their_rows(clean, tmp_path):
    rows = [("blank", ""), ("stopped", "the of and"), *((f"d{d}", text) for d, text in enumerate(TEXTS))]
    result = answer("topics", write_csv(tmp_path / "a.csv", ["id", "text"], rows), *OPTIONS)
    assert result["ids"] == [name for name, _ in rows]
    assert (result["labels"], result["table"]) == ([-1, -1, *clean["labels"]], clean["table"])
    assert any("blank, stopped" in note for note in result["notes"])


def test_a_model_of_a_matrix_assigns_texts_and_matrices(tmp_path):
    fitted = answer("topics", *matrix_market(tmp_path), *OPTIONS, "--out", tmp_path / "out")
    sparse.save_npz(tmp_path / "b.npz", COUNTS)
    for file in (*table(tmp_path), tmp_path / "b.npz"):
        assert answer("assign", tmp_path / "out", file)["labels"] == fitted["labels"]
    sparse.save_npz(tmp_path / "b.npz", COUNTS[:, 1:])
    assert "the model expects" in refusal("assign", tmp_path / "out", tmp_path / "b.npz")


def test_words_of_any_spaced_script_stay_whole():
    words = count_words(pl.Series(["किताब Книга 经济 한국어 cafe\u0301 CAF\u00c9"]), "X")[1]
    assert set(words) == {"किताब", "книга", "经济", "한국어", "caf\u00e9"}


def test_the_language_of_the_stop_words_is_worked_out():
    texts = ["Der Hund und die Katze sind nicht im Garten", "Die Katze ist auf dem Dach und der Vogel auch"]
    assert kept_words(texts) == ["dach", "garten", "hund", "katze", "vogel"]
    assert "und" in kept_words(texts, stop_words="none")
    assert "hund" not in kept_words(texts, stop_words=["Hund"])


def test_pruning_options():
    texts = ["aa bb cc cc cc", "aa bb dd", "aa ee", "aa bb ee"]
    assert kept_words(texts, min_df=2, max_df=0.75) == ["bb", "ee"]
    assert kept_words(texts, min_df=0.6) == ["aa", "bb"]
    assert kept_words(texts, max_words=3) == ["aa", "bb", "cc"]


def test_bad_files_are_named(tmp_path):
    (file,) = table(tmp_path)
    assert "Did you mean 'text'" in refusal("topics", file, "--text", "txt")
    assert "Relax --min-df" in refusal("topics", file, "--min-df", "500")
    assert "--max-df takes" in refusal("topics", file, "--max-df", "half")
    assert "stop words 'elvish'" in refusal("topics", file, "--stop-words", "elvish")
    assert "--text" in refusal("topics", write_csv(file, ["kind", "size"], [("a", 1), ("b", 2), ("a", 4)]))
    unspaced = [["今天天气很好我们去公园散步"], ["经济增长速度有所放缓"]]
    assert "tokenised first" in refusal("topics", write_csv(file, ["text"], unspaced))
    assert "holds no text files" in refusal("topics", tmp_path)
    assert "add --transpose" in refusal("topics", *matrix_market(tmp_path)[:-1])
    np.save(tmp_path / "a.npy", np.full((3, 3), 0.5))
    assert "tf-idf" in refusal("topics", tmp_path / "a.npy")
    for name in ("b.npz", "b.mtx", "b.npy"):
        (tmp_path / name).write_text("not a matrix")
        assert f"{name} is not a valid" in refusal("topics", tmp_path / name)


def test_a_missing_code_counts_as_0_in_a_matrix_as_in_a_table(tmp_path):
    coded = np.array([[1, 99, 2], [-1, 3, 4]])
    np.save(tmp_path / "a.npy", coded)
    mmwrite(tmp_path / "a.mtx", sparse.coo_array(coded))
    for file in (tmp_path / "a.npy", tmp_path / "a.mtx", write_csv(tmp_path / "a.csv", "abc", coded)):
        assert read_corpus(file, Reading(missing=("99", "-1"))).counts.toarray().tolist() == [[1, 0, 2], [0, 3, 4]]


def test_each_file_of_a_folder_has_its_own_encoding_and_one_that_is_no_text_is_named(tmp_path):
    texts = {"cp1251": "Медведь идёт через улицу.", "cp1252": "Der Bär läuft über die Straße.", "utf-8": "é"}
    for encoding, text in texts.items():
        (tmp_path / f"{encoding}.txt").write_text(text, encoding)
    (tmp_path / "void.txt").touch()
    (tmp_path / "z.txt").write_bytes(bytes(range(32)))
    corpus = read_corpus(tmp_path, Reading())
    assert corpus.texts.to_list() == [*texts.values(), ""]
    assert "z.txt" in corpus.account[-1]


def test_stop_words_need_not_share_the_encoding_of_the_corpus(tmp_path):
    (tmp_path / "a.txt").write_text("čaj voda mléko\n" * 3 + "čaj pivo voda\n", "cp852")
    (tmp_path / "stop").write_text("čaj", "utf-8")
    options = "--stop-words", tmp_path / "stop", "--encoding", "cp852", "--min-df", 1, "--max-df", "1.0", "--k", 1
    assert answer("topics", tmp_path / "a.txt", *options)["topics"] == [["voda", "mléko", "pivo"]]


@pytest.mark.parametrize("header", ["text", "story", None])
def test_texts_from_standard_input_are_read_once(header, clean, tmp_path, monkeypatch):
    answer("topics", *table(tmp_path), *OPTIONS, "--out", tmp_path / "out")
    text = "\n".join(filter(None, [header, *TEXTS]))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert answer("assign", tmp_path / "out", "-")["labels"] == clean["labels"]


def test_a_model_of_a_table_assigns_every_form(clean, tmp_path):
    answer("topics", file := table(tmp_path)[0], *OPTIONS, "--out", tmp_path / "out")
    (tmp_path / "folder").mkdir()
    for other in (file.rename(tmp_path / "table.txt"), *lines(tmp_path), *files(tmp_path / "folder")):
        assert answer("assign", tmp_path / "out", other)["labels"] == clean["labels"]
