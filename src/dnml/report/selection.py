"""A Summary that can show itself: as text, as plots and in a notebook."""

from typing import TYPE_CHECKING

from dnml.errors import unknown
from dnml.records import stored
from dnml.report.exhibits import ReportTable
from dnml.report.summary import Noun as Noun  # Pickles of release 0.2.0 look for it here.
from dnml.report.summary import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@stored("selection")
class Selection(Summary):
    """The chosen size, the table of all sizes, and the description of the fit. Print it, or call `plot`."""

    def plot(self, ax: "Axes | None" = None, *, figure: str | None = None) -> "Axes":
        """Draw one of `figures`; by default the first, which is code length against size."""
        from dnml.report.drawing import draw

        for exhibit in self.all_exhibits:
            if not isinstance(exhibit, ReportTable) and figure in (None, exhibit.name):
                return draw(exhibit, ax)
        raise unknown("figure", figure, self.figures)

    def to_text(self, verbose: bool = False) -> str:
        """What a command prints: the answer or, if `verbose`, also every note and table."""
        from dnml.report.terminal import as_text

        return as_text(self, verbose)

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from dnml.report.page import notebook_view

        return notebook_view(self)
