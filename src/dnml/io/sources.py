"""A path, or standard input, as bytes or as text."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import chardet

from dnml.errors import InputError
from dnml.limits import MOST_BYTES

STANDARD_INPUT = Path("-")

_UNPACKERS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_MOST_UNMEASURED = 200_000_000
# A table has too few letters to tell other code pages from these: with cp1250, French and Spanish pass for Czech.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1251", "cp932", "gb18030", "cp949",
)  # fmt: skip


class NotText(InputError):
    """No encoding fits the bytes."""


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else path.name


def format_of(path: Path) -> str:
    """The suffix in lower case, under any packing: ".csv" for data.CSV.gz."""
    return (path.with_suffix("") if path.suffix.lower() in _UNPACKERS else path).suffix.lower()


def read_bytes(path: Path) -> bytes:
    opener: Callable[[Path], Any] = _UNPACKERS.get(path.suffix.lower(), lambda path: path.open("rb"))
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else opener(path) as stream:
            size, blocks = path.stat().st_size if path.is_file() else 0, list[bytes]()
            is_unmeasured = path.suffix.lower() in _UNPACKERS and path.is_file()
            # A plain file comes in one block, which is never copied.
            while size <= MOST_BYTES and (block := stream.read(1 << 24 if blocks else max(size, 1 << 16))):
                blocks.append(block)
                size = sum(map(len, blocks))
                if is_unmeasured and size > _MOST_UNMEASURED:
                    # Unpack the rest without keeping it, so that a file that will be refused fills no memory.
                    is_unmeasured, place, size = False, size, stream.seek(MOST_BYTES + 1)
                    stream.seek(place if size <= MOST_BYTES else size)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the name and the folder.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file inside it.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path} cannot be read ({error}). Check that it is whole and yours to read.") from None
    if size > MOST_BYTES:
        raise InputError(
            f"{name_of(path)} holds more than {MOST_BYTES / 1e9:g} GB, the limit for one file. "
            "Keep only the rows and columns that you need."
        )
    if not size:
        raise InputError(f"{name_of(path)} is empty.")
    return b"".join(blocks)


def read_text(path: Path, encoding: str | None = None) -> str:
    return text_and_encoding(path, encoding)[0]


def text_and_encoding(path: Path, encoding: str | None) -> tuple[str, str]:
    """Every line ends in a plain newline."""
    raw = read_bytes(path)
    encoding = encoding or chardet.detect(raw, max_bytes=len(raw), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise NotText(f"{name_of(path)} is not a text file. Give it its usual suffix, or save it as CSV.")
    try:
        return io.TextIOWrapper(io.BytesIO(raw), encoding).read().removeprefix("\ufeff"), encoding
    except (UnicodeError, LookupError):
        raise InputError(f"{name_of(path)} is not {encoding} text. Name its encoding with --encoding.") from None
