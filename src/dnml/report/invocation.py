"""How a result was asked for, so that it can be repeated."""

import csv
import io
import shlex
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
    folder: str = ""
    """That of --out."""

    def relabelling(self, names: Sequence[str], level: int | None) -> list[str]:
        """The call that gives the names and the level, if there are any."""
        if not (names or level):
            return []
        if self.in_python:
            return [f"model.relabel(names={list(names) or None!r}, level={level})"]
        csv.writer(typed := io.StringIO(), lineterminator="").writerow(names)
        asked = [f"--level={level}"] * bool(level) + [f"--names={typed.getvalue()}"] * bool(names)
        return [shlex.join(["dnml", "report", self.folder or "FOLDER", *asked])]
