"""Topics: is the number right, and how long does it take?"""

import itertools
import warnings

import numpy as np
import tomotopy
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

from benchmarks.harness import Bench, benefit, in_fresh_process, markdown_table, targets, timed
from benchmarks.topic_corpora import counted, drawn_afresh, maptpx, subset, suite, tomotopy_trained
from benchmarks.topic_themes import ranges, short_texts, time_and_memory
from dnml import TopicModel
from dnml.datasets import make_topics

SHOWN = ["dnml-coarse", "dnml-soft", "dnml", "dnml-sampled", "lsc", "aic", "bic", "laplace", "elbo"]
PUBLISHED = {
    "DNML": [2, 3, 4, 5, 7], "AIC": [7, 4, 9, 7, 7], "Laplace": [8, 4, 8, 9, 5], "ELBO": [3, 4, 4, 4, 3],
    "CV": [9, 1, 3, 7, 1], "HDP": [80, 98, 94, 92, 98],
}  # fmt: skip

_WHOLE = """
import sys, time, pandas, dnml
texts = pandas.read_csv(sys.argv[1], sep="\\t", keep_default_na=False).text
dnml.TopicModel(3).fit(texts[:50])
start = time.perf_counter()
model = dnml.TopicModel([5, 10, 20, 40, 60, 80, 100]).fit(texts)
result = [time.perf_counter() - start, model.n_components_, model.selection_.choices["dnml-soft"]]
"""


def choices(counts, sizes=None, **options) -> dict[str, int]:
    model = TopicModel(sizes, n_jobs=1, **options).fit(counts)
    return {"default": model.n_components_, **model.selection_.choices}


def labelled(bench: Bench) -> str:
    corpora = drawn_afresh(bench.data, 30)
    true, ours = [corpus.k for corpus in corpora], [choices(corpus.counts) for corpus in corpora]
    runs = [maptpx(bench, corpus.counts, 30) for corpus in corpora]
    # A peer that runs out of time is given the right answer.
    peer, default = [run[0] if run else k for run, k in zip(runs, true, strict=True)], [own["default"] for own in ours]
    mine, theirs = benefit(default, true), benefit(peer, true)
    rows = [("labels", true), ("dnml", default), ("maptpx", [run[0] if run else "-" for run in runs])]
    return "\n\n".join([
        "## Topics: labelled corpora of long documents",
        f"{len(corpora)} subsets of 2 to 6 labels from 20 Newsgroups, BBC and Reuters R8. They played no part in the "
        "design of `separation` or of `dnml-coarse`, but other subsets of the same sources did. A benefit has a "
        "standard error of about 0.08. maptpx starts at K = 2, and counts as right where it passed its limit of 30 s "
        f"({runs.count(None)} corpora).",
        targets(
            ("benefit", "0.70", f"{mine:.2f}", mine >= 0.7),
            ("against maptpx", "above it", f"{mine:.2f} against {theirs:.2f}", mine > theirs),
        ),
        markdown_table(
            ["", "default", "maptpx", *SHOWN],
            [["benefit", mine, theirs, *(benefit([own[name] for own in ours], true) for name in SHOWN)]],
        ),
        markdown_table(["", "K"], [[name, " ".join(map(str, ks))] for name, ks in rows]),
    ])  # fmt: skip


def planted(bench: Bench) -> str:
    lengths, priors, seeds = (10, 30, 100, 300), (0.1, 0.25, 0.35), range(3)
    found = {
        (prior, length, seed): choices(
            make_topics(500, 400, 5, length=length, alpha=prior, beta=prior, random_state=seed)[0]
        )
        for prior, length, seed in itertools.product(priors, lengths, seeds)
    }
    scores = {name: benefit([own[name] for own in found.values()], 5) for name in ["default", *SHOWN]}
    ones = [choices(make_topics(500, 400, 1, length=length)[0])["default"] for length in lengths]
    grid = [[str(p), *(" ".join(str(found[p, n, s]["default"]) for s in seeds) for n in lengths)] for p in priors]
    many = TopicModel(n_jobs=1).fit(make_topics(4000, 2000, 80, length=100, alpha=0.03, beta=0.02)[0])
    return "\n\n".join([
        "## Topics: planted corpora",
        "Five topics, 500 documents and 400 words, with three corpora per cell. On a corpus with 80 planted topics the "
        f"default found {many.n_components_}, after scoring {len(many.selection_.table)} sizes.",
        targets(
            ("benefit of the default", "0.83", f"{scores['default']:.2f}", scores["default"] >= 0.83),
            ("one topic, at each length", "1", " ".join(map(str, ones)), set(ones) == {1}),
        ),
        markdown_table(["alpha = beta", *(f"length {length}" for length in lengths)], grid),
        markdown_table(["", *scores], [["benefit", *scores.values()]]),
    ])  # fmt: skip


