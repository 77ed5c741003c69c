import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from scipy.special import expit
from support import answer, refusal, write_csv

import dnml
from dnml.datasets import make_classes, make_traits
from dnml.families.classes.model.graded import AnswerOrder, Graded
from dnml.mixture.model.categorical.data import prepare
from dnml.mixture.model.categorical.em import expected_counts
from dnml.numerics.stop import never_stop

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def frame_of(answers):
    return pd.DataFrame(answers).add_prefix("q")


@pytest.fixture(scope="module")
def scale():
    answers, _, traits = make_traits(400, 6)
    return frame_of(answers), traits[:, 0], dnml.LatentClassModel().fit(frame_of(answers))


def test_one_trait_is_a_continuum(scale):
    frame, trait, model = scale
    result, plain = model.selection_.to_dict(), dnml.LatentClassModel(traits=0).fit(frame)
    assert (model.structure_, model.traits_, result["k"], result["choices"][result["criterion"]]) == (
        "continuum",
        1,
        1,
        1,
    )
    assert result["plain_k"] == plain.n_components_ > 1
    saving = f"{result['nats_saved']:.0f} nats over the best plain model, which has {plain.n_components_}"
    assert saving in model.selection_.verdict
    assert np.corrcoef(model.trait_scores(frame)[:, 0], trait)[0, 1] > 0.85
    assert model.predict_proba(frame).shape == (400, 1)
    assert model.sample(4000)[0].mean(axis=0) == pytest.approx(frame.mean().to_numpy(), abs=0.1)


def test_a_named_criterion_or_a_single_size_fits_plain_classes(scale):
    for options in ({"criterion": "bic", "n_components": range(1, 4)}, {"n_components": 2}):
        assert dnml.LatentClassModel(**options).fit(scale[0]).structure_ == "classes"
    assert "a continuum fits better" in dnml.LatentClassModel(range(3, 5)).fit(scale[0]).selection_.verdict


@pytest.mark.parametrize(("traits", "structure"), [(0, "classes"), (1, "both")])
def test_planted_classes_stand(traits, structure):
    answers, labels, _ = make_traits(400, 12, traits, 2, n_categories=3, separation=2)
    model = dnml.LatentClassModel(range(1, 5)).fit(answers)
    assert (model.structure_, model.n_components_, model.traits_) == (structure, 2, traits)
    assert max(np.mean(model.labels_ == labels), np.mean(model.labels_ != labels)) > 0.9
    assert model.predict_proba(answers).mean(axis=0) == pytest.approx(model.weights_, abs=0.01)


def test_favouring_the_ends_of_the_scale_is_no_kind():
    rng = default_rng(0)
    latent = 1.5 * rng.normal(size=(800, 1)) + rng.logistic(size=(800, 8))
    answers = np.digitize(latent * rng.choice([1, 2.5], (800, 1)), [-3, -1, 1, 3])
    result = dnml.LatentClassModel(traits=1).fit(answers).selection_
    assert (result.k, result.keys["components"]) == (1, 2)


@pytest.mark.parametrize(("traits", "k", "nodes"), [(1, 1, 201), (1, 2, 201), (2, 1, 51), (3, 1, 23)])
def test_the_likelihood_is_that_of_brute_force_quadrature(traits, k, nodes):
    answers = make_traits(120, 9, traits, k, n_categories=3)[0].astype(float)
    answers[default_rng(0).random(answers.shape) < 0.1] = np.nan
    model = dnml.LatentClassModel(k, traits=traits).fit(answers)
    keys, grid = model.selection_.keys, np.linspace(-5.5, 5.5, nodes)
    points = np.stack(np.meshgrid(*[grid] * traits), axis=-1).reshape(-1, traits)
    density = np.exp(-np.square(points).sum(axis=1) / 2)
    rows = np.zeros(len(answers))
    for group, share in enumerate(model.weights_):
        chances = np.ones((len(answers), len(points)))
        for name, given in zip(model.columns_, answers.T, strict=True):
            cuts = np.r_[-np.inf, np.array(keys["thresholds"][name])[:, group], np.inf]
            table = np.diff(expit(cuts[:, None] - points @ keys["slopes"][name]), axis=0)
            chances[~np.isnan(given)] *= table[given[~np.isnan(given)].astype(int)]
        rows += share * chances @ density / density.sum()
    assert model.selection_.table[0].log_likelihood == pytest.approx(np.log(rows).sum(), abs=0.1)
    assert model.score_samples(answers) == pytest.approx(np.log(rows), abs=0.03)


