"""What a fresh process loads and compiles."""

import os
import subprocess
import sys

import pytest
from support import answer, refusal

import dnml
from dnml.datasets import penguins_path
from dnml.registry import FAMILIES, head_start_of

SCRIPT = """
import sys
from dnml.cli import run
for command in sys.argv[1:]:
    assert run(command.split("|")) == 0
print("loaded:", *sorted({"numba", "sklearn", "matplotlib", "pandas", "polars"} & set(sys.modules)))
"""
HEAD_START = """
import gc, runpy, sys
from dnml.numerics.kernel import Kernel
from dnml.registry import head_start_of, part_of
def built():
    return {(own, kinds) for own in gc.get_objects() if type(own) is Kernel for kinds in own.compiled.signatures}
runpy.run_module(head_start_of(sys.argv[1]), run_name="__main__")
early = built()
for own, _ in early:
    own.compiled.overloads.clear()
    own.compiled._clear()
part_of(sys.argv[1], "rehearsal").rehearse()
print(len(early), len(early - built()))
"""


def fresh(*commands):
    ran = subprocess.run([sys.executable, "-c", SCRIPT, *commands], capture_output=True, text=True, check=True)
    return ran.stdout.splitlines()[-1].split()[1:], ran.stderr


def test_help_loads_nothing_heavy():
    assert fresh("--help", *(f"{name}|--help" for name in [*FAMILIES, "assign"])) == ([], "")


@pytest.mark.parametrize("command", ["classes", "clusters"])
def test_a_later_run_compiles_nothing_and_needs_no_scikit_learn(command):
    answer(command, penguins_path(), "--k", "1-3")
    assert fresh(f"{command}|{penguins_path()}|--k|1-3") == (["numba", "polars"], "")


def test_the_run_that_compiles_says_so_and_gives_the_later_answer(tmp_path):
    command = [sys.executable, "-m", "dnml", "clusters", penguins_path(), "--json"]
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "capture_output": True, "text": True}
    first, later = (subprocess.run(command, check=True, **options) for _ in range(2))
    assert ("Compiling" in first.stderr, later.stderr) == (True, "")
    assert first.stdout == later.stdout


@pytest.mark.parametrize("family", [name for name in FAMILIES if head_start_of(name)])
def test_a_head_start_compiles_only_what_a_fit_calls(family):
    ran = subprocess.run([sys.executable, "-c", HEAD_START, family], capture_output=True, text=True, check=True)
    early, unused = map(int, ran.stdout.split())
    assert (early > 0, unused) == (True, 0)


def test_every_public_name_loads():
    assert [name for name in dnml.__all__ if getattr(dnml, name).__doc__ is None] == []


def test_after_compile_a_command_has_nothing_left_to_compile(tmp_path):
    place, dnml_ = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, [sys.executable, "-m", "dnml"]
    prepared = subprocess.run([*dnml_, "compile", "dependencies"], env=place, capture_output=True, text=True)
    assert prepared.stdout == "dnml dependencies is ready.\n"
    first = subprocess.run([*dnml_, "dependencies", penguins_path()], env=place, capture_output=True, text=True)
    assert (first.returncode, first.stderr) == (0, "")
    assert "clusters" in refusal("compile", "clusterz")
