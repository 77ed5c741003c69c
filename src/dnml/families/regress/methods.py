"""The methods paragraph: what this run did, and whose method that is."""

from dnml.families.regress.options import LNML_LASSO, TWO_PART, ULNML
from dnml.report.references import LNML_GRADIENT, ULNML_BOUND

_ULNML = (
    "Each coefficient had a ridge penalty of its own, chosen to minimise the bound uLNML (Miyaguchi and Yamanishi "
    "2018). A variable counts as selected if that bound is longer without it; predictions use all the variables."
)
_LASSO = (
    "We used the lasso with {penalties}, chosen by stochastic gradient on luckiness NML. Miyaguchi et al. (2017) "
    "published that method for graphical models; its adaptation to regression is part of the dnml software. The noise "
    "level was estimated beforehand, by averaging over subsets of the variables."
)
_SEARCH = (
    "Subsets of the variables were searched {how} for the shortest two-part code, which names a subset and the size "
    "of its coefficients, and then sends the target under a Gaussian prior on them{approximation}. That code is part "
    "of the dnml software, and extends the luckiness NML approach of Miyaguchi and Yamanishi (2018) by paying for the "
    "penalties."
)
_AVERAGED = (
    "The coefficients reported are the selected model's. Predictions are not: they average over subsets and over "
    "models that give every variable a small effect, each weighted by a code length."
)
_ALONE = "Predictions come from the selected variables alone, with coefficients shrunk by that prior."


def methods_of(method: str, criterion: str, *, is_logistic: bool, is_averaged: bool, each: bool) -> tuple[str, str]:
    """The text, and the work that it cites."""
    if method == ULNML:
        return _ULNML, ULNML_BOUND
    if method == LNML_LASSO:
        penalties = "a penalty for each coefficient" if each else "one penalty for all coefficients"
        return _LASSO.format(penalties=penalties), LNML_GRADIENT
    search = _SEARCH.format(
        how="stepwise" if is_logistic else "stepwise and by Gibbs sampling",
        approximation=", by Laplace's approximation" if is_logistic else "",
    )
    chooser = [] if criterion == TWO_PART else [f"The best subset of each size was then scored by {criterion}."]
    return " ".join([search, *chooser, _AVERAGED if is_averaged else _ALONE]), ULNML_BOUND
