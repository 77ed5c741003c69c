"""Hidden states beside hmmlearn."""

import logging
import math
import time
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

import dnml
from benchmarks.harness import benefit, markdown_table, targets
from dnml.datasets import make_states

PLANTED, TOP, PEER_STARTS, PEER_SECONDS = range(1, 7), 7, 3, 60
TEXTBOOK = {"mixtures": False, "autoregression": False}
SERIES = {
    "1,000 steps, 1 measurement": {"n": 1000, "columns": 1},
    "1,000 steps, 4 measurements": {"n": 1000, "columns": 4},
    "1,000 steps, 1 item of 8 answers": {"n": 1000, "columns": 1, "levels": 8},
    "300 steps, 2 measurements, 2 apart": {"n": 300, "columns": 2, "separation": 2.0},
}
PANELS = {
    "150 people, 3 waves, 3 measurements": {"n": 3, "sequences": 150, "columns": 3, "stay": 0.75},
    "150 people, 4 waves, 6 items of 3 answers": {"n": 4, "sequences": 150, "columns": 6, "levels": 3, "stay": 0.75},
    "150 people, 5 waves, 6 yes-no items": {"n": 5, "sequences": 150, "columns": 6, "levels": 2, "stay": 0.75},
}
PEER = (
    f"hmmlearn fits 1 to {TOP} states from {PEER_STARTS} starts of up to 100 passes, begins no size after "
    f"{PEER_SECONDS} s, and is told the true kind of emission."
)


class Sweep(NamedTuple):
    k: int
    log_likelihoods: np.ndarray
    """From one state up."""
    seconds: float


def ours(X, lengths=None, **options):
    start = time.process_time()
    model = dnml.HiddenMarkovModel(n_jobs=1, **options).fit(X, lengths=lengths)
    return Sweep(
        model.n_components_,
        np.array([row.log_likelihood for row in model.selection_.table]),
        time.process_time() - start,
    )


def theirs(X, lengths=None, levels=None, covariance="tied", starts=PEER_STARTS, recursions="scaling", patience=TOP):
    """By BIC, until the time limit or until `patience` sizes have brought no lower one."""
    from hmmlearn import hmm

    class ItemsHMM(hmm.MultinomialHMM):
        """Several items are one multinomial over all their answers, each item having an equal share."""

        def _compute_log_likelihood(self, X):
            return X @ np.log(m * self.emissionprob_ + 1e-300).T

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    (n, m), start, found, bics = X.shape, time.process_time(), [], []
    if not levels:
        kind, own = hmm.GaussianHMM, {"covariance_type": covariance}
    elif m == 1:
        kind, own = hmm.CategoricalHMM, {}
    else:
        kind, own, X = ItemsHMM, {}, np.eye(levels, dtype=int)[X].reshape(n, -1)
    for k in range(1, TOP + 1):
        if time.process_time() - start > PEER_SECONDS or (bics and k - np.argmin(bics) - 1 > patience):
            break
        scores = [-math.inf]
        for seed in range(starts if k > 1 else 1):
            try:
                model = kind(k, n_iter=100, implementation=recursions, random_state=seed, **own).fit(X, lengths)
                scores.append(model.score(X, lengths))
            except ValueError:
                continue
        covariances = m * (m + 1) // 2 * (k if covariance == "full" else 1)
        parameters = k * k - 1 + (k * m * (levels - 1) if levels else k * m + covariances)
        found.append(max(scores))
        bics.append(parameters * math.log(n) - 2 * found[-1])
    return Sweep(int(np.argmin(bics)) + 1, np.array(found), time.process_time() - start)


def planted(design, k, trial):
    X = make_states(k=k, random_state=1000 * trial + k, **design)[0]
    return X, [design["n"]] * design.get("sequences", 1)


def against_peer(title, designs, trials, peer_trials, note):
    rows, shared, everything = [], [], []
    for name, design in designs.items():
        cases = [(k, planted(design, k, trial)) for trial in range(1, trials + 1) for k in PLANTED]
        true, own = [k for k, _ in cases], [ours(*data) for _, data in cases]
        peer = [theirs(*data, design.get("levels"), patience=2) for _, data in cases[: peer_trials * len(PLANTED)]]
        both = [[run.k for run in runs[: len(peer)]] for runs in (own, peer)]
        everything.append(benefit([run.k for run in own], true))
        shared.append([benefit(chosen, true[: len(peer)]) for chosen in both])
        rows.append((name, everything[-1], *shared[-1]))
    mean, (on_shared, peer) = np.mean(everything), np.mean(shared, axis=0)
    return "\n\n".join([
        f"## States: {title}",
        f"Benefit on `make_states` with 1 to 6 states; the closest two are 3 deviations apart unless stated. Each row "
        f"has {6 * trials} data sets, and the peer ran on the first {6 * peer_trials}. dnml has its defaults. "
        f"{PEER} It stops two sizes past its lowest BIC. {note}",
        markdown_table(["", "dnml, all", "dnml, the peer's sets", "BIC over hmmlearn"], rows),
        targets(
            ("benefit", "0.90", f"{mean:.2f}", mean >= 0.9),
            ("on the peer's sets", f"at least {peer:.2f}", f"{on_shared:.2f}", on_shared >= peer),
        ),
    ])  # fmt: skip


