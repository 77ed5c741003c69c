"""Files that appear whole or not at all."""

import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from dnml.errors import InputError

_SCRATCH, _LOCKED_SCRATCH = ".dnml-", ".dnml-result-"
_ENDING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def staged(folder: Path, stale: Collection[str] = (), prefix: str = _SCRATCH) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` once the block has ended without an error.

    The files that `stale` names by then are removed in the same step. If any move fails, all are undone.
    """
    with _blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(mkdtemp(prefix=prefix, dir=folder))
        try:
            (new := scratch / "new").mkdir()
            yield new
            written = sorted(path.relative_to(new) for path in new.rglob("*") if path.is_file())
            for name in written:
                with (new / name).open("r+b") as stream:
                    os.fsync(stream.fileno())
                if (folder / name).exists():
                    # Fail before the first move if a file is read-only, is held by a spreadsheet, or is a folder.
                    (folder / name).open("r+b").close()
            # All old files leave before a new one comes, so that not even a kill leaves a mix. Those at the top may
            # list the others, so they leave last and come first.
            leaving = {*map(Path, stale), *(written if stale or len(written) > 1 else ())}
            old = sorted((name for name in leaving if (folder / name).is_file()), key=_depth, reverse=True)
            moves = [(folder / name, scratch / "old" / name) for name in old]
            with _uninterrupted():
                _move_all([*moves, *((new / name, folder / name) for name in sorted(written, key=_depth))])
                for emptied in sorted({parent for name in leaving for parent in name.parents[:-1]}, reverse=True):
                    with suppress(OSError):
                        (folder / emptied).rmdir()
                shutil.rmtree(scratch, ignore_errors=True)
        finally:
            if any(path.is_file() for path in (scratch / "old").rglob("*")):
                raise InputError(f"Writing to {folder} failed. Some of its earlier files are now in {scratch / 'old'}.")
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def staged_alone(folder: Path, stale: Collection[str]) -> Iterator[Path]:
    """As `staged`, but other such writers wait. So any scratch that one of them left is that of a killed run."""
    with _blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            with staged(folder, stale, _LOCKED_SCRATCH) as scratch:
                yield scratch
            for left in folder.glob(f"{_LOCKED_SCRATCH}*"):
                shutil.rmtree(left, ignore_errors=True)


def _depth(name: Path) -> int:
    return len(name.parts)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    with ExitStack() as undo:
        for source, target in moves:
            for parent in reversed([parent for parent in target.parents if not parent.exists()]):
                parent.mkdir()
                undo.callback(parent.rmdir)
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder} ({error.strerror or error}). Any earlier result there is unchanged. "
            "Free some space, close programs that have its files open, or choose another folder."
        ) from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system drops this lock when the process ends, and no file of it stays in the folder."""
    with ExitStack() as stack:
        if sys.platform == "win32":
            while True:
                with suppress(FileExistsError):
                    stack.callback(os.close, os.open(folder / ".dnml-lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY))
                    break
                time.sleep(0.1)
        else:
            import fcntl

            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            # Some network drives have no locks.
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A signal to end takes effect after the block."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard: list[int] = []
    before = {own: signal.signal(own, lambda number, _: heard.append(number)) for own in _ENDING}
    try:
        yield
    finally:
        for own, handler in before.items():
            signal.signal(own, signal.SIG_DFL if handler is None else handler)
        for number in heard[:1]:
            signal.raise_signal(number)
