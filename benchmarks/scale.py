"""Threads, start-up, clusters of machines, and tables larger than memory."""

import logging
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import dnml
from benchmarks.harness import in_fresh_process, markdown_table, targets, timed
from benchmarks.workloads import WORKLOADS
from dnml.datasets import make_classes, make_clusters, penguins_path
from dnml.search.pool import open_workers
from dnml.search.settings import Settings
from dnml.search.workers import Threads

FAMILIES = {"classes": (dnml.LatentClassModel, make_classes), "clusters": (dnml.GaussianMixture, make_clusters)}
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
ONE_KERNEL = "from dnml.codes.multinomial import log_complexity; log_complexity(5.0, 3.0)"


def larger_than_memory(bench):
    rows = []
    for name, (_, make) in FAMILIES.items():
        with tempfile.TemporaryDirectory() as folder:
            for number, part in enumerate(pl.DataFrame(make(20_000_000, 8, 4)[0]).iter_slices(1_000_000)):
                part.write_parquet(Path(folder, f"{number}.parquet"))
            (k, seconds), peak = in_fresh_process(BY_PART, name, folder, 0, seconds=1800)
            first = Path(folder, "0.parquet")
            both = [in_fresh_process(BY_PART, name, first, cells, seconds=900)[0][0] for cells in (0, 10**9)]
        measured = f"peak {peak:.2f} GB, {seconds:.0f} s, K = {k}"
        rows.append((f"{name}, 20,000,000 x 8", "under 2 GB", measured, peak < 2 and k == 4))
        rows.append((f"{name}, its first million rows", "by part as in memory", f"K = {both}", both[0] == both[1]))
    return "\n\n".join(["## Tables larger than memory", "A Parquet folder with 4 planted groups.", targets(*rows)])


def _task_costs(fit):
    """The seconds of every task on one thread, grouped by the rounds that must each end before the next starts."""
    rounds, plain = [], Threads.map

    def recording(self, function, items):
        results = plain(self, lambda item: timed(lambda: function(item)), items)
        rounds.append([seconds for _, seconds in results])
        return [result for result, _ in results]

    Threads.map = recording
    try:
        _, total = timed(fit)
    finally:
        Threads.map = plain
    return total, [costs for costs in rounds if costs]


def _round_trip():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:  # noqa: SIM117
        with open_workers(Settings(scheduler=local.scheduler_address)) as workers:
            few, many = (timed(lambda n=n: workers.map(abs, range(n)), 20)[1] for n in (1, 4))
    return few, max(0.0, many - few) / 3


def speed(bench):
    rows, projections = [], []
    latency, per_task = _round_trip()
    for name, (estimator, make) in FAMILIES.items():
        X = make(20_000, 20, 5)[0]
        model = estimator(range(1, 9))
        estimator(2).fit(X[:200])
        total, rounds = _task_costs(lambda: model.set_params(n_jobs=1).fit(X))  # noqa: B023
        one, two = (timed(lambda n=n: model.set_params(n_jobs=n).fit(X), 3)[1] for n in (1, 2))  # noqa: B023
        rows.append(
            (f"two threads, {name}, 20,000 x 20", "1.7x one", f"{one / two:.2f}x ({two:.1f} s)", one >= 1.7 * two)
        )
        serial, tasks = total - sum(map(sum, rounds)), sum(map(len, rounds))
        spread = sum(max(max(costs), sum(costs) / 100) for costs in rounds)
        overhead = latency * len(rounds) + per_task * tasks
        projections.append(
            [name, total, len(rounds), tasks, serial, spread, overhead, total / (serial + spread + overhead)]
        )
    model, X = dnml.LatentClassModel(resamples=8), make_classes(2000, 15, 5)[0]
    one, two = (timed(lambda n=n: model.set_params(n_jobs=n).fit(X), 2)[1] for n in (1, 2))
    rows.append(
        ("two threads, 8 resamples of 2,000 x 15", "1.7x one", f"{one / two:.2f}x ({two:.1f} s)", one >= 1.7 * two)
    )
    commands = [[sys.executable, "-m", "dnml", "classes", penguins_path()], [sys.executable, "-c", ONE_KERNEL]]
    ours, floor = (timed(lambda c=c: subprocess.run(c, capture_output=True, check=True), 5)[1] for c in commands)
    measured = f"{ours / floor:.2f}x ({ours:.2f} s, {floor:.2f} s)"
    rows.append(("warm `dnml classes` on a small file", "2x one cached kernel", measured, ours <= 2 * floor))
    header = ["", "one thread, s", "rounds", "tasks", "serial, s", "tasks on 100, s", "Dask, s", "speed-up"]
    return "\n\n".join([
        "## Threads, start-up and clusters of machines",
        targets(*rows),
        "What 100 workers would do on the same jobs is worked out, not measured. Every task was timed on one thread, "
        f"and a round takes as long as its longest task. On loopback, Dask adds {latency * 1000:.0f} ms per round and "
        f"{per_task * 1000:.1f} ms per task.",
        markdown_table(header, projections),
    ])  # fmt: skip


def ten_times(bench):
    rows = []
    for name, (size, estimator, make) in WORKLOADS.items():
        usual, large = make(1), make(10)
        first = timed(lambda: estimator().fit(*usual), 2)[1]  # noqa: B023
        one, two = (timed(lambda n=n: _on_threads(estimator, n).fit(*large), 2)[1] for n in (1, 2))  # noqa: B023
        rows.append([name, size, first, two, f"{one / two:.1f}x" if two > 0.5 else ""])
    return "\n\n".join([
        "## Each family at a usual size, and at ten times that",
        "Seconds for a whole fit at default settings on planted data, with ten times the rows, documents or nodes. The "
        "last column compares two threads with one, where the larger fit takes over half a second.",
        markdown_table(["", "usual size", "seconds", "at ten times", "two threads"], rows),
    ])  # fmt: skip


def _on_threads(estimator, threads):
    return estimator(n_jobs=threads) if "n_jobs" in estimator().get_params() else estimator()


def report_size(bench):
    rows = []
    for name, (estimator, make) in FAMILIES.items():
        model = estimator(range(1, 7), n_jobs=1).fit(make(100_000, 8, 4)[0])
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            model.write_report(folder)
            seconds, size = time.process_time() - start, Path(folder, "report.html").stat().st_size
        measured = f"{size / 1e6:.2f} MB; the folder takes {seconds:.1f} CPU s"
        rows.append((f"{name}, 100,000 x 8", "under 5 MB", measured, size < 5e6))
    return "\n\n".join(["## The size of a report", "`report.html` for 4 planted groups.", targets(*rows)])


SECTIONS = [larger_than_memory, report_size, speed, ten_times]
