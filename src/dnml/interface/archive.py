"""The .dnml file: a NumPy archive of plain arrays, with one JSON entry that says what they are."""

import json
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from dnml.errors import InputError
from dnml.io.atomic import staged
from dnml.limits import MOST_BYTES
from dnml.records import flatten, restore
from dnml.registry import FAMILIES, part_of
from dnml.version import __version__

FORMAT = 1
_LIST = "files.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, NotImplementedError)


def write_archive(path: Path, family: str, record: Any) -> None:
    arrays: dict[str, Any] = {}
    head = {"format": FORMAT, "written_by": __version__, "family": family, "content": flatten(record, arrays)}
    arrays["head"] = np.frombuffer(json.dumps(head).encode(), np.uint8)
    with staged(path.parent) as scratch, (scratch / path.name).open("wb") as stream:
        np.savez_compressed(stream, allow_pickle=False, **arrays)


def list_files(path: Path, files: Iterable[Path]) -> None:
    """Record in the archive which files beside it belong to the same result."""
    with zipfile.ZipFile(path, "a") as packed:
        names = sorted(file.relative_to(path.parent).as_posix() for file in files)
        packed.writestr(zipfile.ZipInfo(_LIST), json.dumps(names))


def listed_files(path: Path) -> set[str]:
    """Only names under the archive's own folder, since these files will be deleted."""
    try:
        with zipfile.ZipFile(path) as packed:
            names, folder = json.loads(packed.read(_LIST)), path.parent.resolve()
        inside = (name for name in names if not Path(name).anchor and ".." not in Path(name).parts)
        return {name for name in inside if (folder / name).parent.resolve().is_relative_to(folder)}
    except (*_DAMAGE, OSError):
        return set()


def read_archive(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > MOST_BYTES:
                raise InputError(f"{path} unpacks to more than {MOST_BYTES / 1e9:g} GB, the limit for one file.")
        with np.load(path, allow_pickle=False) as arrays:
            head = json.loads(arrays["head"].tobytes())
            if head["format"] > FORMAT or head["family"] not in FAMILIES:
                raise InputError(
                    f"{path} was saved by a newer dnml ({head['written_by']}, format {head['format']}). "
                    "Upgrade dnml to open it."
                )
            # The family's own records are registered when it is imported.
            part_of(head["family"], "analysis")
            return restore(head["content"], arrays)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot open {path} ({error.strerror}). Name a model.dnml file.") from None
    except (*_DAMAGE, RuntimeError, MemoryError):
        raise InputError(f"{path} is damaged, or is not a saved dnml model. Copy or fit it again.") from None
