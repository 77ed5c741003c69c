"""The topics against other columns: shares by group, number or date, and agreement with known labels."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import fdtrc, stdtrit

from dnml.arrays import Floats, Ints
from dnml.errors import InputError
from dnml.io.tables.columns import Column
from dnml.io.text.dates import dates_in
from dnml.report.agreement import MOST_KNOWN_GROUPS, adjusted_rand_index, cross_table
from dnml.report.exhibits import Cell, Chart, Exhibit, ReportTable, Series
from dnml.report.summary import Noun

_MOST_POINTS = 30
_BINS = 8
_MOST_DRAWN = 6
_Z = 1.959964
_PERIODS = {"1d": "%Y-%m-%d", "1w": "%Y-%m-%d", "1mo": "%Y-%m", "1q": "%Y Q%q", "1y": "%Y"}


class DocumentGroups(NamedTuple):
    column: str
    codes: Ints
    """-1 for a blank."""
    names: list[str]
    values: Floats | None = None
    """Each document's number, or its date in years."""
    is_date: bool = False


@dataclass
class Findings:
    exhibits: list[Exhibit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    keys: dict[str, Any] = field(default_factory=dict)


def grouping_of(column: Column) -> DocumentGroups:
    """Categories as they are, dates by period, and numbers by value or in bins of equal size."""
    if (dates := dates_in(column)) is not None:
        grouping = _by_period(column.name, dates)
    elif column.is_numeric and not column.is_labelled:
        grouping = _by_number(column.name, column.numbers)
    else:
        grouping = labels_of(column)
    if len(np.unique(grouping.codes[grouping.codes >= 0])) < 2:
        raise InputError(f"Column {column.name!r} does not vary, so topics cannot vary with it. Leave it out.")
    return grouping


def labels_of(column: Column) -> DocumentGroups:
    codes, _, names = column.categories
    if not 0 < len(names) <= MOST_KNOWN_GROUPS:
        raise InputError(
            f"Column {column.name!r} has {len(names):,} different values, so it is not a grouping. Name a column of "
            f"at most {MOST_KNOWN_GROUPS} labels."
        )
    return DocumentGroups(column.name, codes.astype(np.int64), names)


def add_comparison(findings: Findings, known: DocumentGroups, labels: Ints, noun: Noun, k: int) -> None:
    both = (known.codes >= 0) & (labels >= 0)
    if both.sum() < 2:
        findings.notes.append(f"Too few documents have both a topic and a value of {known.column} to compare them.")
        return
    table = np.zeros((len(known.names), k))
    np.add.at(table, (known.codes[both], labels[both]), 1)
    index = adjusted_rand_index(table)
    findings.exhibits.append(cross_table(len(findings.exhibits) + 1, known.column, known.names, noun, table))
    findings.notes.append(f"Against {known.column}, the adjusted Rand index is {index:.2f}.")
    summary = {"column": known.column, "categories": known.names, "table": table, "adjusted_rand_index": index}
    findings.keys.setdefault("comparison", summary)


def add_prevalence(findings: Findings, grouping: DocumentGroups, shares: Floats, titles: list[str]) -> None:
    """`shares` is NaN for a document without topics."""
    used, name = (grouping.codes >= 0) & ~np.isnan(shares[:, 0]), grouping.column
    if blanks := int(np.count_nonzero(grouping.codes < 0)):
        findings.notes.append(f"The shares by {name} leave out the documents without a value there ({blanks:,}).")
    present, codes, sizes = np.unique(grouping.codes[used], return_inverse=True, return_counts=True)
    if not 1 < len(present) < len(codes) or shares.shape[1] < 2:
        findings.notes.append(f"There are no shares by {name}: they need two topics, and two groups of documents.")
        return
    shares, groups = shares[used], [grouping.names[code] for code in present]
    means, low, high, p_values = _group_means(shares, codes, sizes)
    summary: dict[str, Any] = {
        "column": name, "groups": groups, "documents": sizes, "shares": means, "low": low, "high": high, "p": p_values
    }  # fmt: skip
    header = ["topic", "lowest in", "lowest", "highest in", "highest", "p"]
    rows: list[list[Cell]] = [
        [title, groups[own.argmin()], float(own.min()), groups[own.argmax()], float(own.max()), float(p)]
        for title, own, p in zip(titles, means.T, p_values, strict=True)
    ]
    caption = "p is from an F test of equal shares, for each topic on its own."
    if grouping.values is not None:
        slopes = _slopes(shares, grouping.values[used])
        summary |= dict(zip(("slopes", "slopes_low", "slopes_high"), slopes, strict=True))
        header += ["slope", "95% interval"]
        rows = [[*row, f"{s:.2g}", f"{a:.2g} to {b:.2g}"] for row, (s, a, b) in zip(rows, slopes.T, strict=True)]
        caption += f" The slope is the change in share per {'year' if grouping.is_date else f'unit of {name}'}."
    findings.keys.setdefault("prevalence", []).append(summary)
    number = len(findings.keys["prevalence"])
    cells: list[list[Cell]] = [
        [groups[g], int(sizes[g]), topic, *(float(own[g, topic]) for own in (means, low, high))]
        for g, topic in np.ndindex(means.shape)
    ]
    title = f"How the topics vary with {name}"
    findings.exhibits += [
        ReportTable(f"prevalence-{number}", title, header, rows, caption, ".3f", leads=True),
        _chart(f"prevalence-chart-{number}", grouping, present, summary, titles),
        ReportTable(
            f"shares-{number}", f"Shares by {name}", [name, "documents", "topic", "share", "low", "high"], cells,
            "The mean share over documents, with a 95% interval that takes the topics as given.", ".3f", False,
        ),
    ]  # fmt: skip


def _by_number(name: str, values: Floats) -> DocumentGroups:
    known = values[~np.isnan(values)]
    lows = distinct = np.unique(known)
    if len(distinct) > min(_MOST_POINTS, max(_BINS, len(known) // 10)):
        lows = np.unique(np.quantile(known, np.arange(_BINS) / _BINS, method="lower"))
    highs = distinct[np.searchsorted(distinct, np.append(lows[1:], np.inf)) - 1] if len(lows) else lows
    names = [f"{a:.8g}" if a == b else f"{a:.8g} to {b:.8g}" for a, b in zip(lows, highs, strict=True)]
    return DocumentGroups(
        name, np.where(np.isnan(values), -1, np.searchsorted(lows, values, "right") - 1), names, values
    )


def _by_period(name: str, dates: pl.Series) -> DocumentGroups:
    """The shortest period that gives few enough points. Periods without documents keep their place."""
    most = min(_MOST_POINTS, max(_BINS, dates.count() // 10))
    for period, spelling in (_PERIODS | {f"{years}y": "%Y" for years in (2, 5, 10, 50, 1_000)}).items():  # noqa: B007
        starts = dates.dt.truncate(period)
        periods = pl.select(pl.date_range(pl.lit(starts).min(), pl.lit(starts).max(), period)).to_series()
        if len(periods) <= most:
            break
    codes = np.where(dates.is_null(), -1, periods.search_sorted(starts).to_numpy().astype(np.int64))
    return DocumentGroups(
        name, codes, periods.dt.strftime(spelling).to_list(), dates.to_physical().to_numpy() / 365.25, True
    )


def _group_means(shares: Floats, codes: Ints, sizes: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """Wilson's intervals at the effective sample size (after Korn and Graubard 1998), and an F test per topic."""
    n = sizes[:, None].astype(float)
    means = np.array([np.bincount(codes, own) for own in shares.T]).T / n
    squares = np.array([np.bincount(codes, own) for own in ((shares - means[codes]) ** 2).T]).T
    # One imagined document of the greatest variance keeps a small, uniform group from looking certain.
    greatest = means * (1 - means) + 1e-12
    effective = n * greatest / ((squares + greatest) / n)
    effective = np.where(greatest * n < 1, n, effective)
    centres = (means + _Z**2 / (2 * effective)) / (1 + _Z**2 / effective)
    reach = _Z * np.sqrt(greatest / effective + _Z**2 / (4 * effective**2)) / (1 + _Z**2 / effective)
    between, within = len(sizes) - 1, len(codes) - len(sizes)
    ratios = (n * (means - shares.mean(axis=0)) ** 2).sum(axis=0) / between / (squares.sum(axis=0) / within + 1e-18)
    return means, (centres - reach).clip(0, means), (centres + reach).clip(means, 1), fdtrc(between, within, ratios)


def _slopes(shares: Floats, values: Floats) -> Floats:
    """By least squares, with the ends of an interval from the sandwich variance (HC1)."""
    centred, freedom = values - values.mean(), len(values) - 2
    weights = centred / (centred @ centred)
    slopes = weights @ shares
    residuals = shares - shares.mean(axis=0) - np.outer(centred, slopes)
    reach = stdtrit(freedom, 0.975) * np.sqrt(weights**2 @ residuals**2 * len(values) / freedom)
    return np.array([slopes, slopes - reach, slopes + reach])


def _chart(name: str, grouping: DocumentGroups, present: Ints, summary: dict[str, Any], titles: list[str]) -> Chart:
    drawn, series = np.sort(np.argsort(summary["p"], kind="stable")[:_MOST_DRAWN]).tolist(), []
    for place, topic in enumerate(drawn):
        x: Floats
        mean, low, high = (summary[part][:, topic] for part in ("shares", "low", "high"))
        if grouping.values is None:
            x = present.astype(float) + 0.6 * ((place + 0.5) / len(drawn) - 0.5)
            series.append(Series(titles[topic], x, mean, "points", topic, low, high))
        else:
            x = present.astype(float)
            series += [Series("", x, mean, "band", topic, low, high), Series(titles[topic], x, mean, "line", topic)]
    caption = "Mean shares with 95% intervals"
    caption += f", for the {len(drawn)} topics that vary most clearly." if len(drawn) < len(titles) else "."
    title = f"Shares of the topics {'over time' if grouping.is_date else f'by {grouping.column}'}"
    return Chart(name, title, series, grouping.column, "share", caption, grouping.names)
