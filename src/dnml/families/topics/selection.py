"""A Selection for the criterion `separation`, whose differences are not evidence in nats."""

from dnml.families.topics.model.mixture import MIXTURE
from dnml.records import stored
from dnml.report.certainty import Certainty, in_nats
from dnml.report.selection import Selection

_NEARLY = 0.9
"""Of the best separation."""


@stored("theme-selection")
class ThemeSelection(Selection):
    unit = "points"

    @property
    def certainty(self) -> Certainty | None:
        if not (found := super().certainty):
            return self._by_code_alone
        scores = in_nats(self.table, self.criterion)
        near = [k for k, score in scores.items() if score <= _NEARLY * scores[self.k] or k == self.k]
        return found._replace(plausible=(min(near), max(near)))

    @property
    def _by_code_alone(self) -> Certainty | None:
        """When no other size has a separation. One whose further topics are empty is no rival."""
        lengths = in_nats(self.table, MIXTURE)
        if self.k not in lengths or not (others := [k for k in lengths if k != self.k]):
            return None
        runner_up, whole = min(others, key=lengths.__getitem__), {row.k for row in self.table if row.occupied == row.k}
        near = [self.k, *(k for k in others if k in whole and lengths[k] <= lengths[self.k] + self.reach)]
        return Certainty(runner_up, max(0.0, lengths[runner_up] - lengths[self.k]), (min(near), max(near)))

    @property
    def grounds(self) -> str:
        if self.k == 1:
            return "No division both shortens the code and separates the documents." if len(self.table) > 1 else ""
        if not (certainty := self.certainty):
            return ""
        low, high = certainty.plausible
        others = f"some from {low} to {high} come within a tenth" if low < high else "no other comes within a tenth"
        return f"That number separates the documents best; the runner-up is {certainty.runner_up}, and {others}."
