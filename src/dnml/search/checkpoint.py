"""Finished work, kept so that a run that was cut short can go on from them."""

import hashlib
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from dnml.search.settings import Settings
from dnml.version import __version__

_LEAST_SECONDS_BETWEEN_SAVES = 1.0


class Checkpoint:
    """Saves now and then, so that saving never takes more than a twentieth of the run."""

    def __init__(self, job: object, settings: Settings, first_after: float = _LEAST_SECONDS_BETWEEN_SAVES) -> None:
        """`job` holds the data, and whatever else the state depends on besides the seed and the starts."""
        self._store = settings.store
        self._key = fingerprint([__version__, settings.seed, settings.starts, job]) if self._store else ""
        self._unsaved: Any = None
        self._due = time.monotonic() + first_after

    def recall(self) -> Any:
        return self._store.load(self._key) if self._store else None

    def keep(self, state: Any) -> None:
        self._unsaved = state
        if time.monotonic() > self._due:
            self.flush()

    def flush(self) -> None:
        if self._store and self._unsaved:
            start = time.monotonic()
            self._store.save(self._key, self._unsaved)
            now = time.monotonic()
            self._unsaved, self._due = None, now + max(_LEAST_SECONDS_BETWEEN_SAVES, 20 * (now - start))


def fingerprint(value: object) -> str:
    """A hash of every array, number and word that `value` holds, at any depth."""
    digest, pending, seen = hashlib.sha256(), [value], {}
    while pending:
        item = pending.pop()
        if item is None or isinstance(item, str | bytes | int | float | np.generic):
            digest.update(repr(item).encode())
        elif id(item) not in seen and not callable(item):
            seen[id(item)] = item
            digest.update(type(item).__name__.encode())
            if isinstance(item, np.ndarray):
                digest.update(repr(item.shape).encode())
                digest.update(np.ascontiguousarray(item).data)
            elif isinstance(item, Mapping | list | tuple):
                pending += item.items() if isinstance(item, Mapping) else item
            else:
                pending += getattr(item, "__dict__", {}).items()
    return digest.hexdigest()[:32]
