"""What a release offers and answers. Run at a release, it records that for the later ones to be tested against:

python tests/released/snapshot.py tests/fixtures/release-0.2.0
"""

import inspect
import json
import pickle
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import answer, dnml_command, write_csv

import dnml
from dnml import datasets

MIXTURE_STUDY = "--k 1-4 --criterion dnml --cv 2 --resamples 3 --covariates z --outcomes z --compare g --columns x0:x5"
# Every run names its model and criterion, since only what `auto` answers may change between releases.
RUNS = {
    "classes": "classes classes.csv --k 1-5 --criterion dnml-soft --columns x0:x5",
    "classes-study": f"classes classes.csv {MIXTURE_STUDY} --blrt 5",
    "classes-selected": "classes classes.csv --k 1-4 --criterion bic --select-variables --columns x0:x5",
    "clusters": "clusters clusters.csv --k 1-5 --criterion dnml --covariance full,diagonal --columns x0:x5",
    "clusters-study": f"clusters clusters.csv {MIXTURE_STUDY} --covariance tied",
    "clusters-mixed": "clusters clusters.csv --k 3 --criterion dnml --covariance diagonal --categories g --outliers",
    "clusters-transformed": "clusters skewed.csv --k 1-4 --criterion dnml-soft --covariance full --transforms",
    "topics": "topics texts.csv --k 1-5 --criterion dnml-soft --stop-words none --resamples 2",
    "topics-coarse": "topics counts.npy --k 1-5 --criterion dnml-coarse",
    **{
        f"blocks-{model}": f"blocks edges.csv --model {model} --criterion dnml --k 1-5 --resamples 2"
        for model in ("plain", "degree-corrected", "assortative", "mixed")
    },
    "blocks-bipartite": "blocks edges.csv --bipartite --model plain --criterion dnml --k 2-8",
    "pca": "rank factors.csv --model pca --noise unequal --criterion spectral --resamples 3",
    "cca": "rank views.csv --second-view x6:x13 --criterion spectral --resamples 3",
    "nmf": "rank parts.csv --model nmf --noise gaussian --criterion bits-back --k 1-6",
    "nmf-counts": "rank counted.csv --model nmf --noise poisson --criterion bits-back --k 1-5",
    "convolutive": "rank motifs.csv --model convolutive --max-width 5 --criterion two-part --k 1-4",
    "tensor": "rank tensor.npy --model tensor --criterion bits-back --k 1-4",
    "boolean": "rank tiles.csv --model boolean --criterion two-part --k 1-5",
    "regress": "regress regress.csv --target x10 --ignore x11 --method two-part --criterion two-part --resamples 3",
    "logistic": "regress regress.csv --target x11 --ignore x10 --method two-part --criterion two-part",
    **{
        f"regress-{method}": f"regress regress.csv --target x10 --ignore x11 --method {method}"
        for method in ("mixture", "ulnml", "lnml-lasso")
    },
    **{
        f"dependencies-{method}": f"dependencies ring.csv --method {method} --resamples 2"
        for method in ("two-part", "lnml-pairwise", "ulnml", "lnml-lasso")
    },
    "histogram": "histogram steps.csv --criterion nml --k 1-8",
    "histogram-equal": "histogram steps.csv --criterion nml --equal-width --k 1-30",
    "order": "order series.csv --criterion snml --k 0-6",
    "distribution": "distribution gamma.csv --criterion nml --families normal,gamma,weibull,exponential",
}


