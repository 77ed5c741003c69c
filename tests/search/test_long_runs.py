"""Time limits, resuming, interrupts and clusters."""

import json
import logging
import os
import signal
import threading
import time
from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster
from support import answer, dnml_command, refusal, write_csv

import dnml
from dnml.datasets import make_classes, make_clusters, make_tiles
from dnml.families.classes.model.learner import LatentClasses
from dnml.mixture.model.categorical.data import prepare
from dnml.registry import FAMILIES
from dnml.search.multistart import Multistart
from dnml.search.select import select
from dnml.search.settings import Settings
from dnml.search.workers import Threads

X, _ = make_classes(300, 10, 3)


@pytest.fixture
def file(tmp_path):
    return write_csv(tmp_path / "x.csv", "abcdefghij", X)


def family():
    return LatentClasses(prepare(X.T.astype("int32"), X.max(axis=0) + 1)[0])


def interrupt_at(k, monkeypatch):
    """Also returns the sizes that get fresh starts."""
    start, started = LatentClasses.start, set()

    def watched(self, size, number, rng):
        if size.k == k:
            raise KeyboardInterrupt
        started.add(size.k)
        return start(self, size, number, rng)

    monkeypatch.setattr(LatentClasses, "start", watched)
    return started


def test_a_time_limit_gives_the_best_so_far_and_spares_a_complete_result(file, tmp_path):
    complete = answer("classes", file, "--out", tmp_path / "out")
    partial = answer("classes", file, "--out", tmp_path / "out", "--time-limit", 1e-9)
    assert (partial["partial"], complete["partial"]) == (True, False)
    assert partial["table"] == complete["table"][:1]
    assert json.loads((tmp_path / "out/result.json").read_text()) == complete
    assert json.loads((tmp_path / "out/partial/result.json").read_text()) == partial
    answer("classes", file, "--out", tmp_path / "out")
    assert not (tmp_path / "out/partial").exists()


def test_an_interrupted_run_resumes_and_ends_with_the_same_answer(file, tmp_path, monkeypatch):
    command = ["classes", file, "--traits", 0]
    expected = answer(*command)
    with monkeypatch.context() as patch:
        interrupt_at(5, patch)
        assert dnml_command(*command, "--out", tmp_path / "out").status == 130
    started = interrupt_at(None, monkeypatch)
    assert answer(*command, "--out", tmp_path / "out") == expected
    assert min(started) == 5
    assert not (tmp_path / "out/.progress").exists()


@pytest.mark.parametrize("options", [[], ["--bipartite"]])
def test_a_search_for_blocks_resumes_too(tmp_path, monkeypatch, options):
    rows, columns = np.nonzero(make_tiles(30, 30, 2, density=0.4))
    file = write_csv(tmp_path / "edges.csv", ["source", "target"], np.column_stack([rows, columns + 30]))
    plain, calls, ends_after = Threads.map, [], [np.inf]

    def counting(self, function, items):
        if len(calls) >= ends_after[0]:
            raise KeyboardInterrupt
        calls.append(len(items))
        return plain(self, function, items)

    monkeypatch.setattr(Threads, "map", counting)
    expected, whole = answer("blocks", file, *options), list(calls)
    calls[:], ends_after[0] = [], 2
    assert dnml_command("blocks", file, *options, "--out", tmp_path / "out").status == 130
    ends_after[0] = np.inf
    assert answer("blocks", file, *options, "--out", tmp_path / "out") == expected
    assert calls == whole


@pytest.mark.parametrize("change", ["seed", "data"])
def test_changed_data_or_settings_start_afresh(file, tmp_path, monkeypatch, change):
    with monkeypatch.context() as patch:
        interrupt_at(5, patch)
        dnml_command("classes", file, "--out", tmp_path / "out")
    if change == "data":
        write_csv(file, "abcdefghij", X[1:])
    command = ["classes", file, "--seed", int(change == "seed"), "--json"]
    again = dnml_command(*command, "--out", tmp_path / "out")
    assert "Starting afresh" in again.err
    assert again.out == dnml_command(*command).out


def test_ctrl_c_stops_the_workers(request):
    # A process that a shell put in the background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def progress(at):
        if at.k == 3:
            threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()

    with pytest.raises(KeyboardInterrupt):
        select(Multistart(family()), Settings(tuple(range(1, 200)), starts=2000, progress=progress))
    for thread in threading.enumerate():
        if thread.name.startswith("dnml"):
            thread.join(30)
            assert not thread.is_alive()


def test_sizes_between_rungs_are_filled_in_near_the_minimum(monkeypatch):
    monkeypatch.setattr(LatentClasses, "next_size", lambda self, k: 2 * k)
    outcome = select(Multistart(family()), Settings())
    assert outcome.k == 3
    assert [row.k for row in outcome.table] == [1, 2, 3, 4, 6, 8]


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def test_a_cluster_gives_the_local_answer(cluster, file):
    command = ["classes", file, "--k", "1-3", "--cv", 2, "--blrt", 4]
    assert answer(*command, "--scheduler", cluster.scheduler_address) == answer(*command)


