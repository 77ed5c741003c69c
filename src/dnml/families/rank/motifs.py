"""The rank and width of convolutive NMF."""

import numpy as np

from dnml.arrays import Ints
from dnml.codes.checks import whole_number
from dnml.errors import InputError, counted
from dnml.families.rank.fitted import Finding, fitted_to
from dnml.families.rank.model.convolutive import Convolutive, Motifs
from dnml.families.rank.report import pattern_exhibits, profile_chart
from dnml.io.matrices.matrix import Matrix
from dnml.limits import require_memory
from dnml.report.exhibits import Exhibit, Heatmap
from dnml.search.multistart import Multistart
from dnml.search.select import select
from dnml.search.settings import Settings

MOST_WIDTH = 200

_METHODS = (
    "We fitted convolutive NMF with a constant background to {n:,} time steps of {d:,} columns, with widths up to "
    "{widest}. The criterion two-part sends the rounded factors and then the data. It follows the idea of Suzuki, "
    "Miyaguchi and Yamanishi (2016), but was derived for the dnml software and differs from their code."
)
_SUZUKI = (
    "Suzuki, A., Miyaguchi, K. and Yamanishi, K. (2016). Structure selection for convolutive non-negative matrix "
    "factorization using normalized maximum likelihood coding. IEEE ICDM, 1221-1226."
)


def find_motifs(matrix: Matrix, used: Ints, widest: int, settings: Settings) -> Finding:
    values = matrix.dense().values[:, used]
    if whole_number("The largest width (--max-width)", widest, 1) > MOST_WIDTH:
        raise InputError(
            f"The largest width (--max-width) can be at most {MOST_WIDTH}; got {widest:,}. Use a coarser time step."
        )
    require_memory(8 * 40 * values.size * settings.threads, "Convolutive NMF", "Use fewer rows or columns.")
    widest = min(int(widest), max(1, len(values) // 4))
    outcome = select(Multistart(Convolutive(values, widest)), settings)
    motifs, onsets, height = outcome.fit.factors
    (k, width, d), peaks = motifs.shape, motifs.max(axis=(1, 2), initial=1e-300)
    order = np.argsort(-np.square(motifs).sum(axis=(1, 2)) * np.square(onsets).sum(axis=1), kind="stable")
    fitted = Motifs((motifs / peaks[:, None, None])[order], np.full(d, height[0]))
    picture = Heatmap(
        "factors", "Motifs", fitted.patterns.reshape(-1, d).T, "weight", [matrix.columns[j] for j in used],
        [f"{r}:{lag}" for r in range(k) for lag in range(width)], "factor:lag",
        column_dividers=[width * r for r in range(1, k)],
    )  # fmt: skip
    caption = "Each column's largest weight in the motif."
    tables = pattern_exhibits(fitted.patterns.max(axis=1), picture.rows, "weight", caption, title="Motifs")[1:]
    exhibits: list[Exhibit] = [picture, *tables] if k else []
    exhibits += profile_chart("onsets", "Onsets", (onsets * peaks[:, None])[order, width - 1 :], "row")
    notes = ["The width is the largest tried; a larger --max-width may be better."] * (k > 0 and width == widest)
    return Finding(
        outcome, fitted_to(matrix, "convolutive", used, fitted), f"of {counted(width, 'row')} each" if k else "",
        _METHODS.format(n=len(values), d=d, widest=widest), [_SUZUKI], exhibits, notes, {"width": width},
    )  # fmt: skip
