"""What a user can say about how a file is written."""

import codecs
from dataclasses import dataclass

from dnml.errors import InputError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


@dataclass(frozen=True)
class Reading:
    """Whatever is None is worked out from the file."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    missing: tuple[str, ...] = ()
    transpose: bool = False

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator.encode()) != 1 or self.separator in '"\r\n'):
            raise InputError(f"--sep takes one character, or 'tab' or 'space'; got {self.sep!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes '.' or ','; got {self.decimal!r}.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise InputError(f"--skip-rows cannot be negative; got {self.skip_rows}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"There is no encoding {self.encoding!r}. Try utf-8, cp1252 or utf-16.") from None

    @property
    def separator(self) -> str | None:
        return None if self.sep is None else _SEPARATOR_NAMES.get(self.sep.lower(), self.sep)
