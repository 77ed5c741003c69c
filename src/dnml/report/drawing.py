"""Exhibits on matplotlib axes."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dnml.arrays import Floats
from dnml.report.exhibits import Chart, Heatmap, Picture, Series, shortened

# Okabe and Ito's colours without their pale yellow, then three of Paul Tol's. Markers tell repeats apart.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999933", "#882255", "#332288",
)  # fmt: skip

_MARKERS = "os^DvPX<>"
_GREY = "#777777"
_MOST_TICKS = 60
_UPRIGHT_LETTERS = 70
_MOST_LEGEND_ENTRIES = 20


def draw(picture: Picture, ax: Axes | None = None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=_size(picture), layout="constrained").add_subplot()
    if isinstance(picture, Heatmap):
        _draw_heatmap(picture, ax)
    else:
        _draw_chart(picture, ax)
    ax.set_xlabel(_plain(picture.x_label, 90))
    ax.set_ylabel(_plain(picture.y_label, 70))
    return ax


def colour_of(place: int) -> str:
    return _GREY if place < 0 else PALETTE[place % len(PALETTE)]


def svg_of(picture: Picture) -> str:
    with _figure_of(picture) as ax:
        return _svg(ax)


def png_of(picture: Picture, dpi: int = 150) -> bytes:
    with _figure_of(picture) as ax:
        _save(ax, png := io.BytesIO(), format="png", dpi=dpi, metadata={"Software": None})
    return png.getvalue()


def backdrop_of(chart: Chart, left_out: Sequence[Series]) -> tuple[str, tuple[float, float], list[Floats]]:
    """The SVG without the legend and some series of markers; its size; and where in it their points belong."""
    with _figure_of(chart) as ax:
        if legend := ax.get_legend():
            legend.remove()
        hidden = {f"series{number}" for number, series in enumerate(chart.series) if series in left_out}
        for line in ax.lines:
            line.set_visible(line.get_gid() not in hidden)
        svg, (width, height) = _svg(ax), np.multiply(_size(chart), 72).tolist()
        to_shares = ax.transData + ax.figure.transFigure.inverted()
        shares = [to_shares.transform(np.column_stack([series.x, series.y])) for series in left_out]
    return svg, (width, height), [(own * [width, -height] + [0, height]).round(1) for own in shares]


@contextmanager
def _figure_of(picture: Picture) -> Iterator[Axes]:
    """Text stays text, so the browser's fonts show any script."""
    style: Any = {"svg.fonttype": "none", "svg.hashsalt": picture.name, "font.size": 9, "text.usetex": False}
    style |= {"savefig.bbox": "standard"}
    with mpl.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield draw(picture, Figure(figsize=_size(picture), layout="constrained").add_subplot())


def _save(ax: Axes, stream: IO[Any], **how: Any) -> None:
    assert isinstance(ax.figure, Figure)
    ax.figure.savefig(stream, **how)


