"""How people write numbers and missing values."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "missing", ".", "?", "-", "--", "\u2013", "\u2014"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#num!", "#ref!"}
)
MISSING_AMONG_NUMBERS = MISSING | {"none", "nil", "n.d.", "n.d", "nd", "unknown", "*", "..", "..."}
"""Among categories these can be real answers."""

_DRESSING = r"^[$€£¥]\s*|\s*[%$€£¥]$"
_UNIT = r"^\s*-?\d[\d.,]*\s*([^\s\d.,%+:/-][^\s\d]{0,7}[23]?)\s*$"
_EXPONENT = re.compile(r"[\d.,][eE][+\-\u2212]?\d")
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}([{0}'\u2019\s]\d{{3}})+([{1}]\d*)?$"
_NUMBER = re.compile(r"[+\-\u2212]?[$€£¥]?\s*(\d[\d.,'\u2019\s]*|[.,]\d+)([eE][+-]?\d+)?\s*[%$€£¥]?")
_ONLY_COMMA = re.compile(r"-?(\d*,(\d{1,2}|\d{4,})|(0|\d{4,}),\d+|\d{1,3}(\.\d{3})+,\d+)([eE][+-]?\d+)?\s*[%€]?")
_ONLY_POINT = re.compile(r"-?(\d*\.(\d{1,2}|\d{4,})|(0|\d{4,})\.\d+|\d{1,3}(,\d{3})+\.\d+)([eE][+-]?\d+)?%?")
_EITHER = re.compile(r"-?\d{1,3}[.,]\d{3}")


def looks_like_number(word: str) -> bool:
    """Under either decimal mark."""
    return bool(_NUMBER.fullmatch(word))


def decimal_mark(columns: Sequence[Sequence[str]], separator: str) -> tuple[str, str]:
    """The mark that most cells leave no doubt about. Failing that, a guess, and a cell that it decides."""
    words = [word for cells in columns for word in cells if "," in word or "." in word]
    commas, points = (sum(1 for word in words if only.fullmatch(word)) for only in (_ONLY_COMMA, _ONLY_POINT))
    if commas != points:
        return "," if commas > points else ".", ""
    doubtful = list(filter(_EITHER.fullmatch, words))
    if separator == "," or not doubtful:
        return ".", ""
    is_comma = separator == ";" and (any("," in word for word in doubtful) or any(map(_counts_on, columns)))
    return "," if is_comma else ".", doubtful[0]


def _counts_on(cells: Sequence[str]) -> bool:
    """As 871 and 1.475 do. Whoever always writes three decimals would have written 871.000."""
    longest = max((len(word) for word in cells if word.isdecimal()), default=0)
    return longest == 3 and any(map(_EITHER.fullmatch, cells))


def fold(word: str) -> str:
    """One spelling for words that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", word).casefold().replace("\u2019", "'").replace("\0", "").split())


def words_of(name: str) -> str:
    """ "RespondentID" and "respondent_id" both give "respondent id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def shared_unit(words: pl.Series) -> str:
    """The unit that follows the number in every cell, as in "40.6 mm"; "" if there is none."""
    if not any(re.search(_UNIT, word) and not _EXPONENT.search(word) for word in words.head(10) if word):
        return ""
    filled = words.filter(~words.str.strip_chars().str.to_lowercase().is_in(list(MISSING_AMONG_NUMBERS)))
    units = filled.drop_nulls().str.extract(_UNIT).unique()
    return (units[0] or "") if len(units) == 1 else ""


def number_text(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


@dataclass(frozen=True)
class Spelling:
    decimal: str = "."
    missing: tuple[str, ...] = ()
    """The user's own codes for a missing value."""

    def numbers(self, words: pl.Series) -> pl.Series:
        """Null where a word is not a number."""
        if self.decimal == ".":
            plain = words.cast(pl.Float64, strict=False)
            if plain.null_count() == words.null_count():
                return plain
        grouping = "," if self.decimal == "." else "."
        word = pl.first().str.normalize("NFKC").str.strip_chars()
        word = word.str.replace_all("\u2212", "-").str.replace_all(_DRESSING, "")
        grouped = word.str.contains(_GROUPED.format(grouping, self.decimal))
        bare = pl.when(grouped).then(word.str.replace_all(rf"[{grouping}'\u2019\s]", "")).otherwise(word)
        number = bare.str.replace(self.decimal, ".", literal=True).cast(pl.Float64, strict=False)
        # Cleaning is slow, and a column of answers has few distinct words.
        distinct = words.drop_nulls().unique()
        parsed = distinct.to_frame().select(number).to_series()
        if parsed.null_count() == len(parsed):
            return parsed.clear(len(words))
        return words.replace_strict(distinct, parsed, default=None, return_dtype=pl.Float64)

    @cached_property
    def missing_words(self) -> frozenset[str]:
        return frozenset(map(fold, self.missing))

    @cached_property
    def missing_numbers(self) -> list[float]:
        """Also as single precision rounds them, since -99.9 is another number in a file that was saved so."""
        codes = self.numbers(pl.Series(self.missing, dtype=pl.String)).drop_nulls()
        return [*codes, *codes.filter(codes % 1 != 0).cast(pl.Float32)]
