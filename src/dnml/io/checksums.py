"""The SHA-256 of an input, as `sha256sum` gives it."""

import hashlib
import os
from pathlib import Path


def checksum_of(path: Path, without: Path | None = None) -> str | None:
    """None for what cannot be read twice, such as a pipe.

    That of a folder is of the lines "CHECKSUM  NAME" of its files by name, leaving out hidden ones and `without`.
    """
    try:
        if path.is_file():
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
        if not path.is_dir():
            return None
        files = {own.relative_to(path).as_posix(): own for own in path.rglob("*") if own.is_file()}
        lines = (
            f"{checksum_of(own)}  {name}\n"
            for name, own in sorted(files.items())
            if "/." not in f"/{name}" and not (without and own.resolve().is_relative_to(without.resolve()))
        )
        return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()
    except OSError:
        return None
