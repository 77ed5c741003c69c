"""Frozen dataclasses as JSON plus plain arrays, so that storing them needs no pickle."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

_CLASSES: dict[str, Any] = {}
_NAMES: dict[type, str] = {}


def stored(name: str) -> Callable[[type[T]], type[T]]:
    """Let a dataclass or named tuple be saved under `name`.

    The name and the field names are part of the file format: never change them, and give a new field a default.
    """

    def register(cls: type[T]) -> type[T]:
        _CLASSES[name], _NAMES[cls] = cls, name
        return cls

    return register


def flatten(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """What `json` can write. Arrays move to `arrays`, and leave their key behind."""
    if type(value) in _NAMES:
        names = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
        content = {name: flatten(getattr(value, name), arrays) for name in names}
        return {"record": _NAMES[type(value)], "fields": content}
    if isinstance(value, np.ndarray):
        arrays[key := f"array{len(arrays)}"] = value
        return {"array": key}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {"pairs": [[flatten(key, arrays), flatten(item, arrays)] for key, item in value.items()]}
    if isinstance(value, list):
        return [item if type(item) is str else flatten(item, arrays) for item in value]
    if type(value) is tuple:
        return {"tuple": flatten(list(value), arrays)}
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"A {type(value).__name__} cannot be stored. Mark its class with @stored.")


def restore(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """The inverse of `flatten`. Only classes marked with `stored` are ever built."""
    match value:
        case list():
            return [restore(item, arrays) for item in value]
        case {"record": name, "fields": content}:
            return _CLASSES[name](**{key: restore(item, arrays) for key, item in content.items()})
        case {"array": key}:
            return arrays[key]
        case {"pairs": pairs}:
            return {restore(key, arrays): restore(item, arrays) for key, item in pairs}
        case {"tuple": items}:
            return tuple(restore(items, arrays))
    return value
