"""What every benchmark uses: peers, clocks, memory, and Markdown tables."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
PEER_PACKAGES = {"mclust": "r-mclust", "polca": "r-polca", "maptpx": "r-maptpx", "graph-tool": "graph-tool-base"}


@dataclass(frozen=True)
class Bench:
    data: Path
    """The folder of public data sets."""
    peers: Path
    """Where each peer from conda-forge gets an environment of its own."""

    def peer(self, name: str, script: str, *arguments: object, seconds: float) -> str | None:
        """What an R script (Python, for graph-tool) prints, or None if it ran out of time."""
        prefix = self.peers / name
        if not prefix.exists():
            create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", PEER_PACKAGES[name]]
            subprocess.run(create, check=True)
        program = [prefix / "bin/python", "-c"] if name == "graph-tool" else [prefix / "bin/Rscript", "-e"]
        return _output([*program, script, *arguments], seconds)

    def save_figure(self, figure, name: str, description: str) -> str:
        """Returns the Markdown that shows it."""
        (ROOT / "docs/figures").mkdir(exist_ok=True)
        figure.savefig(ROOT / f"docs/figures/{name}.png", dpi=90)
        return f"![{description}](figures/{name}.png)"


def in_fresh_process(script: str, *arguments: object, seconds: float) -> tuple[object, float] | None:
    """A Python script's `result` variable and its peak memory in GB, or None if it ran out of time."""
    report = (
        "\nimport json\npeak = [line for line in open('/proc/self/status') if line.startswith('VmHWM')]"
        "\nprint(json.dumps([result, int(peak[0].split()[1]) * 1024 / 1e9]))"
    )
    printed = _output([sys.executable, "-c", script + report, *arguments], seconds)
    return None if printed is None else tuple(json.loads(printed.splitlines()[-1]))


def timed(task: Callable[[], object], repeats: int = 1) -> tuple[object, float]:
    """Its result, and the least of its wall times in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = task()
        times.append(time.perf_counter() - start)
    return result, min(times)


def cpu_timed(task: Callable[[], object]) -> tuple[object, float]:
    start = time.process_time()
    return task(), time.process_time() - start


def cpu_seconds(task: Callable[[], object], repeats: int = 1) -> float:
    """The least of its times, over all threads."""
    return min(cpu_timed(task)[1] for _ in range(repeats))


def benefit(chosen: Sequence[int], true: Sequence[int] | int) -> float:
    """The mean of max(0, 1 - |chosen - true| / 2), as in Yamanishi et al. (2019)."""
    return float(np.maximum(0, 1 - np.abs(np.subtract(chosen, true)) / 2).mean())


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def targets(*rows: tuple[str, str, str, bool]) -> str:
    """Each row is what was measured, its target, the measurement, and whether that meets the target."""
    return markdown_table(
        ["", "target", "measured", "met"], [(*row[:3], "yes" if row[3] else "**no**") for row in rows]
    )


def _output(command: Sequence[object], seconds: float) -> str | None:
    try:
        ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=seconds, cwd=ROOT)
    except subprocess.TimeoutExpired:
        return None
    if ran.returncode:
        raise RuntimeError(ran.stderr[-2000:])
    return ran.stdout