def series(bench):
    return against_peer("long series", SERIES, 6, 2, "A state stays with probability 0.9.")


def panels(bench):
    return against_peer("panels", PANELS, 6, 1, "A state stays with probability 0.75.")


def speed(bench):
    designs = {
        "1,000 steps, 1 measurement": {"n": 1000, "columns": 1},
        "5,000 steps, 4 measurements": {"n": 5000, "columns": 4},
        "5,000 steps, 1 item": {"n": 5000, "columns": 1, "levels": 8},
        "100 people, 4 waves, 3 measurements": {"n": 4, "sequences": 100, "columns": 3, "stay": 0.75},
    }
    rows, ratios, gains = [], [], []
    for name, design in designs.items():
        data, told = planted(design, 4, 1), {"categories": [0]} if "levels" in design else {"covariance": "full"}
        ours(*data)
        default, same = ours(*data), ours(*data, n_components=range(1, TOP + 1), **TEXTBOOK, **told)
        usual, peer = (theirs(*data, design.get("levels"), "full", recursions=own) for own in ("log", "scaling"))
        gains.append(gain := same.log_likelihoods[: len(peer.log_likelihoods)] - peer.log_likelihoods)
        ratios.append([usual.seconds / default.seconds, peer.seconds / default.seconds])
        seconds = [run.seconds for run in (usual, peer, default, same)]
        rows.append((name, *seconds, " ".join(f"{own:+.1f}" for own in gain)))
    needed, beyond = (min(gain[sizes].min(initial=np.inf) for gain in gains) for sizes in (slice(4), slice(4, None)))
    return "\n\n".join([
        "## States: speed and likelihood",
        f"CPU seconds on one thread, with 4 planted states. {PEER} Covariances are full. The default of dnml also "
        f"compares other emissions, mixtures and autoregressions. `scaling` is hmmlearn's option for faster "
        f"recursions. The gains are those of the same sweep, from 1 to {TOP} states.",
        markdown_table(["", "hmmlearn", "with `scaling`", "dnml, default", "dnml, same sweep", "gain in ln L"], rows),
        targets(
            *(
                (f"the default against {peer}", "10x", f"{own.min():.1f}x to {own.max():.0f}x", own.min() >= 10)
                for peer, own in zip(("hmmlearn", "hmmlearn with `scaling`"), np.transpose(ratios), strict=True)
            ),
            ("least gain, up to the planted size", "0, within 0.5", f"{needed:+.1f}", needed > -0.5),
            ("least gain, beyond it", "0, within 0.5", f"{beyond:+.1f}", beyond > -0.5),
        ),
    ])  # fmt: skip


NOISES = {
    "skewed (gamma, shape 2)": lambda rng, n: rng.gamma(2, size=n) / 2**0.5,
    "heavy tails (t, 3 degrees)": lambda rng, n: rng.standard_t(3, n) / 3**0.5,
    "uniform": lambda rng, n: rng.uniform(0, 12**0.5, n),
    "autocorrelated, 0.6": lambda rng, n: lfilter([0.8], [1, -0.6], rng.standard_normal(n)),
}


def misfit(bench):
    rows = []
    for name, noise in NOISES.items():
        for n in (500, 5000):
            paths = [make_states(n, 1, k, stay=0.95, random_state=k)[1] for k in (1, 2, 3)]
            rng = np.random.default_rng(n)
            tables = [(4 * path + noise(rng, n))[:, None] for path in paths]
            fits = (ours, lambda X: ours(X, **TEXTBOOK), lambda X: theirs(X, covariance="full", starts=1))
            rows.append((name, f"{n:,}", *(", ".join(str(fit(X).k) for X in tables) for fit in fits)))
    return "\n\n".join([
        "## States: noise that is not Gaussian or not independent",
        f"The states found where 1, 2 and 3 were planted, 4 deviations apart. "
        f"hmmlearn has one start, and stops at {TOP}.",
        markdown_table(["noise", "steps", "dnml", "without mixtures or autoregression", "BIC over hmmlearn"], rows),
    ])  # fmt: skip


SECTIONS = [series, panels, speed, misfit]
