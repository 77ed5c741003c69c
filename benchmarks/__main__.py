"""Rerun benchmarks and rewrite their sections of docs/benchmarks.md.

python -m benchmarks --data FOLDER                  all of them
python -m benchmarks --data FOLDER topics           one module
python -m benchmarks --data FOLDER topics.speed     one section
"""

import argparse
import os
import platform
import re
from importlib import import_module
from pathlib import Path

from benchmarks.harness import ROOT, Bench
from dnml.registry import FAMILIES

PAGE = ROOT / "docs/benchmarks.md"
MODULES = [*FAMILIES, "published", "analyst", "files", "startup", "scale"]
"""Each lists its SECTIONS: functions from a Bench to Markdown that starts with a heading."""
OVERVIEW = "overview"
"""The one section that is written by hand, from the others."""

INTRODUCTION = """\
# Benchmarks

`make benchmarks DATA=folder` reruns everything and rewrites this page. The folder holds the public data sets that
the sections name, which the project does not ship. Peers run in the same run as dnml, under a time limit; those from
conda-forge need `micromamba`. Times leave out the one-off compilation. *Benefit* is the mean of
max(0, 1 - |chosen - true| / 2), and known labels are not always the groups that the data support, so 1 is out of reach.

Machine: {processor}, {cores} cores, {system}, Python {python}.
"""


def rewrite(key: str, text: str) -> None:
    parts = re.split(r"<!-- (\S+) -->\n", PAGE.read_text()) if PAGE.exists() else [""]
    sections = dict(zip(parts[1::2], parts[2::2], strict=True)) | {key: text}
    order = sorted(sections, key=lambda key: ([OVERVIEW, *MODULES].index(key.split(".")[0]), key))
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    introduction = INTRODUCTION.format(
        processor=processor[1] if processor else platform.machine(),
        cores=len(os.sched_getaffinity(0)),
        system=platform.system(),
        python=platform.python_version(),
    )
    PAGE.write_text("\n".join([introduction, *(f"<!-- {key} -->\n{sections[key].strip()}\n" for key in order)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", default=MODULES)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peers", type=Path, default=ROOT / "benchmarks/.peers")
    given = parser.parse_args()
    bench = Bench(given.data.resolve(), given.peers.resolve())
    for name in given.names:
        module, _, only = name.partition(".")
        for section in import_module(f"benchmarks.{module}").SECTIONS:
            if only in ("", section.__name__):
                print(text := section(bench), flush=True)
                rewrite(f"{module}.{section.__name__}", text)


if __name__ == "__main__":
    main()
