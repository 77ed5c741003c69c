"""One column of a table, seen as numbers, as categories or as text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from dnml.arrays import Codes, Flags, Floats, Ints
from dnml.io.spelling import MISSING, MISSING_AMONG_NUMBERS, Spelling, fold, number_text, shared_unit

_MOST_NOMINAL_CODES = 60
_GLANCE = 10_000
_FEW_WORDS, _SHORT_WORD = 8, 12
"""polars keeps up to 12 bytes in the cell itself. Comparing a cell with a few such words is faster than hashing it."""


class Categories(NamedTuple):
    """Numbered by falling frequency, so that renaming the answers changes nothing."""

    codes: Codes
    """-1 for a blank."""
    keys: list[str]
    """What identifies a category in another file."""
    names: list[str]
    """Its value label, or its commonest spelling."""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pl.Series
    """As the source has them: text or numbers."""
    spelling: Spelling = field(default_factory=Spelling)
    labels: Mapping[float | str, str] = field(default_factory=dict)
    """Value labels, from SPSS or Stata."""
    description: str = ""
    """Its variable label there, such as the wording of a question."""
    level: str = ""
    """As the file declares it: nominal, ordinal or scale in SPSS, or index for the row names of pandas."""
    marks: "Column | None" = None
    """If it was made from a column of marks and blanks, that column."""
    order: Sequence[str] = ()
    """The answers from lowest to highest, if a data frame declares them."""

    @cached_property
    def numbers(self) -> Floats:
        """NaN where a cell is blank or is not a finite number."""
        usable = np.isfinite(self._parsed)
        if self.spelling.missing:
            usable &= ~np.isin(self._parsed, self.spelling.missing_numbers)
        return self._parsed if usable.all() else np.where(usable, self._parsed, np.nan)

    @cached_property
    def strays(self) -> Ints:
        """The rows whose cell is neither blank nor a finite number."""
        if not self._is_text:
            return np.flatnonzero(np.isinf(self._parsed))
        rows = np.flatnonzero(~np.isfinite(self._parsed))
        if not len(rows):
            return rows
        words = self.cells.gather(rows).str.strip_chars().str.to_lowercase().fill_null("")
        return rows[~words.is_in(list(MISSING_AMONG_NUMBERS | self.spelling.missing_words)).to_numpy()]

    @cached_property
    def is_numeric(self) -> bool:
        """Numbers, but for a few stray words at most."""
        return int(np.count_nonzero(~np.isnan(self.numbers))) > 2 * len(self.strays)

    @cached_property
    def distinct(self) -> int:
        """How many different values there are, before any cleaning of text."""
        if self.is_numeric:
            return len(np.unique(self.numbers[~np.isnan(self.numbers)]))
        return self.cells.drop_nulls().n_unique()

    @cached_property
    def is_labelled(self) -> bool:
        """Its numbers stand for answers. A label on a missing code or on a top value alone does not make them so."""
        if self.is_declared_category or not self.labels:
            return self.is_declared_category
        present = np.unique(self.numbers[~np.isnan(self.numbers)]).tolist()
        named = sum(value in self.labels for value in present)
        return 2 * named > len(present) or (named > 1 and len(present) <= 12)

    @cached_property
    def is_declared_category(self) -> bool:
        """SPSS calls a new column nominal by default, so fractions, or values that hardly repeat, overrule it."""
        if self.level != "nominal" or (self.numbers % 1 > 0).any():
            return False
        return self.distinct <= min(_MOST_NOMINAL_CODES, len(self.cells) / 2)

    @property
    def has_missing_codes(self) -> bool:
        return bool(np.isin(self._parsed, self.spelling.missing_numbers).any())

    @cached_property
    def categories(self) -> Categories:
        words, positions = _factorised(self.cells)
        counts = np.bincount(positions, minlength=len(words) + 1)[:-1].tolist()
        spelled = self._spelled(words)
        totals: dict[str, int] = {}
        names: dict[str, tuple[int, str]] = {}
        for (key, name), count in zip(spelled, counts, strict=True):
            if key:
                totals[key] = totals.get(key, 0) + count
                names[key] = max(names.get(key, (0, "")), (count, name))
        keys = sorted(totals, key=lambda key: -totals[key])
        code_of = {key: code for code, key in enumerate(keys)}
        codes = np.array([*(code_of.get(key, -1) for key, _ in spelled), -1], np.int32).take(positions)
        return Categories(codes, keys, [names[key][1] for key in keys])

    def take(self, rows: Ints) -> "Column":
        return replace(self, cells=self.cells.gather(rows), marks=self.marks and self.marks.take(rows))

    def texts(self) -> list[str]:
        """Each cell word for word, without the spaces around it; "" for an empty one."""
        if self.cells.dtype.is_float():
            return ["" if math.isnan(value) else number_text(value) for value in self._parsed.tolist()]
        return self.cells.cast(pl.String).str.strip_chars().fill_null("").to_list()

    def text(self, row: int) -> str:
        return str(self.cells[int(row)]).strip()

    @property
    def _is_text(self) -> bool:
        return self.cells.dtype == pl.String

    @cached_property
    def _parsed(self) -> Floats:
        if not self._is_text:
            return self.cells.cast(pl.Float64).to_numpy()
        unit = shared_unit(self.cells)
        return self.spelling.numbers(self.cells.str.replace(unit, "", literal=True) if unit else self.cells).to_numpy()

    def _spelled(self, words: pl.Series) -> list[tuple[str, str]]:
        """The key and the name of each word. A missing value has an empty key."""
        values = self.spelling.numbers(words) if self._is_text else words.cast(pl.Float64)
        names = [str(word).strip() for word in words]
        # Beside a plus sign, a minus sign is an answer.
        missing = (MISSING - {"-", "--"} if "+" in names else MISSING) | self.spelling.missing_words
        spelled = []
        for name, value in zip(names, values, strict=True):
            if value is None:
                key = fold(name)
                key = key if key in missing else key.removesuffix(".")
                spelled.append(("" if key in missing else key, self.labels.get(name, name)))
            elif math.isnan(value) or value in self.spelling.missing_numbers:
                spelled.append(("", name))
            else:
                spelled.append(
                    (number_text(value), self.labels.get(value) or self.labels.get(name, number_text(value)))
                )
        return spelled


def _factorised(cells: pl.Series) -> tuple[pl.Series, Ints]:
    """The different cells as they first occur, and each cell's place among them. A null's is one past the last."""
    # The first rows nearly always show every answer, which saves a pass over the rest.
    words = cells.head(_GLANCE).drop_nulls().unique(maintain_order=True)
    places = _places(cells, words)
    if np.count_nonzero(unknown := places == len(words)) > cells.null_count():
        rest = cells.filter(unknown)
        later = rest.drop_nulls().unique(maintain_order=True)
        places[unknown] += _places(rest, later)
        words = pl.concat([words, later])
    return words, places


def _places(cells: pl.Series, words: pl.Series) -> Ints:
    """`len(words)` for a cell that is none of them."""
    if len(words) <= _FEW_WORDS and all(len(word.encode()) <= _SHORT_WORD for word in words if isinstance(word, str)):
        places = np.full(len(cells), len(words), np.uint8)
        for place in range(len(words)):
            places -= cells.eq_missing(words[place : place + 1]).to_numpy() * np.uint8(len(words) - place)
        return places.astype(np.int64)
    if cells.dtype == pl.String:
        index = cells.cast(pl.Enum(words), strict=False).to_physical().cast(pl.Int64).fill_null(len(words))
    else:
        index = cells.replace_strict(words, range(len(words)), default=len(words), return_dtype=pl.Int64)
    return index.to_numpy(writable=True)


def varies(values: Floats, axis: int = 0, noise: float = 1e-13) -> Flags:
    """By more than rounding, along this axis. Blanks do not count."""
    low, high = np.fmin.reduce(values, axis), np.fmax.reduce(values, axis)
    return high - low > noise * np.maximum(np.abs(low), np.abs(high))
