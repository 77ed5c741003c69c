"""A Selection for the criterion `separation`, whose differences are not evidence in nats."""

from dnml.families.topics.model.mixture import MIXTURE
from dnml.records import stored
from dnml.report.certainty import Certainty, certainty_of, in_nats
from dnml.report.selection import Selection

_NEARLY = 0.9
"""Of the best separation."""


@stored("theme-selection")
class ThemeSelection(Selection):
    unit = "points"

    @property
    def certainty(self) -> Certainty | None:
        if not (found := super().certainty):
            # No other size has a separation, so the code alone says which came closest.
            found = certainty_of(self.table, MIXTURE, self.k, self.reach, (), None)
            return found and found._replace(margin=max(0.0, found.margin))
        scores = in_nats(self.table, self.criterion)
        near = [k for k, score in scores.items() if score <= _NEARLY * scores[self.k] or k == self.k]
        return found._replace(plausible=(min(near), max(near)))

    @property
    def grounds(self) -> str:
        if self.k == 1:
            return "No division both shortens the code and separates the documents." if len(self.table) > 1 else ""
        if not (certainty := self.certainty):
            return ""
        low, high = certainty.plausible
        others = f"some from {low} to {high} come within a tenth" if low < high else "no other comes within a tenth"
        return f"That number separates the documents best; the runner-up is {certainty.runner_up}, and {others}."
