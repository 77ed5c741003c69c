"""Help that many tests share."""

import csv
import io
import json
import os
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from dnml.cli import run

REAL_DATA = Path(os.environ.get("DNML_DATA", "data"))


class Case(NamedTuple):
    """What the contract test needs of a family. Each writer takes a folder and returns the input file."""

    planted: Callable[[Path], Path]
    k: int
    noise: Callable[[Path], Path]
    smallest: int = 1
    options: tuple[str, ...] = ()
    rows: int | None = None
    """Of the planted input; None if the family says nothing about single rows."""
    takes_k: bool = True
    takes_jobs: bool = True


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def dnml_command(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = run([str(argument) for argument in arguments])
    return Ran(status, out.buffer.getvalue().decode(), err.getvalue())


def answer(*arguments):
    """The JSON of a command that must succeed."""
    ran = dnml_command(*arguments, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out, parse_constant=lambda word: pytest.fail(f"{word} in the JSON"))


def refusal(*arguments):
    """The message of a command that must blame its input."""
    ran = dnml_command(*arguments)
    assert (ran.status, ran.out) == (2, ""), ran
    return ran.err


def write_csv(path, header, rows):
    with open(path, "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *rows])
    return path


def real_data(name):
    if not (REAL_DATA / name).exists():
        pytest.skip(f"{name} is public data that the project does not ship; set DNML_DATA to its folder")
    return REAL_DATA / name
