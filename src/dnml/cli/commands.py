"""A command for the option parser, made from a class of options."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from dnml.interface.declaring import HEADINGS, Names, Option, declared

_GROUPS = {heading: Group(heading, sort_key=place) for place, heading in enumerate(HEADINGS)}


def command_of(kind: type, run: Callable[..., None], **paths: str) -> Callable[..., None]:
    """`paths` are the arguments, each with its help. `run` gets them, and then an instance of `kind`."""
    offered = {each.name: each for each in declared(kind)}

    def command(*given: Path, **typed: Any) -> None:
        run(*given, kind(**{name: _value(offered[name], value) for name, value in typed.items()}))

    arguments = [
        inspect.Parameter(
            name, inspect.Parameter.POSITIONAL_ONLY,
            annotation=Annotated[Path, Parameter(help=text, allow_leading_hyphen=True)],
        )
        for name, text in paths.items()
    ]  # fmt: skip
    parameters = [*arguments, *map(_flag, offered.values())]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _flag(own: Option) -> inspect.Parameter:
    kind = own.typed or (tuple[str, ...] if own.annotation == Names else own.annotation)
    has_default = own.default is not None and own.default is not False
    parameter = Parameter(
        name=own.flags,
        help=" ".join(filter(None, [own.help, own.syntax, f"Default: {own.default}." * has_default])),
        group=_GROUPS[own.heading],
        negative=own.negative or (),
        consume_multiple=own.may_be_bare or None,
        allow_leading_hyphen=own.name in ("n_components", "missing", "names"),
    )
    annotation = Annotated[kind, parameter]  # type: ignore[valid-type]
    return inspect.Parameter(own.name, inspect.Parameter.KEYWORD_ONLY, default=own.default, annotation=annotation)


def _value(own: Option, typed: Any) -> Any:
    if own.parse and typed is not None:
        return own.parse(typed)
    return list(typed) if isinstance(typed, tuple) else typed
