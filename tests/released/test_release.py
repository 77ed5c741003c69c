"""Programs written against a release keep working, and what was stored with it still opens."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from released import snapshot
from sklearn.base import clone
from support import answer

import dnml

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.2.0"
RUNS, FLAGS, SIGNATURES = (json.loads((RELEASE / f"{n}.json").read_text()) for n in ("runs", "flags", "signatures"))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    snapshot.write_inputs(folder := tmp_path_factory.mktemp("inputs"))
    return folder


def test_names_and_signatures_only_grow():
    today = snapshot.signatures()
    # Unless it is set, `auto` now decides. False and True mean what they did.
    today["dnml.GaussianMixture"].append(["transforms", "KEYWORD_ONLY", "False"])
    assert SIGNATURES.keys() - today.keys() == set()
    for name, released in SIGNATURES.items():
        by_place = [parameter for parameter in released if parameter[1].startswith("POSITIONAL")]
        assert today[name][: len(by_place)] == by_place, name
        assert [parameter for parameter in released if parameter not in today[name]] == [], name
        added = [parameter for parameter in today[name] if parameter not in released]
        assert all(default is not None or kind.startswith("VAR") for _, kind, default in added), name


def test_flags_only_grow():
    today = snapshot.flags()
    assert {name: lost for name, released in FLAGS.items() if (lost := set(released) - set(today[name]))} == {}


@pytest.mark.parametrize("name", RUNS)
def test_a_named_model_and_criterion_answer_as_they_did(name, inputs):
    result, released = snapshot.run(name, inputs), RUNS[name]
    today = snapshot.essence(result)
    if name == "clusters-study":
        # Rows are now put in an order that the columns' order cannot change, so a seed draws other resamples.
        today["exact"]["shares"] = released["exact"]["shares"]
    assert today["exact"] == released["exact"]
    assert today["close"] == pytest.approx(released["close"], rel=1e-4)
    assert set(released["keys"]) - snapshot.keys_of(result) == set()


@pytest.mark.parametrize("name", RUNS)
def test_a_saved_model_opens_whole_and_assigns_as_it_did(name, inputs):
    estimator, released = dnml.load(RELEASE / f"{name}.dnml"), RUNS[name]
    stored = estimator.selection_.to_dict()
    assert snapshot.essence(stored) == {part: released[part] for part in ("exact", "close")}
    assert set(released["keys"]) - snapshot.keys_of(stored) == set()
    assert set(released["attributes"]) <= set(snapshot.attributes_of(estimator))
    assert estimator.selection_.verdict in str(estimator.selection_)
    assigned = answer("assign", RELEASE / f"{name}.dnml", inputs / snapshot.RUNS[name].split()[1])
    assert assigned.get("labels") == released["exact"]["labels"]
    for title, values in released["assigned"].items():
        assert assigned["values"][title][:5] == pytest.approx(values, abs=1e-4)


@pytest.mark.parametrize("path", sorted(RELEASE.glob("*.pickle")), ids=lambda path: path.stem)
def test_a_pickled_estimator_opens(path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("warnings.warn", lambda *_, **__: None)  # scikit-learn warns of its own other version.
        estimator = pickle.loads(path.read_bytes())
    saved = dnml.load(path.with_suffix(".dnml"))
    assert estimator.selection_.to_dict() == saved.selection_.to_dict()
    assert clone(estimator).get_params().keys() == saved.get_params().keys()


def test_an_old_name_is_not_taken_for_another_librarys_class():
    script = "import dnml.report.drawing; from dnml.models.rank import Axes; assert Axes.__module__[:4] == 'dnml'"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_pickle_and_the_generators_modules_open_in_a_fresh_process():
    script = "import pickle, sys; pickle.load(open(sys.argv[1], 'rb')); from dnml.datasets.blocks import make_blocks"
    subprocess.run([sys.executable, "-c", script, RELEASE / "clusters-mixed.pickle"], check=True)
