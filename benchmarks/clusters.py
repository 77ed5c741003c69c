"""The speed of clusters, beside mclust and scikit-learn."""

import tempfile
from pathlib import Path

import pandas as pd

import dnml
from benchmarks.cluster_groups import groups, mclust
from benchmarks.harness import cpu_seconds, in_fresh_process, targets
from benchmarks.mixtures import scaling_target
from benchmarks.tables import clusters_suite, groups_suite
from dnml.datasets import make_clusters

PEER_SECONDS = 60
SKLEARN = """
import sys, time, warnings, pandas
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits
warnings.simplefilter("ignore")
X = pandas.read_csv(sys.argv[1]).to_numpy()
GaussianMixture(2).fit(X[:50])
start = time.process_time()
with threadpool_limits(1):
    for k in range(1, 10):
        for form in ("spherical", "diag", "tied", "full"):
            GaussianMixture(k, covariance_type=form, n_init=3, random_state=0).fit(X).bic(X)
result = time.process_time() - start
"""


def _ours(frame):
    return cpu_seconds(lambda: dnml.GaussianMixture(n_jobs=1).fit(frame))


def _bic_loop(frame):
    with tempfile.TemporaryDirectory() as folder:
        ((frame - frame.mean()) / frame.std()).dropna(axis=1).to_csv(file := Path(folder, "x.csv"), index=False)
        return (in_fresh_process(SKLEARN, file, seconds=PEER_SECONDS) or [PEER_SECONDS])[0]


def _against(title, factor, ours, theirs):
    return title, f"{factor}x", f"{theirs / ours:.1f}x ({ours:.2f} s, {theirs:.2f} s)", theirs >= factor * ours


def _planted(rows, columns):
    return pd.DataFrame(make_clusters(rows, columns, 5, separation=5)[0]).add_prefix("x")


def speed(bench):
    _ours(_planted(200, 20))
    suite = {case.name.removeprefix("real-"): case.frame for case in groups_suite(bench.data)}
    times = {name: _ours(frame) for name, frame in suite.items()}
    slowest = max(times, key=times.__getitem__)
    rows = [_against(f"BIC loop, {slowest} (our slowest)", 1, times[slowest], _bic_loop(suite[slowest]))]
    wide = [name for name, frame in suite.items() if 30 <= frame.shape[1] <= 60]
    rows += [_against(f"BIC loop, {name}", 3, times[name], _bic_loop(suite[name])) for name in wide]
    planted = {f"planted {n:,} x {m}": _planted(n, m) for n, m in ((2000, 10), (20_000, 8))}
    rows += [_against(f"BIC loop, {name}", 5, _ours(frame), _bic_loop(frame)) for name, frame in planted.items()]
    classic = {case.name: case.frame for case in clusters_suite(bench.data) if case.name in ("iris", "wine")}
    for name, frame in (classic | planted).items():
        theirs = (mclust(bench, frame, seconds=PEER_SECONDS) or [PEER_SECONDS])[0]
        rows.append(_against(f"mclust, {name}", 5, _ours(frame), theirs))
    narrow, broad = (_ours(_planted(2000, m)) for m in (10, 100))
    rows.append(("2,000 x 100 against 2,000 x 10", "15x as long", f"{broad / narrow:.1f}x", broad <= 15 * narrow))
    return "\n\n".join([
        "## Clusters: speed and memory",
        "The whole default fit, in CPU time on one thread. The BIC loop is scikit-learn's, with K to 9, four forms and "
        f"three starts; mclust has its defaults. Each is stopped at {PEER_SECONDS} s. The last line uses two threads.",
        targets(*rows, scaling_target("GaussianMixture", "make_clusters")),
    ])  # fmt: skip


SECTIONS = [groups, speed]
