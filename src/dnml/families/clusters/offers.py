"""The forms, transforms and background that the options offer to the code."""

from dataclasses import dataclass

import numpy as np

from dnml.arrays import Flags
from dnml.errors import unknown
from dnml.families.clusters.fitting import Rows, Treatment
from dnml.families.clusters.model.learner import PUBLISHED
from dnml.families.clusters.options import ClusterOptions
from dnml.families.clusters.search import GROUPS
from dnml.mixture.model.gaussian.forms import CORRELATED, FORMS
from dnml.search.settings import Settings

FACTORS = "factors"
MOST_PLAIN_COLUMNS = 15
"""Past this, the default fits correlations through common factors."""
MOST_CORRELATED_COLUMNS = 150
"""Past this, covariances with correlations are fitted only on request."""

_ALIASES = {"diag": "diagonal"} | {form.mclust_name.lower(): name for name, form in FORMS.items()}


@dataclass(frozen=True)
class Offers:
    options: ClusterOptions

    def may_transform(self, rows: Rows, settings: Settings) -> Flags:
        """By column. Unasked, only where all else is left to the code, and no zeros would be set apart as a heap."""
        lowest = np.nanmin(rows.values[: rows.measured], axis=1)
        if self.options.transforms:
            return lowest >= 0
        is_open = settings.criterion in ("auto", GROUPS) and len(settings.sizes or ()) != 1
        return (lowest > 0) & (self.options.transforms is None and is_open and self.asked_forms == ["auto"])

    @property
    def asked_forms(self) -> list[str]:
        return [_ALIASES.get(word, word) for word in str(self.options.covariance).lower().replace(" ", "").split(",")]

    def treatment(self, columns: int, may_have_factors: bool) -> Treatment:
        asked = self.asked_forms
        if asked == [FACTORS] and may_have_factors and columns > 2:
            return Treatment(list(FORMS), has_factors=True, is_open=False)
        if asked not in (["auto"], [FACTORS]):
            if strange := [name for name in asked if name not in FORMS]:
                raise unknown("covariance", strange[0], ["auto", *FORMS, FACTORS])
            return Treatment([name for name in FORMS if name in asked])
        if columns == 1:
            return Treatment(["tied-spherical", "spherical"])
        if may_have_factors and columns > MOST_PLAIN_COLUMNS:
            return Treatment(list(FORMS), has_factors=True)
        is_narrow = columns <= MOST_CORRELATED_COLUMNS
        return Treatment([name for name, form in FORMS.items() if form.structure != CORRELATED or is_narrow])

    def tries_background(self, criterion: str) -> bool:
        return self.options.outliers and criterion not in ("lsc", PUBLISHED)
