"""Documents from a table, a folder, a text file or a count matrix."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from dnml.errors import InputError, counted, listing
from dnml.io.matrices.files import MATRIX_FORMATS, load_matrix, with_missing_as
from dnml.io.reading import Reading
from dnml.io.sources import NotText, format_of, name_of, read_text
from dnml.io.tables.choosing import id_column
from dnml.io.tables.columns import Column
from dnml.io.tables.files import content_of, parse_table
from dnml.io.tables.kinds import words_of
from dnml.io.tables.shapes import DOCUMENTS, Shape, require_shape
from dnml.io.tables.table import Table, named_columns
from dnml.limits import require_memory

MOST_COUNT = 2**24
"""In one cell: single precision holds whole numbers up to here."""
MOST_TOKENS = 2_000_000_000

_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst")
_LONGEST_NAME = 20
_TEXT_NAMES = {"text", "texts", "body", "content", "document", "abstract", "full text"}


@dataclass(frozen=True, eq=False)
class Corpus:
    """Either `texts`, or `counts` with a row per document."""

    name: str
    texts: pl.Series | None = None
    counts: Any = None
    words: Sequence[str] | None = None
    """The names of the columns of `counts`, if they have any."""
    ids: Sequence[str] | None = None
    id_name: str = "id"
    text_column: str | None = None
    account: Sequence[str] = ()
    remarks: Sequence[str] = ()
    """The part of `account` on what was guessed or skipped in reading."""
    table: Table | None = None
    """Where it came from, with the other columns."""

    @property
    def documents(self) -> int:
        return self.counts.shape[0] if self.texts is None else len(self.texts)


def read_corpus(
    path: Path,
    reading: Reading,
    text: str | None = None,
    id_name: str | None = None,
    vocabulary: Path | None = None,
    usual: str | None = None,
    beside: Sequence[str] = (),
) -> Corpus:
    """`usual` names a column that holds the text if it is there, and `beside` those that have another job."""
    suffix = format_of(path)
    is_matrix = suffix in MATRIX_FORMATS and not path.is_dir()
    if vocabulary and not is_matrix:
        raise InputError(f"--vocabulary goes with a count matrix (.mtx, .npz or .npy), and {name_of(path)} is not one.")
    if (is_matrix or path.is_dir()) and (text or id_name):
        raise InputError(f"{path} is not a table, so it has no column {text or id_name!r}. Leave --text and --id out.")
    if path.is_dir():
        return _read_folder(path, reading)
    if is_matrix:
        return _read_matrix(path, reading, vocabulary)
    content = content_of(path, reading.encoding)
    if isinstance(content, str) and suffix in (".txt", ".text") and not (text or id_name or reading.sep or beside):
        with suppress(InputError):
            if usual and (table := _parse_texts(path, content, reading)).find(usual):
                return corpus_in(table, usual)
        lines = content.removesuffix("\n").split("\n")[reading.skip_rows or 0 :]
        told = f"Read {counted(len(lines), 'line')} from {name_of(path)}, each as a document."
        if not all("\t" in line for line in lines[:200]):
            return Corpus(name_of(path), pl.Series(lines, dtype=pl.String), account=[told])
    table = _parse_texts(path, content, reading)
    return corpus_in(table, text or (usual if usual and table.find(usual) else None), id_name, beside)


def corpus_in(table: Table, text: str | None = None, id_name: str | None = None, beside: Sequence[str] = ()) -> Corpus:
    """The table's text column or, if it has none, its numbers as counts under a header of words."""
    require_shape(table, tuple(Shape) if text else DOCUMENTS, flag="--text")
    whole, taken = table, named_columns(table, beside)
    table = replace(table, columns=[column for column in table.columns if column not in taken] or table.columns)
    column = whole.column(text) if text else _text_column(table, id_name)
    others = replace(table, columns=[other for other in table.columns if other is not column])
    ids = whole.column(id_name) if id_name else None
    if not ids and others.columns:
        # An ID is only recognised beside another column.
        found = id_column(replace(table, columns=[*others.columns, column] if column else table.columns), None)
        ids = None if found is column else found
    account = [*table.account, *([f"Documents are named by {ids.name}."] if ids else [])]
    named = Corpus(table.name, remarks=table.remarks, table=whole)
    named = replace(named, ids=ids.texts(), id_name=ids.name) if ids else named
    unused = [other for other in others.columns if other is not ids and (column or not other.is_numeric)]
    account += [f"Set aside: {listing((other.name for other in unused), 12)}."] if unused else []
    if column:
        account.append(f"The text is in column {column.name}.")
        return replace(named, texts=column.cells.cast(pl.String), text_column=column.name, account=account)
    numeric = [other for other in table.columns if other is not ids and other.is_numeric]
    values = np.nan_to_num(table.measurements(numeric)).T if numeric else np.zeros((0, 0))
    if len(numeric) < 2 or len(numeric) < 3 * len(unused):
        raise InputError(
            f"{table.name} has no column of text, and is not a table of word counts. Name the text column with "
            f"--text. Its columns are: {listing((other.name for other in table.columns), 20)}."
        )
    words = [other.name for other in numeric]
    account.append("There is no text column, so the numbers are taken as word counts, and blanks as 0.")
    return replace(named, counts=checked_counts(values, table.name, words), words=words, account=account)


