"""A folder of searches that have not ended yet."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dnml.errors import InputError
from dnml.interface.archive import read_archive, write_archive


class ProgressFolder:
    """Each search is filed under a fingerprint of its data and settings, so a changed one finds nothing."""

    def __init__(self, out: Path, family: str, tell: Callable[[str], None]) -> None:
        self._folder = out / ".progress"
        self._family = family
        self._tell = tell
        self._is_news = any(self._folder.glob("*.npz"))

    def load(self, key: str) -> Any:
        try:
            state = read_archive(self._folder / f"{key}.npz")
        except InputError:
            state = None
        if state:
            self._tell("Resuming from the work that an earlier run finished.")
        elif self._is_news:
            self._tell("The data or settings have changed since the unfinished run in this folder. Starting afresh.")
        self._is_news = False
        return state

    def save(self, key: str, state: Any) -> None:
        # Another run that ends may clear the folder under this one. That is no reason to lose the search.
        with suppress(InputError):
            write_archive(self._folder / f"{key}.npz", self._family, state)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
