"""Threads, clusters of machines, growth, and tables larger than memory."""

import io
import logging
import tempfile
import tracemalloc
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from unittest.mock import patch

import polars as pl

from benchmarks.harness import cpu_seconds, in_fresh_process, markdown_table, targets, timed
from benchmarks.workloads import WORKLOADS, fitting, has_columns
from dnml.cli import run
from dnml.datasets import make_classes, make_clusters
from dnml.search.pool import open_workers
from dnml.search.settings import Settings
from dnml.search.workers import Threads

FAMILIES = {"classes": make_classes, "clusters": make_clusters}
BY_PART = """
import contextlib, io, json, sys, time
import dnml.io.tables.partitions
from dnml.cli import run
dnml.io.tables.partitions.MOST_CELLS_IN_MEMORY = int(sys.argv[3])
start = time.perf_counter()
with contextlib.redirect_stdout(io.StringIO()) as printed:
    run([*sys.argv[1:3], "--json"])
result = [json.loads(printed.getvalue())["k"], time.perf_counter() - start]
"""
LONG_JOBS = {"classes": 30, "clusters": 60, "topics": 5, "blocks": 10, "NMF": 40, "states": 20}
"""Times the usual rows."""
TEN_MINUTES = 600


@contextmanager
def _parquet_folder(make, rows):
    with tempfile.TemporaryDirectory() as folder:
        for number, part in enumerate(pl.DataFrame(make(rows, 8, 4)[0]).iter_slices(1_000_000)):
            part.write_parquet(Path(folder, f"{number}.parquet"))
        yield folder


def larger_than_memory(bench):
    rows = []
    for name, make in FAMILIES.items():
        with _parquet_folder(make, 20_000_000) as folder:
            (k, seconds), peak = in_fresh_process(BY_PART, name, folder, 0, seconds=1800)
        measured = f"peak {peak:.2f} GB, {seconds:.0f} s, K = {k}"
        rows.append((f"{name}, 20,000,000 x 8", "under 2 GB", measured, peak < 2 and k == 4))
    return "\n\n".join(["## Tables larger than memory", "A Parquet folder with 4 planted groups.", targets(*rows)])


def threads(bench):
    rows = []
    for name, times in LONG_JOBS.items():
        fitting(name)()
        one, two = (timed(fitting(name, times, n_jobs=count))[1] for count in (1, 2))
        measured = f"{one / two:.2f}x ({one:.1f} s, {two:.1f} s)"
        rows.append((f"{name}, {times} times the usual rows", "1.7x", measured, one >= 1.7 * two))
    text = "A whole default fit on two threads against one. The usual sizes are [below](#ten-times-the-data)."
    return "\n\n".join(["## Two threads", text, targets(*rows)])


@contextmanager
def _cluster(workers):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=workers, threads_per_worker=1, **options) as local, Client(local):
        yield


def _task_costs(fit):
    """The seconds of every task on one thread, by the rounds that must each end before the next starts.

    Also whether a round is a pass over the parts of a table.
    """
    rounds, plain = [], Threads.map

    def recording(self, function, items):
        results = plain(self, lambda item: timed(lambda: function(item)), items)
        is_pass = getattr(function, "func", function).__name__ in ("_drawn", "_below", "_sums")
        rounds.append(([seconds for _, seconds in results], is_pass))
        return [result for result, _ in results]

    with patch.object(Threads, "map", recording):
        _, total = timed(fit)
    return total - sum(sum(costs) for costs, _ in rounds), [own for own in rounds if own[0]]