def published_newsgroups(bench: Bench) -> str:
    rng, true = np.random.default_rng(0), [2, 3, 4, 5, 6]
    corpora = [subset(bench.data, "20ng", 900, k, rng).counts for k in true]
    ours = [choices(counts, range(1, 10), n_folds=2) for counts in corpora]
    for own, counts in zip(ours, corpora, strict=True):
        tomotopy_trained(model := tomotopy.HDPModel(seed=1), counts, 100, 20)
        own["tomotopy's HDP"] = model.live_k
    names = {
        "default": None, "dnml-sampled": "DNML", "dnml": None, "aic": "AIC", "laplace": "Laplace", "elbo": "ELBO",
        "cv": "CV", "tomotopy's HDP": "HDP",
    }  # fmt: skip
    rows = []
    for name, theirs in names.items():
        chosen = [own[name] for own in ours]
        printed = [" ".join(map(str, PUBLISHED[theirs])), benefit(PUBLISHED[theirs], true)] if theirs else ["", ""]
        rows.append([name, " ".join(map(str, chosen)), benefit(chosen, true), *printed])
    return "\n\n".join([
        "## Topics: the published Newsgroups table",
        "2, 3, 4, 5 and 6 newsgroups of 900 documents each, with K from 1 to 9, beside the table in Yamanishi's KDD "
        "2019 tutorial. That does not name its groups, so ours are random. The authors' code samples its labels, as "
        "`dnml-sampled` does, and its AIC uses the likelihood with labels, where ours sums them out. CV has 2 folds, "
        "and HDP 100 sweeps.",
        markdown_table(["method", "rerun", "benefit", "published", "benefit"], rows),
    ])  # fmt: skip


def published_synthetic(bench: Bench) -> str:
    names, sizes = ["default", "dnml-sampled", "dnml", "lsc", "aic", "bic", "laplace", "elbo"], range(1, 10)

    def scores(corpora) -> list[float]:
        found = [choices(counts, sizes) for counts in corpora]
        return [benefit([own[name] for own in found], 5) for name in names]

    def noisy(strays: int, seed: int, words: int, prior: float):
        own, other = (
            make_topics(rows, words, 5, length=300, alpha=prior, beta=prior, random_state=seed + shift)[0]
            for rows, shift in ((600, 0), (10, 100))
        )
        return sparse.vstack([own, other[:strays]])

    clean = list(enumerate([(500, 200, 0.1), (800, 400, 0.2), (500, 600, 0.25), (800, 200, 0.3), (500, 400, 0.35)]))
    by_length = {
        n: scores(make_topics(d, v, 5, length=n, alpha=p, beta=p, random_state=s)[0] for s, (d, v, p) in clean)
        for n in (5, 10, 20, 50, 100, 200, 400)
    }
    settings = list(enumerate(itertools.product((300, 500), (0.05, 0.1, 0.2))))
    by_noise = {n: scores(noisy(n, seed, *setting) for seed, setting in settings) for n in (0, 1, 2, 5, 10)}
    figure = Figure((9, 3.4), layout="constrained")
    for ax, curves, label in zip(
        figure.subplots(1, 2), (by_length, by_noise), ("tokens per document", "stray documents"), strict=True
    ):
        for name, values in zip(names, zip(*curves.values(), strict=True), strict=True):
            ax.plot(list(map(str, curves)), values, "o-" if name == "default" else ".--", label=name)
        ax.set(xlabel=label, ylabel="benefit")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside right center")
    return "\n\n".join([
        "## Topics: the published synthetic and noise experiments",
        "Five topics and K from 1 to 9, with settings from the authors' scripts. The published curves were not "
        "available to us, only their claims: that DNML reaches the true K as fast as LSC and more slowly than AIC, "
        "and that it withstands noise better than AIC. Their DNML is `dnml-sampled`. Stray documents come from "
        "five other topics, beside 600 proper ones. Each cell is a benefit over five corpora, or six with noise.",
        markdown_table(["length", *names], [[n, *row] for n, row in by_length.items()]),
        markdown_table(["strays", *names], [[n, *row] for n, row in by_noise.items()]),
        bench.save_figure(figure, "topics-synthetic", "Benefit against document length, and against noise"),
    ])  # fmt: skip


