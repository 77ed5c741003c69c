"""When a search that has nothing to show yet must give up."""

import math
import time
from typing import Any

from numba.core import event

from dnml.errors import InputError

GRACE_SECONDS = 1.0
"""What a search gets for its first size, however late it begins. The smallest model seldom needs more."""


class OutOfTime(Exception):
    """The time limit passed. The tasks that were running are abandoned."""


class NothingFinished(OutOfTime, InputError):
    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "The time limit passed before any size was finished, so there is no answer. "
            "Allow more time with --time-limit, or ask for a smaller size."
        )


class _Compiler(event.Listener):
    """Compiling happens once on a machine, and a limit that cut it short would do so on every run."""

    depth, ended = 0, -math.inf

    def on_start(self, event: Any) -> None:
        self.depth += 1

    def on_end(self, event: Any) -> None:
        self.depth, self.ended = max(0, self.depth - 1), time.monotonic()


event.register("numba:compiler_lock", _COMPILER := _Compiler())  # type: ignore[no-untyped-call]


def is_overdue(deadline: float, began: float) -> bool:
    """For work that began at `began`, on the clock of `time.monotonic`."""
    return not _COMPILER.depth and time.monotonic() > max(deadline, max(began, _COMPILER.ended) + GRACE_SECONDS)