def _on_a_hundred(name, serial, rounds, latency, per_task):
    """A larger folder has more parts and the same sample. A larger corpus makes everything longer."""
    passes, search = (sum(sum(costs) for costs, own in rounds if own == is_pass) for is_pass in (True, False))
    if passes:
        times = round((TEN_MINUTES - serial - search) / passes)
        grown = [costs * times if is_pass else costs for costs, is_pass in rounds]
    else:
        times = TEN_MINUTES / (serial + search)
        serial, grown = serial * times, [[cost * times for cost in costs] for costs, _ in rounds]
    spread = sum(max(max(costs), sum(costs) / 100) for costs in grown)
    dask = sum(latency + per_task * min(len(costs), 200) for costs in grown)
    gain = (serial + sum(map(sum, grown))) / (serial + spread + dask)
    return [name, f"{times:.0f}x", len(grown), serial, spread, dask, f"{gain:.0f}x", "yes" if gain >= 20 else "**no**"]


def workers(bench):
    with _cluster(2), open_workers(Settings()) as pool:
        few, many = (timed(lambda n=n: pool.map(abs, range(n)), 20)[1] for n in (1, 4))
    latency, per_task, runs, modelled = few, max(0.0, many - few) / 3, [], []
    for count in (1, 2):
        with _cluster(count):
            fitting("clusters")()
            model, seconds = timed(fitting("clusters", 50, n_init=150))
            runs.append((seconds, model.selection_.to_dict()["table"]))
    (one, first), (two, second) = runs
    for name, make in FAMILIES.items():
        fitting(name)()
        with _parquet_folder(make, 5_000_000) as folder, redirect_stdout(io.StringIO()):
            costs = _task_costs(partial(run, [name, folder, "--json", "--jobs", "1"]))
        modelled.append(_on_a_hundred(f"{name}, 5,000,000 x 8 in Parquet", *costs, latency, per_task))
    fitting("topics")()
    modelled.append(_on_a_hundred("topics, 6,000 documents", *_task_costs(fitting("topics", 3)), latency, per_task))
    measured = f"{one / two:.2f}x ({one:.0f} s, {two:.0f} s); {'the same' if first == second else 'another'} answer"
    header = ["measured on", "data of the long job", "rounds", "serial, s", "tasks, s", "Dask, s", "speed-up", "20x"]
    return "\n\n".join([
        "## Dask workers",
        "Clusters of 100,000 x 10 with 150 starts, on worker processes of one thread. They share two cores with the "
        "scheduler and the client.",
        targets(("two workers against one", "1.6x", measured, one >= 1.6 * two and first == second)),
        "What 100 workers would do on a job of ten minutes is worked out, not measured. Every task of a smaller job "
        "was timed on one thread, and a round takes as long as its longest task. A larger folder has more parts; a "
        f"larger corpus has longer tasks. On loopback, Dask adds {latency * 1000:.0f} ms per round and "
        f"{per_task * 1000:.1f} ms per task. Tables in memory are not split among workers, and gain far less.",
        markdown_table(header, modelled),
    ])  # fmt: skip


def _cost(fit):
    """CPU seconds, and the peak of what Python and NumPy allocate."""
    seconds = cpu_seconds(fit)
    tracemalloc.start()
    fit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def ten_times(bench):
    rows = []
    for name, (size, _, _) in WORKLOADS.items():
        fitting(name)()
        usual = _cost(fitting(name))
        rows.append([name, size, usual[0]])
        for shape in [(10, 1), (1, 10)][: 1 + has_columns(name)]:
            ratios = [large / small for large, small in zip(_cost(fitting(name, *shape)), usual, strict=True)]
            rows[-1].append("; ".join(f"**{own:.0f}x**" if own > 12 else f"{own:.1f}x" for own in ratios))
        rows[-1] += [""] * (not has_columns(name))
    return "\n\n".join([
        "## Ten times the data",
        "A whole default fit to planted data, in CPU seconds on one thread; and how time; memory grow. Memory is the "
        "peak that Python and NumPy allocate. Growth past the target of 12x is in bold.",
        markdown_table(["", "usual size", "seconds", "ten times the rows", "ten times the columns"], rows),
    ])  # fmt: skip


SECTIONS = [larger_than_memory, threads, workers, ten_times]
