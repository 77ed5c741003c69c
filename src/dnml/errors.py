"""The one error that blames the input, and help with wording it."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches


class InputError(ValueError):
    """The data or a setting cannot be used. The message names the cause and the remedy."""


def listing(names: Iterable[object], most: int = 8, between: str = ", ") -> str:
    """Names joined by commas, cut short so that a wide table does not flood a message."""
    words = [str(name) for name in names]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return between.join(words[:most]) + rest


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    options = list(known)
    close = get_close_matches(str(name), options, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"There is no {kind} {name!r}.{hint} Choose from: {listing(options, 20)}.")


def no_effect(options: Mapping[str, object], where: str) -> list[str]:
    """A note on those of the options that have a value, if any has."""
    given = [option for option, value in options.items() if value]
    if len(given) > 1:
        return [f"{', '.join(given[:-1])} and {given[-1]} have no effect {where}."]
    return [f"{option} has no effect {where}." for option in given]
