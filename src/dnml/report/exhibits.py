"""What a family shows of its fit, as plain data. Terminal, plots and page all draw from these."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dnml.arrays import Floats, Ints
from dnml.records import stored

Cell = str | int | float | None


@stored("sheet")
@dataclass(frozen=True, eq=False)
class ReportTable:
    """A table. `--out` also writes it as tables/NAME.csv and tables/NAME.tex."""

    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    number_format: str = ""
    """For floats; by default about four significant digits."""
    in_terminal: bool = True
    """With --verbose. A family's first such table is part of the answer."""
    marked_row: int | None = None
    leads: bool = False
    """It is part of the answer too, as when an option asked for it."""


@stored("series")
@dataclass(frozen=True, eq=False)
class Series:
    name: str
    """For the legend; "" leaves it out."""
    x: Floats
    y: Floats
    style: Literal["line", "curve", "dashes", "points", "rings", "bars", "stairs", "links", "band"] = "line"
    """A line has markers and a curve has none. For stairs, x holds the edges. NaN ends a link."""
    colour: int | None = None
    """A place in the palette, usually a group's number; -1 is grey. By default the next one."""
    low: Floats | None = None
    high: Floats | None = None
    """The ends of error bars, or the edges of a band."""
    labels: Sequence[str] = ()
    """Written beside the points."""
    width: float = 0.7
    """Of links."""
    rows: Ints | None = None
    """The input row of each point, from 0. The page names it under the pointer, and colours it by level."""
    hints: Sequence[str] = ()
    """What else the page says of each point."""
    are_groups: bool = False
    """The labels are numbers of groups, and give way to names."""


@stored("chart")
@dataclass(frozen=True, eq=False)
class Chart:
    """Series on one pair of axes. Keep it to a few thousand points: the page embeds it."""

    name: str
    title: str
    series: Sequence[Series]
    x_label: str = ""
    y_label: str = ""
    caption: str = ""
    x_ticks: Sequence[str] = ()
    """Names for x = 0, 1, 2, ..."""
    marked_x: float | None = None
    y_range: tuple[float, float] | None = None
    log_y: bool = False
    has_axes: bool = True
    has_y_ticks: bool = True

    @property
    def has_rows(self) -> bool:
        return any(series.rows is not None for series in self.series)


@stored("heatmap")
@dataclass(frozen=True, eq=False)
class Heatmap:
    name: str
    title: str
    values: Floats
    scale_label: str
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    x_label: str = ""
    y_label: str = ""
    caption: str = ""
    is_signed: bool = False
    """Colours diverge from 0."""
    row_dividers: Sequence[float] = ()
    column_dividers: Sequence[float] = ()
    """A line is drawn before each of these rows and columns."""


Sheet = ReportTable
"""Its name in pickles of release 0.2.0."""
Picture = Chart | Heatmap
Exhibit = ReportTable | Picture


def cell_text(cell: Cell, number_format: str = "") -> str:
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, str):
        return cell
    if not isinstance(cell, float):
        return f"{cell:,}"
    if number_format:
        return re.sub(r"^-(?=[0.]+%?$)", "", format(cell, number_format))
    return f"{cell:,.0f}" if 1000 <= abs(cell) < 1e12 else f"{cell:#.4g}" if cell else "0"


def shortened(text: str, most: int, is_answer: bool = False) -> str:
    """In "question [part]" and "question: answer", the question gives way first."""
    question, bracket, part = text.rpartition(" [" if " [" in text or not is_answer else ": ")
    if len(text) > most and len(question) > (room := max(most // 3, most - len(bracket + part))):
        text = question[: room - 1] + "\u2026" + bracket + part
    return text if len(text) <= most else text[: most - 1] + "\u2026"