def write_inputs(folder):
    def table(name, values, **more):
        values = np.reshape(values, (len(values), -1)).round(5)
        header = [*(f"x{j}" for j in range(values.shape[1])), *more]
        rows = [[*row, *rest] for row, *rest in zip(values.tolist(), *more.values(), strict=True)]
        write_csv(folder / name, header, rows)

    noise = np.random.default_rng(0).normal(size=300)
    mixtures = {"classes": datasets.make_classes(300, 6, 2), "clusters": datasets.make_clusters(300, 6, 3)}
    for name, (values, labels) in mixtures.items():
        table(f"{name}.csv", values, z=(labels + 2 * noise).round(3), g=[f"g{label}" for label in labels])
    table("skewed.csv", np.exp(datasets.make_clusters(300, 2, 2)[0] / 2))
    write_csv(folder / "texts.csv", ["text"], [[text] for text in datasets.make_texts(120, 3)[0]])
    np.save(folder / "counts.npy", sparse.csr_array(datasets.make_topics(100, 150, 3)[0]).toarray())
    pairs = zip(*sparse.triu(datasets.make_blocks(90, 3, mixing=0.05)[0]).nonzero(), strict=True)
    write_csv(folder / "edges.csv", ["source", "target"], [(f"v{a}", f"v{b}") for a, b in pairs])
    table("factors.csv", datasets.make_factors())
    table("views.csv", np.hstack(datasets.make_views()))
    table("parts.csv", datasets.make_parts((40, 25), 3).clip(0))
    table("counted.csv", datasets.make_parts((40, 25), 3, mean_count=20))
    table("motifs.csv", datasets.make_motifs(120, 10, 2, 3).clip(0))
    np.save(folder / "tensor.npy", datasets.make_parts((12, 10, 8), 2))
    table("tiles.csv", datasets.make_tiles(60, 40, 3))
    X, y, _ = datasets.make_regression(120, 10, 3)
    table("regress.csv", np.column_stack([X, y, y > np.median(y)]))
    table("ring.csv", datasets.make_ring(200, 6)[0])
    table("steps.csv", datasets.make_histogram(500))
    table("series.csv", datasets.make_autoregression(300))
    table("gamma.csv", datasets.make_distribution(400, "gamma"))


def run(name, folder, *more):
    command, file, *options = RUNS[name].split()
    return answer(command, folder / file, *options, *more)


def essence(result):
    """The answer, and the chosen size's numbers."""
    row = next(row for row in result["table"] if row["k"] == result["k"])
    numbers = {"score": row["scores"][result["criterion"]], "log_likelihood": row["log_likelihood"]}
    same = {key: result.get(key) for key in ("k", "criterion", "labels", "selected", "family")}
    return {"exact": same | {"shares": result.get("resampling", {}).get("shares")}, "close": numbers}


def keys_of(value, path=""):
    """Such as table.scores.bic. Keys that the data supply, such as column names, are the same in every run."""
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, path)}
    if isinstance(value, dict):
        return {key for name, item in value.items() for key in {path + name, *keys_of(item, f"{path}{name}.")}}
    return set()


def attributes_of(estimator):
    return sorted(name for name in vars(estimator) if name.endswith("_") and not name.startswith("_"))


def flags():
    commands = sorted({line.split()[0] for line in RUNS.values()} | {"assign"})
    pattern = r"(?m)^\u2502 (?:\*? +)?((?:-{1,2}[a-z][\w-]*,? )+)"
    helps = {command: dnml_command(command, "--help").out for command in commands}
    return {
        name: sorted(set(re.findall(r"[\w-]+", " ".join(re.findall(pattern, text))))) for name, text in helps.items()
    }


def signatures():
    """By public name, and by method or property of each public class: [name, kind, default] per parameter."""
    found = {}
    for module in (dnml, dnml.codes, dnml.online, dnml.datasets):
        for name in module.__all__:
            thing = getattr(module, name)
            found[f"{module.__name__}.{name}"] = _parameters(thing)
            for member in dir(thing) if inspect.isclass(thing) else ():
                owner = next((cls for cls in thing.__mro__ if member in vars(cls)), object)
                if not member.startswith("_") and owner.__module__.startswith("dnml"):
                    found[f"{module.__name__}.{name}.{member}"] = _parameters(inspect.getattr_static(thing, member))
    return found


def _parameters(thing):
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return []
    return [[p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in parameters]


def record(target):
    target.mkdir(parents=True, exist_ok=True)
    runs = {}
    with TemporaryDirectory() as scratch:
        write_inputs(folder := Path(scratch))
        for name, line in RUNS.items():
            result = run(name, folder, "--out", folder / name)
            model = Path(shutil.copy(folder / name / "model.dnml", target / f"{name}.dnml"))
            estimator, assigned = dnml.load(model), answer("assign", model, folder / line.split()[1])
            runs[name] = {
                **essence(result),
                "keys": sorted(keys_of(result)),
                "attributes": attributes_of(estimator),
                "assigned": {title: values[:5] for title, values in assigned["values"].items()},
            }
            # That one holds an object of SciPy's, which opens only with the same SciPy.
            if name != "distribution":
                (target / f"{name}.pickle").write_bytes(pickle.dumps(estimator))
    for name, content in {"runs": runs, "flags": flags(), "signatures": signatures()}.items():
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        (target / f"{name}.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