def _svg(ax: Axes) -> str:
    _save(ax, svg := io.StringIO(), format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return re.sub(r"^.*?(?=<svg)", "", svg.getvalue(), count=1, flags=re.DOTALL)


def _plain(text: str, most: int = 32, is_answer: bool = False) -> str:
    """Dollar signs would start mathematics, and XML allows neither control characters nor U+FFFE and U+FFFF."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
    return shortened(printable, most, is_answer).replace("$", r"\$")


def _size(picture: Picture) -> tuple[float, float]:
    if isinstance(picture, Heatmap):
        rows = min(len(picture.rows), _MOST_TICKS)
        return 7.5, max(2.8, 1.4 + 0.16 * rows) if rows else 6.0
    # Long names are turned, and must not take the room of the curves.
    longest = min(28, max(map(len, picture.x_ticks), default=0))
    return 7.5, 4.0 + 0.03 * longest * (longest * len(picture.x_ticks) > _UPRIGHT_LETTERS) if picture.has_axes else 6.0


def _draw_chart(chart: Chart, ax: Axes) -> None:
    handles = [_draw_series(series, number, ax) for number, series in enumerate(chart.series)]
    named = [(handle, _plain(s.name)) for handle, s in zip(handles, chart.series, strict=True) if s.name]
    if 1 < len(named) <= _MOST_LEGEND_ENTRIES:
        ax.legend(*zip(*named, strict=True), frameon=False, loc="upper left", bbox_to_anchor=(1.01, 1))
    if chart.marked_x is not None:
        ax.axvline(chart.marked_x, color=_GREY, linewidth=0.8, linestyle=":")
    if chart.x_ticks:
        _name_ticks(ax.xaxis, chart.x_ticks)
    elif all((np.asarray(series.x) % 1 == 0).all() for series in chart.series):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if chart.log_y:
        ax.set_yscale("log")
    if chart.y_range:
        ax.set_ylim(*chart.y_range)
    ax.spines[["top", "right"]].set_visible(False)
    if not chart.has_y_ticks:
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)
    if not chart.has_axes:
        ax.set_axis_off()


def _draw_series(series: Series, number: int, ax: Axes) -> Any:
    place = number if series.colour is None else series.colour
    colour = colour_of(place)
    marker, x, y = _MARKERS[max(place, 0) % len(_MARKERS)], series.x, series.y
    for text, at in zip(series.labels, zip(x, y, strict=False), strict=False):
        ax.annotate(_plain(text, 20), at, xytext=(4, 4), textcoords="offset points", fontsize=8)
    if series.low is not None and series.high is not None:
        if series.style == "band":
            return ax.fill_between(x, series.low, series.high, color=colour, alpha=0.2, linewidth=0)
        ax.vlines(x, series.low, series.high, color=colour, linewidth=0.8)
    if series.style == "bars":
        return ax.bar(x, y, color=colour)
    if series.style == "stairs":
        return ax.stairs(y, x, color=colour, fill=True, alpha=0.6)
    looks: dict[str, dict[str, Any]] = {
        "line": {"marker": marker if len(x) <= 60 else "", "markersize": 4},
        "curve": {},
        "dashes": {"linestyle": "--", "linewidth": 1},
        "points": {"linestyle": "", "marker": marker, "markersize": 4, "markeredgewidth": 0, "alpha": 0.8},
        "rings": {"linestyle": "", "marker": "o", "markersize": 8, "fillstyle": "none", "markeredgewidth": 0.7},
        "links": {"linewidth": series.width, "alpha": 0.6, "zorder": 1},
    }
    return ax.plot(x, y, color=colour, gid=f"series{number}", **looks[series.style])[0]


def _draw_heatmap(heatmap: Heatmap, ax: Axes) -> None:
    reach = float(np.nanmax(np.abs(heatmap.values), initial=0)) or 1.0
    colours, least = ("RdBu_r", -reach) if heatmap.is_signed else ("Blues", 0.0)
    image = ax.imshow(heatmap.values, colours, vmin=least, vmax=reach, aspect="auto", interpolation="none")
    ax.figure.colorbar(image, ax=ax, label=_plain(heatmap.scale_label, 50), shrink=0.9)
    for axis, names in ((ax.xaxis, heatmap.columns), (ax.yaxis, heatmap.rows)):
        if names:
            _name_ticks(axis, names)
        else:
            axis.set_ticks([])
    for row in heatmap.row_dividers:
        ax.axhline(row - 0.5, color=_GREY, linewidth=0.4)
    for column in heatmap.column_dividers:
        ax.axvline(column - 0.5, color=_GREY, linewidth=0.4)


def _name_ticks(axis: Axis, names: Sequence[str]) -> None:
    is_x = axis is axis.axes.xaxis
    # Numbers need not all be shown, and so can stand upright.
    across = 45 // max(map(len, names)) + 1 if all(map(str.isdecimal, names)) else _MOST_TICKS * 2 // 3
    places = range(0, len(names), -(-len(names) // (across if is_x else _MOST_TICKS)))
    texts = [_plain(names[place], 28 if is_x else 44, is_answer=True) for place in places]
    crowded = is_x and max(map(len, texts)) * len(texts) > _UPRIGHT_LETTERS
    turn: dict[str, Any] = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(places, texts, **turn)