def test_the_gradient_is_that_of_the_likelihood():
    rng, levels = default_rng(0), np.array([4, 3, 2, 3])
    order = AnswerOrder(levels, np.array([2, -1, 0, 1, -1, -1, -1, 1, 0, 0, 2, 1]))
    model = Graded(order, rng.normal(size=(2, 13)), rng.normal(size=(4, 2)), rng.normal(size=(2, 4)))
    data, lattice = prepare(rng.integers(-1, levels[:, None], (4, 60)).astype(np.int32), levels)[0], model.lattice()

    def expect(model):
        return expected_counts(data.cells, data.weights, model.curves(lattice).table, never_stop())

    assert np.add.reduceat(model.probabilities(lattice), [0, 4, 7, 9]) == pytest.approx(1)
    gradients = model.gradient(lattice, model.curves(lattice), expect(model)[0])
    for name, gradient in zip(("logits", "slopes", "shifts"), gradients, strict=True):
        step = 1e-4 * rng.normal(size=gradient.shape)
        up, down = (expect(replace(model, **{name: getattr(model, name) + sign * step}))[1] for sign in (1, -1))
        assert (up - down) / 2 == pytest.approx(np.vdot(gradient, step), rel=1e-3)


def test_every_way_to_give_the_order_gives_one_fit(scale):
    frame, words = scale[0], ["meh", "fine", "nice", "great", "wow"]
    unknown = frame.map(words.__getitem__)
    ways = [
        (frame.map(AGREEMENT.__getitem__), None), (unknown, words), (unknown, ",".join(words)),
        (unknown.astype(pd.CategoricalDtype(words, ordered=True)), None), (frame.map("abcde".__getitem__), True),
        (frame.map("abcde".__getitem__), "q0:q5"),
    ]  # fmt: skip
    for table, ordinal in ways:
        model = dnml.LatentClassModel(1, traits=1, ordinal=ordinal).fit(table)
        assert model.loadings_ == pytest.approx(scale[2].loadings_, abs=0.01)
    assert list(dnml.LatentClassModel(2).fit(ways[0][0]).selection_.keys["probabilities"]["q0"]) == AGREEMENT
    assert any("`ordinal`" in note for note in dnml.LatentClassModel(range(1, 3)).fit(unknown).selection_.notes)


def test_a_continuum_from_file_to_new_rows(tmp_path):
    answers, _, traits = make_traits(500, 6)
    rng, words = default_rng(1), np.array(AGREEMENT, object)[answers]
    words[rng.random(words.shape) < 0.05], words[rng.random(words.shape) < 0.05] = "Don't know", ""
    age = 0.6 * traits[:, 0] + 0.8 * rng.normal(size=500)
    rows = np.column_stack([words, age, rng.integers(60, 180, 500)])
    file = write_csv(tmp_path / "x.csv", [*"abcdef", "age", "perwt"], rows)
    study = ["--weights", "perwt", "--covariates", "age", "--outcomes", "age", "--resamples", 1, "--k", "1-4"]
    result = answer("classes", file, *study, "--out", tmp_path / "out")
    assert (result["structure"], result["resampling"]["shares"]) == ("continuum", {"1": 1.0})
    for role in ("trait_covariates", "trait_outcomes"):
        assert result[role][0]["low"] < 0.6 < result[role][0]["high"] < 0.8
    assert "500 respondents" in dnml.load(tmp_path / "out").selection_.methods
    with open(tmp_path / "out/assignments.csv") as stream:
        written = [float(row["trait_0"]) for row in csv.DictReader(stream)]
    assert answer("assign", tmp_path / "out", file)["values"]["trait_0"] == pytest.approx(written)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--traits", 4], "0 to 3"), (["--traits", 3], "cannot identify"), (["--traits", 1, "--blrt", 5], "bootstrap"),
        (["--ordinal", "lo,hi"], "names no item"), (["--k", 2, "--covariates", "e", "--reference", 2], "0 to 1"),
    ],
)  # fmt: skip
def test_impossible_requests_are_named(tmp_path, options, words):
    assert words in refusal("classes", write_csv(tmp_path / "x.csv", "abcde", make_traits(80, 5)[0]), *options)


def test_covariates_have_intervals_a_reference_and_a_warning():
    answers, labels = make_classes(400, 10, 3)
    frame = frame_of(answers).assign(age=labels + 2 * default_rng(0).normal(size=400), site=labels == 0)
    fits = (dnml.LatentClassModel(3, covariates="age", ignore="site", reference=r).fit(frame) for r in (0, 1))
    first, second = (pd.DataFrame(fit.selection_.keys["covariates"][1::2]).set_index("group") for fit in fits)
    assert second.coefficient[0] == pytest.approx(-first.coefficient[1], abs=1e-4)
    assert (second.low[0], second.high[0]) == pytest.approx((1 / first.high[1], 1 / first.low[1]), rel=1e-3)
    separated = dnml.LatentClassModel(3, covariates="site", ignore="age").fit(frame).selection_
    assert any(note.startswith("Separation") for note in separated.notes)
    assert max(separated.keys["covariates"], key=lambda row: row["standard_error"])["odds_ratio"] is None


def test_whole_weights_are_counts_only_in_a_table_of_patterns(scale):
    people = scale[0].iloc[:, :3]
    patterns = people.value_counts().rename("w").reset_index()
    for table, kind in ((patterns, "as counts"), (people.assign(w=np.arange(400) % 3 + 1), "as sampling weights")):
        assert kind in dnml.LatentClassModel(1).fit(table, sample_weight="w").selection_.methods
