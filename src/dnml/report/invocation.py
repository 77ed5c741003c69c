"""How a result was asked for, so that it can be repeated."""

from collections.abc import Sequence
from typing import NamedTuple

from dnml.records import stored


@stored("invocation")
class Invocation(NamedTuple):
    call: str
    """The command line, or the estimator with its parameters."""
    in_python: bool
    options: Sequence[str]
    """All that the command or the estimator takes, by their names in Python."""
    checksums: Sequence[tuple[str, str]] = ()
    """Each input's SHA-256 and path."""
