"""One declaration serves the command, the estimator, the saved model and the reference."""

import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import answer, refusal

import dnml
from dnml.datasets import make_blocks, make_clusters, penguins_path
from dnml.registry import FAMILIES

X = make_clusters(60, 3, 2)[0]
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", [name for listed in FAMILIES.values() for name in listed.estimators])
def test_a_docstring_lists_every_parameter_and_no_flag(name):
    estimator = getattr(dnml, name)
    parameters = estimator.__doc__.split("Parameters\n")[1].split("Attributes\n")[0]
    assert set(re.findall(r"(?m)^(\w+) : ", parameters)) == set(estimator().get_params())
    assert not re.search(r"--[a-z]", estimator.__doc__)


def test_the_reference_is_current():
    script = runpy.run_path(str(ROOT / "tools/options_page.py"))
    assert (ROOT / "docs/options.md").read_text("utf-8") == script["page"](), "Run python tools/options_page.py"


@pytest.mark.parametrize(
    ("estimator", "data", "expected"),
    [
        (dnml.GaussianMixture(n_folds=1), X, "`n_folds`"),
        (dnml.GaussianMixture(500), X, "`n_components`"),
        (dnml.GaussianMixture(), X[:1], "at least 2 are needed."),
        (dnml.LatentClassModel(), pd.DataFrame(X, columns=list("abc")), "`dnml.GaussianMixture`"),
        (dnml.NMF(), X, "`dnml.PCA`"),
        (dnml.NMF(noise="poisson"), np.abs(X), "noise='gaussian'"),
        (dnml.Histogram(), X, "`column`"),
        (dnml.Autoregression(horizon=0), X[:, 0], "`horizon`"),
        (dnml.BlockModel(), np.abs(X), "bipartite=True"),
        (dnml.BlockModel(cells="a"), make_blocks(30)[0], "`cells` needs"),
        (dnml.TopicModel(min_df=-1), ["a b"], "`min_df`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_in_python_name_parameters(estimator, data, expected):
    with pytest.raises(dnml.InputError) as caught:
        estimator.fit(data)
    assert expected in str(caught.value)
    assert "--" not in str(caught.value)


def test_errors_of_a_command_name_flags():
    assert "--cv" in refusal("clusters", penguins_path(), "--cv", 1)
    assert "--k" in refusal("clusters", penguins_path(), "--k", 500)


def test_notes_in_python_name_parameters():
    notes = dnml.GraphicalModel().fit(np.random.default_rng(0).normal(size=(20, 12))).selection_.notes
    assert "Few rows can prove few edges. To predict, method='lnml-pairwise' also keeps doubtful ones." in notes


def test_a_command_saves_what_was_requested_and_not_what_was_chosen(tmp_path):
    options = ["--k", "2-3", "--cv", "2", "--blrt", "3", "--weight-kind", "sampling", "--columns", "island,sex,species"]
    answer("classes", penguins_path(), *options, "--out", tmp_path / "classes")
    saved = dnml.load(tmp_path / "classes")
    assert (saved.n_components, saved.n_folds, saved.blrt, saved.weight_kind) == ((2, 3), 2, 3, "sampling")
    answer("rank", penguins_path(), "--second-view", "body_mass_g", "--out", tmp_path / "cca")
    assert dnml.load(tmp_path / "cca").second_view == ["body_mass_g"]
