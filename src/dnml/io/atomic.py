"""Files that appear whole or not at all."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dnml.errors import InputError


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` once the block has ended without an error."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".dnml-", dir=folder) as scratch:
            yield Path(scratch)
            written = [path for path in Path(scratch).rglob("*") if path.is_file()]
            moves = {path: folder / path.relative_to(scratch) for path in written}
            for path, target in moves.items():
                with path.open("r+b") as stream:
                    os.fsync(stream.fileno())
                target.parent.mkdir(exist_ok=True)
                if target.exists():
                    # Fail before the first move if a spreadsheet program holds a file, or it is a folder.
                    target.open("r+b").close()
            with _uninterrupted():
                for path, target in moves.items():
                    path.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder} ({error.strerror or error}). Any earlier result there is unchanged. "
            "Free some space, close programs that have its files open, or choose another folder."
        ) from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
