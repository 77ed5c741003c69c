"""Gaussian clusters scored from the sums that the parts of a large table return."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dnml.arrays import Floats
from dnml.codes.multinomial import code_length
from dnml.families.clusters.model.learner import GaussianClusters
from dnml.mixture.model.gaussian import em
from dnml.mixture.model.gaussian.expectation import BLANK_ENTROPY, HARD, LOG_LIKELIHOOD, TOTALS
from dnml.mixture.model.gaussian.forms import FORMS
from dnml.mixture.model.gaussian.layout import SHARE, to_blocks
from dnml.mixture.model.gaussian.lengths import shortest_length
from dnml.mixture.model.gaussian.moments import from_moments, to_moments
from dnml.mixture.model.learner import MixtureFit
from dnml.numerics.stop import Stop, never_stop
from dnml.search.contract import FitScores


class StreamedClusters(GaussianClusters):
    """Its own data are the sample. A fit's sums are the Jacobian, then totals and moments by soft and hard labels."""

    def part_sums(
        self, values: Floats, fits: Sequence[MixtureFit], rows: int, is_last: bool, stop: Stop
    ) -> list[Floats]:
        part = replace(self.data, blocks=to_blocks(self.data.scaling.apply(values), np.ones(values.shape[1])))
        # Told the size of the whole, the kernel returns shares of the whole.
        whole = replace(part, blocks=part.blocks._replace(rows=rows, total_weight=float(rows)), typical_weight=1.0)
        labels, sums = np.zeros(part.blocks.weights.shape, np.int32), []
        for fit in fits:
            passes = [em.run(whole, FORMS[fit.size.variant], fit.state, stop)]
            if is_last:
                passes.append(em.run(whole, FORMS[fit.size.variant], fit.state, stop, mode=HARD, labels=labels))
            each = (np.r_[last.totals, to_moments(last.image, part.m).ravel()] for last in passes)
            sums.append(np.concatenate([[part.log_jacobian], *each]))
        return sums

    def from_sums(self, fit: MixtureFit, sums: Floats, rows: int) -> MixtureFit:
        totals, state = self._unpacked(fit, sums[1:])
        return MixtureFit(fit.size, state, (sums[0] - totals[LOG_LIKELIHOOD],))

    def assess_sums(self, fit: MixtureFit, sums: Floats, rows: int) -> FitScores:
        soft, hard = (self._unpacked(fit, half) for half in np.split(sums[1:], 2))
        lengths = []
        for totals, state in (soft, hard):
            sizes = state[:, SHARE] * rows
            own = shortest_length(state, sizes, FORMS[fit.size.variant], float(rows), self.data.scaling.floors)
            lengths.append(own.length + code_length(sizes) - totals[BLANK_ENTROPY] + sums[0])
        found = self.assessed(fit.size, soft[0], np.round(sizes), lengths[0], lengths[1], sums[0])
        # Heavy tails take many passes, so what they save is measured on the sample and scaled up.
        sample = self._labelled(fit, never_stop())
        saving = (sample.dnml() + sample.robust_charge - sample.robust()) * rows / self.n
        return replace(found, scores={**found.scores, "dnml-robust": lengths[1] + sample.robust_charge - saving})

    def _unpacked(self, fit: MixtureFit, sums: Floats) -> tuple[Floats, Floats]:
        return sums[:TOTALS], from_moments(sums[TOTALS:].reshape(fit.state.shape), self.data.m)