def speed(bench: Bench) -> str:
    counts = counted(bench.data / "text/bbc.tsv.gz")[0]
    held = counts.copy()
    held.data = np.random.default_rng(0).binomial(counts.data, 0.1)
    training, held = counts - held, held.tocoo()
    TopicModel(3).fit(training[:50])

    def perplexity(shares, topics) -> float:
        chances = np.einsum("ck,kc->c", shares[held.row], topics[:, held.col] / topics.sum(axis=1)[:, None])
        return float(np.exp(-held.data @ np.log(chances + 1e-12) / held.sum()))

    goals, fits = [], []
    for k in (5, 20):
        model, seconds = timed(lambda k=k: TopicModel(k, n_init=1, n_jobs=1).fit(training), 3)
        ours = perplexity(model.transform(training), model.components_)
        peer_seconds = tomotopy_trained(peer := tomotopy.LDAModel(k=k, seed=1), training, 200)
        topics = np.full(model.components_.shape, 1e-7)
        topics[:, list(map(int, peer.used_vocabs))] = [peer.get_topic_word_dist(topic) for topic in range(k)]
        theirs = perplexity(np.array([document.get_topic_dist() for document in peer.docs]), topics)
        with warnings.catch_warnings(action="ignore"):
            other, other_seconds = timed(lambda k=k: LatentDirichletAllocation(k, random_state=0).fit(training))
        third = perplexity(other.transform(training), other.components_)
        fits.append(
            [k, *(f"{t:.2f} s, {p:,.0f}" for t, p in [(seconds, ours), (peer_seconds, theirs), (other_seconds, third)])]
        )
        ratio = peer_seconds / seconds
        goals.append(
            (f"one fit, K = {k}", "5x tomotopy, perplexity no worse", f"{ratio:.1f}x", ratio >= 5 and ours <= theirs)
        )

    wholes = []
    for corpus in suite(bench.data):
        if corpus.name in ("20ng-100docs-4labels", "20ng-300docs-4labels", "r8-200docs-3labels"):
            _, seconds = timed(lambda corpus=corpus: TopicModel(n_jobs=1).fit(corpus.counts))
            wholes.append([corpus.name, seconds, (maptpx(bench, corpus.counts, 30) or (0, 30.0))[1]])
    ratio = sum(row[2] for row in wholes) / sum(row[1] for row in wholes)
    goals.append(("the whole choice of K, one thread", "10x maptpx", f"{ratio:.1f}x", ratio >= 10))

    everything = counted(path := bench.data / "text/20ng.tsv.gz")[0]
    parts = [everything[::step] for step in (4, 2, 1)]
    rates = [1e6 * timed(lambda p=part: TopicModel(20, n_init=1, n_jobs=1).fit(p))[1] / part.nnz for part in parts]
    measured = ", ".join(f"{rate:.1f}" for rate in rates) + " s per million"
    goals.append(
        (
            "a quarter, half and all of 20 Newsgroups, K = 20",
            "time in proportion to the nonzeros",
            measured,
            rates[-1] < 1.3 * rates[0],
        )
    )
    whole = in_fresh_process(_WHOLE, path, seconds=150)
    measured = f"{whole[1]:.2f} GB, {whole[0][0]:.0f} s" if whole else "over 150 s"
    goals.append(("all of 20 Newsgroups, K up to 100, all cores", "under 2 GB", measured, bool(whole) and whole[1] < 2))
    return "\n\n".join([
        "## Topics: speed",
        targets(*goals),
        "One fit to the BBC corpus on one thread: time, and perplexity on a held-out tenth of the tokens. dnml's "
        "time is all of `TopicModel(k, n_init=1).fit`, with its criteria; tomotopy's is 200 sweeps.",
        markdown_table(["K", "dnml", "tomotopy", "scikit-learn"], fits),
        markdown_table(["choosing K, seconds", "dnml", "maptpx"], wholes),
    ])  # fmt: skip


SECTIONS = [labelled, planted, published_newsgroups, published_synthetic, ranges, short_texts, speed, time_and_memory]
