"""How an option is declared, once for the command, the estimator, the saved model and the reference."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar, dataclass_transform

C = TypeVar("C")
HEADINGS = ("Model", "Columns", "Study", "Search", "Output", "Reading the file (worked out if not given)")
Names = str | Sequence[str] | None
Sizes = int | Iterable[int] | None


@dataclass(frozen=True)
class Option:
    help: str
    """It speaks of other options by their flags, as every message does."""
    flags: Sequence[str] = ()
    """By default, the name with hyphens."""
    choices: Sequence[str] = ()
    """The words that it takes, so that `--noise equal` in a message is known as a flag and its value."""
    typed: Any = None
    """The type that the command line reads, if not the field's."""
    parse: Callable[[Any], Any] | None = None
    """From what was typed to the value."""
    syntax: str = ""
    """Further help, for the command line only."""
    negative: str = ""
    """A flag that sets it to False."""
    may_be_bare: bool = False
    """A list that the flag alone sets to an empty one."""
    in_python: str | Mapping[str, str] = ""
    """For an option that only the command has: what stands for it, or for each of its values, in Python."""
    name: str = ""
    default: Any = None
    annotation: Any = None
    heading: str = ""


def option(default: Any, help: str, *flags: str, **details: Any) -> Any:
    """A field of a class of options. `details` are further fields of `Option`."""
    return leading(help=help, flags=flags, default=default, kw_only=True, **details)


def leading(*, help: str, flags: tuple[str, ...] = (), default: Any, kw_only: bool, **details: Any) -> Any:
    """The one option that may be given by place. Type checkers read its arguments only by name."""
    return field(default=default, kw_only=kw_only, metadata={"option": Option(help, flags, **details)})


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(leading,))
def options(cls: type[C]) -> type[C]:
    """An estimator inherits from its class of options, and so gets its constructor."""
    return dataclass(eq=False, repr=False, kw_only=True)(cls)


def declared(cls: Any) -> list[Option]:
    """In the order of the help. A field that is declared again keeps its flags, syntax and heading."""
    found = []
    for own in sorted(fields(cls), key=lambda own: bool(own.kw_only)):
        first = next(base for base in reversed(cls.__mro__) if own.name in getattr(base, "__dataclass_fields__", ()))
        origin, latest = first.__dataclass_fields__[own.name].metadata["option"], own.metadata["option"]
        flags, heading = origin.flags or [f"--{own.name.replace('_', '-')}"], vars(first).get("_heading", HEADINGS[0])
        placed = replace(origin, name=own.name, default=own.default, annotation=own.type, flags=flags, heading=heading)
        found.append(replace(placed, help=latest.help, choices=latest.choices))
    return sorted(found, key=lambda each: HEADINGS.index(each.heading))


def in_python(text: str, offered: Iterable[Option], parameters: Iterable[str]) -> str:
    """A message with parameters in place of flags, and without the advice that only a command can follow."""
    by_flag, known = {each.flags[0]: each for each in offered}, set(parameters)
    by_flag |= {each.negative: replace(each, default=True) for each in by_flag.values() if each.negative}

    def spelled(found: re.Match[str]) -> str:
        if (own := by_flag.get(found[1])) is None:
            return found[0]
        rest = found[2] or ""
        value = rest.strip() if rest.strip().isdecimal() or rest.strip() in own.choices else None
        if own.name not in known:
            if isinstance(own.in_python, str):
                return (own.in_python or found[1]) + rest
            return own.in_python[value] if value else "the estimator" + rest
        if own.annotation in (bool, bool | None):
            return f"{own.name}={not own.default}{rest}"
        return f"{own.name}={value if value.isdecimal() else repr(value)}" if value else f"`{own.name}`{rest}"

    pieces = re.split(r"((?<=[.?]) |; )", re.sub(r"(?<![^ (])(--[a-z][a-z-]*)( \w(?:[\w-]*\w)?)?", spelled, text))
    kept = [
        joint + piece
        for joint, piece in zip(pieces[1::2], pieces[2::2], strict=True)
        if by_flag.keys().isdisjoint(re.findall(r"(?<![^ (])--[a-z][a-z-]*", piece))
    ]
    return "".join([pieces[0], *kept]).removesuffix(".") + "." if len(kept) < len(pieces) // 2 else "".join(pieces)