@pytest.mark.parametrize("model", ["nmf", "boolean", "convolutive"])
def test_a_rank_search_gives_one_answer_on_a_cluster_and_after_resuming(cluster, model, tmp_path):
    np.save(tmp_path / "x.npy", make_tiles(40, 30, 2, density=0.4))
    command = ["rank", tmp_path / "x.npy", "--model", model, "--k", "0-2", "--max-width", 2]
    whole = answer(*command)
    assert answer(*command, "--scheduler", cluster.scheduler_address) == whole
    assert answer(*command, "--time-limit", 1e-6, "--out", tmp_path / "out")["partial"]
    assert answer(*command, "--out", tmp_path / "out") == whole


def test_an_active_client_is_used(cluster):
    model, rows = dnml.GaussianMixture(range(1, 3)), make_clusters(100, 2, 2)[0]
    local = model.fit(rows).selection_.to_dict()
    with Client(cluster) as client:
        before = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert model.fit(rows).selection_.to_dict() == local
        after = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert all(after[worker] > before[worker] for worker in before)


def test_killing_a_worker_changes_nothing(cluster):
    settings, calls = Settings((1, 2, 3, 4)), count()
    with Client(cluster, set_as_default=False) as client:
        victim = next(iter(client.run(os.getpid).values()))

    def progress(at):
        if at.k == 2 and not next(calls):
            threading.Timer(0.02, os.kill, (victim, signal.SIGKILL)).start()

    spread = select(Multistart(family()), replace(settings, scheduler=cluster.scheduler_address, progress=progress))
    assert next(calls)
    assert spread.table == select(Multistart(family()), settings).table


def test_resamples_give_one_answer_on_any_workers(cluster, file):
    command = ["classes", file, "--k", "2-4", "--starts", 2, "--resamples", 5]
    alone = answer(*command, "--jobs", 1)
    assert answer(*command, "--jobs", 3) == answer(*command, "--scheduler", cluster.scheduler_address) == alone


def test_a_search_leaves_the_settings_of_dask_alone(cluster):
    before = dask.config.get("scheduler", None)
    select(Multistart(family()), Settings(tuple(range(1, 7)), scheduler=cluster.scheduler_address))
    assert dask.config.get("scheduler", None) == before


def test_a_time_limit_keeps_the_resamples_that_ended(monkeypatch):
    now, subsample = [time.monotonic()], LatentClasses.subsample

    def slowly(self, rng):
        now[0] += 10
        if now[0] > settings.deadline:
            time.sleep(0.5)
        return subsample(self, rng)

    settings = Settings((2, 3), starts=2, jobs=1, resamples=9, time_limit=35)
    monkeypatch.setattr("dnml.search.workers.time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(LatentClasses, "subsample", slowly)
    outcome = select(Multistart(family()), settings)
    assert (outcome.k, outcome.is_partial, outcome.resampling.resamples) == (3, True, 3)


def test_a_size_is_scored_while_the_next_is_fitted(monkeypatch):
    began, start, assess = threading.Event(), LatentClasses.start, LatentClasses.assess

    def announcing(self, size, number, rng):
        if size.k == 4:
            began.set()
        return start(self, size, number, rng)

    def waiting(self, fit, stop):
        assert fit.size.k != 2 or began.wait(30)
        return assess(self, fit, stop)

    monkeypatch.setattr(LatentClasses, "start", announcing)
    monkeypatch.setattr(LatentClasses, "assess", waiting)
    assert select(Multistart(family()), Settings((1, 2, 3), jobs=4)).k == 3


def test_with_nothing_finished_the_limit_says_so_and_the_next_run_goes_on(file, tmp_path, monkeypatch):
    command, started = ["classes", file, "--k", 6, "--starts", 1], interrupt_at(None, monkeypatch)
    expected = answer(*command)
    with monkeypatch.context() as patch:
        started.clear()
        patch.setattr("dnml.search.workers.is_overdue", lambda deadline, began: 4 in started)
        assert "before any size was finished" in refusal(*command, "--time-limit", 60, "--out", tmp_path / "out")
    started.clear()
    assert answer(*command, "--out", tmp_path / "out") == expected
    assert min(started) == 4


@pytest.mark.parametrize("slow", ["dnml.families.distribution.command.read_table", "dnml.search.select.conclude"])
def test_the_limit_binds_reading_and_a_search_that_never_looks_at_the_clock(file, monkeypatch, slow):
    def stalling(*arguments):
        for _ in range(300):
            if released.wait(0.1):
                break

    released = threading.Event()
    monkeypatch.setattr(slow, stalling)
    if "conclude" in slow:
        monkeypatch.setattr("dnml.search.workers.is_overdue", lambda deadline, began: True)
    message = refusal("distribution", file, "--column", "a", "--time-limit", 0.01 if "read" in slow else 60)
    released.set()
    assert "before any size was finished" in message


@pytest.mark.parametrize("command", [*FAMILIES, "assign"])
def test_every_command_takes_a_time_limit(command):
    assert "--time-limit" in dnml_command(command, "--help").out


def test_the_limits_of_the_bootstrap_come_before_the_fit(file, monkeypatch):
    started = interrupt_at(None, monkeypatch)
    assert "100,000 replicates" in refusal("classes", file, "--blrt", 1_000_000)
    assert not started


def test_a_fit_inside_a_task_uses_local_threads(cluster):
    def fit(rows):
        from distributed import get_client

        get_client()
        return dnml.LatentClassModel(range(2, 4), n_init=1).fit(rows).n_components_

    with Client(cluster) as client:
        tasks = client.map(fit, [X, X[1:]])
        assert [task.result(timeout=120) for task in tasks] == [3, 3]