def checked_counts(matrix: Any, name: str, words: Sequence[str] | None = None) -> Any:
    """As compressed rows of whole numbers."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a matrix of counts, with a row per document and a column per word.")
    require_memory(200 * sum(matrix.shape), f"Reading {name}", "Leave out its empty rows and columns.")
    counts = sparse.csr_array(matrix.astype(np.float64))
    counts.sum_duplicates()
    values = counts.data
    faults = {
        "Values that are not finite": ~np.isfinite(values),
        "Negative values in data": values < 0,
        "Fractional values": values != np.floor(values),
        f"Values above the limit of {MOST_COUNT:,}": values > MOST_COUNT,
    }
    for fault, found in faults.items():
        if found.any():
            cell = int(found.argmax())
            row, column = np.searchsorted(counts.indptr, cell, "right"), int(counts.indices[cell])
            raise InputError(
                f"{fault}: {name} has {values[cell]:g} in row {row:,}, column "
                f"{repr(words[column]) if words else column + 1}. Topics need raw word counts, which are whole "
                "numbers from 0, and not tf-idf weights or proportions."
            )
    if values.sum() > MOST_TOKENS:
        raise InputError(f"{name} has {values.sum():,.0f} tokens, and the limit is {MOST_TOKENS:,}. Use a sample.")
    counts.eliminate_zeros()
    return counts.astype(np.int32)


def _parse_texts(path: Path, content: str | bytes, reading: Reading) -> Table:
    """Prose can fool the guesses at a layout: its spaces look like separators, and any first line like a header."""
    table = parse_table(path, content, reading)
    if table.separator == " " and not reading.sep and 2 * sum(c.is_numeric for c in table.columns) < len(table.columns):
        reading = replace(reading, sep="tab" if format_of(path) == ".tsv" else ",")
        table = parse_table(path, content, reading)
    if reading.header is None and len(table.columns) == 1 and len(table.columns[0].name.split()) > _LONGEST_NAME:
        table = parse_table(path, content, replace(reading, header=False))
    return table


def _text_column(table: Table, id_name: str | None) -> Column | None:
    """The one with the most words, unless another is named as text."""
    sizes = {}
    for column in table.columns:
        if column.cells.dtype == pl.String and column.name != id_name and not column.is_numeric:
            sample = column.cells.gather_every(max(1, table.rows // 2_000)).fill_null("").str.strip_chars()
            gaps = sample.str.count_matches(r"\s+|[\p{Han}\p{Hiragana}\p{Thai}]{3}").sum() / max(1, len(sample))
            is_named = words_of(column.name) in _TEXT_NAMES
            if gaps >= 1.5 or is_named or len(table.columns) == 1:
                sizes[column] = (is_named and gaps >= 1.5, gaps)
    return max(sizes, key=sizes.__getitem__, default=None)


def _read_folder(folder: Path, reading: Reading) -> Corpus:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    texts, skipped, binary = {}, [], []
    for name in names:
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts)
        if is_hidden or not (format_of(name) in _TEXT_SUFFIXES or format_of(name)[1:].isdecimal()):
            skipped.append(name.as_posix())
            continue
        try:
            texts[name.as_posix()] = (
                read_text(folder / name, reading.encoding) if (folder / name).stat().st_size else ""
            )
        except NotText:
            binary.append(name.as_posix())
    if not texts:
        others = skipped + binary
        found = f" It holds {listing(others, 5)}: if one of those is the corpus, name it." if others else ""
        raise InputError(f"The folder {folder} holds no text files (.txt, .md, .rst or no suffix).{found}")
    title = folder.resolve().name
    account = [f"Read {counted(len(texts), 'text file')} from the folder {title}."]
    if skipped:
        account.append(f"Skipped {counted(len(skipped), 'file')}, hidden or not named as text: {listing(skipped, 5)}.")
    if binary:
        account.append(f"Skipped as not text, unless --encoding is given: {listing(binary, 5)}.")
    documents = pl.Series(list(texts.values()), dtype=pl.String)
    return Corpus(title, documents, ids=list(texts), id_name="file", account=account, remarks=account[1:])


def _read_matrix(path: Path, reading: Reading, vocabulary: Path | None) -> Corpus:
    name, matrix = name_of(path), load_matrix(path)
    if not sparse.issparse(matrix):
        matrix = with_missing_as(0, matrix, reading)
    elif reading.missing:
        matrix.data = with_missing_as(0, matrix.data, reading)
    counts = checked_counts(matrix.T if reading.transpose else matrix, name)
    rows, columns = counts.shape
    words = None
    if vocabulary:
        words = [line.strip() for line in read_text(vocabulary, reading.encoding).rstrip("\n").split("\n")]
        if len(words) != columns:
            remedy = "Its rows seem to be the words: add --transpose." if len(words) == rows else "Give one per column."
            raise InputError(
                f"{name_of(vocabulary)} lists {len(words):,} words, and {name} has {columns:,} columns. {remedy}"
            )
    told = f"Read counts of {counted(columns, 'word')} in {counted(rows, 'document')} from {name}."
    return Corpus(name, counts=counts, words=words, account=[told])
