"""The factors of any model, under the user's column names."""

from collections.abc import Mapping, Sequence

import numpy as np

from dnml.arrays import Floats
from dnml.report.exhibits import Cell, Chart, Exhibit, Heatmap, ReportTable, Series

_SHOWN_COLUMNS, _FEW_COLUMNS, _LEADING = 60, 16, 6


def pattern_exhibits(
    patterns: Floats, columns: Sequence[str], unit: str, caption: str, name: str = "factors", title: str = "Factors"
) -> list[Exhibit]:
    """`patterns` is (factors, columns)."""
    if not len(patterns):
        return []
    names, sizes, is_short = [f"factor {r}" for r in range(len(patterns))], np.abs(patterns), len(columns) <= 30
    rows: list[list[Cell]] = [[column, *values] for column, values in zip(columns, patterns.T.tolist(), strict=True)]
    table = ReportTable(name, title, ["column", *names], rows, caption, ".2f", in_terminal=is_short)
    shown, cut = np.arange(len(columns)), ""
    if len(columns) > _SHOWN_COLUMNS:
        places = np.argsort(np.argsort(-sizes, axis=1, kind="stable"), axis=1).min(axis=0)
        shown = np.argsort(places, kind="stable")[:_SHOWN_COLUMNS]
        shown, cut = (
            shown[np.argsort(sizes[:, shown].argmax(axis=0), kind="stable")],
            " Only leading columns are shown.",
        )
    labels = [columns[j] for j in shown.tolist()]
    picture = Heatmap(
        name, title, patterns[:, shown].T, unit, labels, [str(r) for r in range(len(names))],
        "factor", caption=caption + cut, is_signed=bool((patterns < 0).any()),
    )  # fmt: skip
    if len(columns) <= _FEW_COLUMNS:
        return [picture, table]
    leading: list[list[Cell]] = [
        [
            r,
            ", ".join(
                f"{columns[j]} ({patterns[r, j]:.2f})" for j in np.argsort(-size, kind="stable")[:_LEADING] if size[j]
            ),
        ]
        for r, size in enumerate(sizes)
    ]
    return [picture, ReportTable(f"{name}-leading", f"{title}: leading columns", ["factor", "columns"], leading), table]


def profile_chart(name: str, title: str, profiles: Floats, x_label: str) -> list[Exhibit]:
    """For a mode whose entries have an order and no names."""
    x = np.arange(min(profiles.shape[1], 2_000), dtype=float)
    style = "line" if len(x) <= 20 else "curve"
    series = [Series(f"factor {r}", x, y[: len(x)], style) for r, y in enumerate(profiles[:10])]  # type: ignore[arg-type]
    caption = "The first 10 factors and 2,000 entries." if len(profiles) > 10 or len(x) < profiles.shape[1] else ""
    return [Chart(name, title, series, x_label, "weight", caption)] if series else []


def peak_table(profiles: Mapping[str, Floats]) -> list[Exhibit]:
    peaks = zip(*(profile.argmax(axis=1).tolist() for profile in profiles.values()), strict=True)
    rows: list[list[Cell]] = [[r, *places] for r, places in enumerate(peaks)]
    caption = "The index, from 0, of the largest weight."
    return [ReportTable("peaks", "Where each factor peaks", ["factor", *profiles], rows, caption)] if rows else []


def scree_chart(values: Floats, k: int, title: str, y_label: str, log_y: bool = False) -> Chart:
    y = values[: max(20, 2 * k)]
    series = [Series("", np.arange(1.0, len(y) + 1), y)]
    return Chart(
        "scree", title, series, "place", y_label, "Those left of the line are kept.", marked_x=k + 0.5, log_y=log_y
    )
