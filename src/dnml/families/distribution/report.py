"""Fitted distributions as pictures and tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from dnml.families.distribution.model.fitting import FittedLaw
from dnml.interface.one_column import bulk_of
from dnml.numerics.sample import Sample
from dnml.report.exhibits import Cell, Chart, Exhibit, ReportTable, Series

_CURVES, _POINTS, _MOST_RANKS = 4, 200, 100_000


def distribution_exhibits(
    name: str, sample: Sample, ranked: Sequence[FittedLaw], behind: Mapping[str, float], failures: Mapping[str, str]
) -> list[Exhibit]:
    rows: list[list[Cell]] = [
        [fit.name, behind[fit.name], fit.log_likelihood, fit.distance,
         ", ".join(f"{key.replace('_', ' ')} {value:.5g}" for key, value in fit.parameters.items())]
        for fit in ranked
    ]  # fmt: skip
    header = ["family", "nats behind", "log-likelihood", "distance", "parameters"]
    caption = "The distance is the largest difference between the fitted and the observed distribution function."
    for reason in dict.fromkeys(failures.values()):
        caption += f" Not fitted, as {reason}: {', '.join(law for law in failures if failures[law] == reason)}."
    sheet = ReportTable("families", "Families", header, rows, caption, ",.3f", marked_row=0)
    return [sheet, _densities(name, sample, ranked[:_CURVES]), _quantiles(name, sample, ranked[0])]


def _densities(name: str, sample: Sample, fits: Sequence[FittedLaw]) -> Chart:
    values, step, n = sample.values, sample.step, sample.n
    limits = bulk_of(sample.at_ranks(np.linspace(0, n - 1, min(n, _MOST_RANKS)).round().astype(np.int64)))
    near, counts = values[is_near := (values >= limits[0]) & (values <= limits[1])], sample.counts[is_near]
    shown = int(counts.sum())
    low, span = near[0] - step / 2, near[-1] - near[0] + step
    bins = int(np.clip(2 * shown ** (1 / 3), 5, 80))
    width = step * np.ceil(span / step / max(bins, 30) - 1e-6) if span < 200 * step else span / bins
    edges = low + width * np.arange(int(np.ceil(span / width - 1e-6)) + 1)
    edges[-1] = max(edges[-1], near[-1])
    heights = np.histogram(near, edges, weights=counts)[0] / n / width
    series = [Series("data", edges, heights, "stairs", -1)]
    for place, fit in enumerate(fits):
        x = np.linspace(low, low + span, _POINTS + 2)[1:-1]
        x = np.unique(np.rint(x)) if fit.is_discrete else x
        y = np.exp(fit.log_density(x))
        series.append(Series(fit.name, x, y, "dashes" if place else "line" if fit.is_discrete else "curve", place))
    top = 1.1 * max(heights.max(), min(series[1].y.max(), 2 * heights.max()))
    hidden = f" Far values outside the picture: {n - shown:,}." if shown < n else ""
    caption = f"The solid line is the {fits[0].name}.{hidden}"
    return Chart("fits", f"The best fits to {name}", series, name, "density", caption, y_range=(0.0, float(top)))


def _quantiles(name: str, sample: Sample, fit: FittedLaw) -> Chart:
    n = sample.n
    ranks = np.unique(np.rint((n - 1) * np.sin(np.linspace(0, np.pi / 2, _POINTS)) ** 2).astype(int))
    expected = fit.frozen().ppf((ranks + 0.5) / n)
    series = [
        Series("", expected, sample.at_ranks(ranks), "points"),
        Series("", expected[[0, -1]], expected[[0, -1]], "dashes", -1),
    ]
    caption = "If the family is right, the points follow the line."
    return Chart("quantiles", "Observed against fitted quantiles", series, f"{fit.name} quantile", name, caption)
