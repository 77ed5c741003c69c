"""A result folder holds one whole result, whatever happens while it is written."""

import errno
import os
import shutil
import signal
import threading
import time
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pandas as pd
import pytest

import dnml
from dnml.datasets import make_classes
from dnml.interface import folder


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Two models, each with the folder that it writes. The user has files in both."""
    frame = pd.DataFrame(make_classes(60, 4, 2)[0], columns=["a\uffffb", "c\x01", "d", "e"])
    models = [dnml.LatentClassModel(sizes, n_init=1).fit(frame) for sizes in (range(1, 3), 1)]
    folders = [tmp_path_factory.mktemp("out") for _ in models]
    for model, out in zip(models, folders, strict=True):
        model.write_report(out)
        (out / "tables/mine.csv").write_text("mine")
    return models, folders


@pytest.fixture
def out(results, tmp_path, monkeypatch):
    """It holds the first result."""
    # Drawing is slow, and done once.
    drawn = [{path.stem: path.read_text("utf-8") for path in own.glob("figures/*")} for own in results[1]]
    names = [{own.name for own in model.selection_.all_exhibits} for model in results[0]]
    monkeypatch.setattr("dnml.report.page.figures_of", lambda shown: drawn[names.index({own.name for own in shown})])
    return shutil.copytree(results[1][0], tmp_path / "out")


def contents(out):
    return {path.relative_to(out): path.is_file() and path.read_bytes() for path in out.rglob("*")}


def at_move(number, action, monkeypatch):
    replace, moves = Path.replace, count()
    monkeypatch.setattr(Path, "replace", lambda *paths: (next(moves) == number and action()) or replace(*paths))


def test_every_figure_is_valid_xml(results):
    figures = list(results[1][0].glob("figures/*.svg"))
    assert {fromstring(path.read_bytes()).tag for path in figures} == {"{http://www.w3.org/2000/svg}svg"}


@pytest.mark.parametrize("move", [1, 4, 12, 16])
def test_a_failed_move_is_undone(results, out, monkeypatch, move):
    def fail():
        raise OSError(errno.EACCES, "Permission denied")

    at_move(move, fail, monkeypatch)
    with pytest.raises(dnml.InputError, match="unchanged"):
        results[0][1].write_report(out)
    assert contents(out) == contents(results[1][0])


def test_a_signal_waits_for_the_last_move(results, out, monkeypatch, request):
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGTERM, before))
    at_move(4, lambda: signal.raise_signal(signal.SIGTERM), monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        results[0][1].write_report(out)
    assert contents(out) == contents(results[1][1])


def test_two_writers_take_turns(results, out, monkeypatch):
    second = threading.Thread(target=results[0][1].write_report, args=[out])
    at_move(4, lambda: second.start() or time.sleep(0.3), monkeypatch)
    results[0][0].write_report(out)
    second.join()
    assert contents(out) == contents(results[1][1])


def test_any_further_file_of_a_result_and_the_scratch_of_a_killed_run_go(results, out, monkeypatch):
    save = folder.save_result
    with monkeypatch.context() as patch:
        patch.setattr(folder, "save_result", lambda own, path: path.with_name("more.txt").touch() or save(own, path))
        results[0][0].write_report(out)
    assert (out / "more.txt").exists()
    os.makedirs(out / ".dnml-result-killed/new")
    results[0][1].write_report(out)
    assert contents(out) == contents(results[1][1])
