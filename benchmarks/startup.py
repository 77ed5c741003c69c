"""What the first run of each command costs."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.harness import markdown_table, timed
from dnml import datasets as made


def small_inputs():
    """Each command's table, and its further arguments."""
    rows, target = made.make_regression()[:2]
    edges = pd.DataFrame(dict(zip(("source", "target"), made.make_blocks()[0].nonzero(), strict=True)))
    tables = {
        "classes": made.make_classes()[0], "clusters": made.make_clusters()[0],
        "topics": pd.DataFrame({"text": made.make_texts()[0]}), "blocks": edges[edges.source < edges.target],
        "rank": made.make_factors(), "regress": pd.DataFrame(rows).add_prefix("x").assign(y=target),
        "dependencies": made.make_ring()[0], "histogram": made.make_histogram(), "order": made.make_autoregression(),
        "changes": made.make_changes(), "states": made.make_states()[0], "distribution": made.make_distribution(),
    }  # fmt: skip
    for name, table in tables.items():
        frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table).add_prefix("x")
        yield name, frame, ["--target", "y"] * (name == "regress")


def _run(cache, *arguments):
    """Seconds on the clock, and whether it compiled."""
    command, place = [sys.executable, "-m", "dnml", *arguments], os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    place.pop("PYTHONDONTWRITEBYTECODE", None)
    ran, seconds = timed(lambda: subprocess.run(command, env=place, capture_output=True, text=True, check=True))
    return seconds, "Compiling" in ran.stderr


def first_runs(bench):
    rows, unprepared = [], []
    with tempfile.TemporaryDirectory() as folder:
        preparing = _run(prepared := Path(folder, "prepared"), "compile")[0]
        for name, frame, further in small_inputs():
            frame.to_csv(file := Path(folder, f"{name}.csv"), index=False)
            first = _run(Path(folder, name), name, file, *further)[0]
            later, has_compiled = zip(*(_run(prepared, name, file, *further) for _ in range(2)), strict=True)
            unprepared += [name] * any(has_compiled)
            ratio = first / min(later)
            rows.append([name, first, min(later), f"{ratio:.1f}x", "yes" if ratio <= 6 else "**no**"])
    return "\n\n".join([
        "## The first run",
        f"Each command on a small planted file, with an empty cache and with a full one. `dnml compile` takes "
        f"{preparing:.0f} s, after which {', '.join(unprepared) or 'none of these runs'} compiled anything.",
        markdown_table(["", "first, s", "later, s", "ratio", "within the target of 6x"], rows),
    ])  # fmt: skip


SECTIONS = [first_runs]
