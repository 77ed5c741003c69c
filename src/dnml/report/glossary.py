"""What a nat and each criterion mean, in plain words."""

from collections.abc import Iterable

NAT = "A nat is a unit of evidence: a lead of 1 means odds of 2.7 to 1, and 5 means 150 to 1, if the model is right."
NAT_IN_BRIEF = "A nat measures evidence: a lead of 1 is odds of 2.7 to 1, and 5 is 150 to 1."
CODE_LENGTH = (
    "A code length is the number of nats needed to write down the data, model included. A larger model fits better but "
    "takes longer to write down, so the shortest total marks the size that the data can pay for."
)

_MEANINGS = {
    "dnml": "the code length of the data together with a group for each row or word. It counts distinct groups",
    "dnml-soft": "dnml with a refund for labels that are uncertain. It also counts groups that overlap",
    "dnml-groups": "dnml-soft, after joining components that have no gap between them. A group may have any shape",
    "dnml-robust": "dnml with heavy tails allowed, so that stray rows do not earn a group",
    "dnml-traits": "dnml-soft for classes within which people may also differ by degree",
    "dnml-published": "dnml with the published bound for Gaussians, which depends on the units",
    "dnml-sampled": "dnml at labels drawn at random from the fit",
    "dnml-coarse": "dnml-soft with a toll on further topics, for text whose words come in bursts",
    "dnml-nested": "dnml for blocks that are grouped into larger ones. It can find small blocks in a large graph",
    "dnml-simple": "dnml for a graph known to have no loops or repeated edges. It can find fainter blocks",
    "lsc": "latent stochastic complexity: one code for the data and their labels at once",
    "mixture": "the code length of a model with one topic per document. It favours fine topics",
    "separation": "how clearly documents belong to one topic and not the next best. It is a score, not a code length",
    "laplace": "Laplace's approximation to the Bayesian evidence",
    "elbo": "the variational bound on the Bayesian evidence",
    "spectral": "the code length of the data's spectrum, with the factors told apart from the noise",
    "major": "spectral, counting only the strong factors and not the faint ones that more rows would add",
    "bits-back": "the code length of the factors and what they leave over, each stated no finer than is useful",
    "two-part": "the nats to state the model, plus the nats to state the data with its help",
    "nml": "normalized maximum likelihood: the misfit, plus a charge for all the data that the model could fit",
    "snml": "the nats to predict each value from those before it, learning on the way",
    "snml-forward": "snml without the first few values",
    "ulnml": "an upper bound on the code length of a penalised model",
    "lnml-lasso": "the code length of a model with a lasso penalty",
    "lnml-pairwise": "the code length of a model with a penalty for each pair of variables",
    "cv": "cross-validation: how badly the model predicts data that it was not fitted to",
    "aic": "Akaike's criterion: the misfit, plus 2 per parameter. It aims to predict, and tends to choose too many",
    "bic": "the Bayesian information criterion: the misfit, plus ln n per parameter. It is the usual yardstick",
    "ebic": "BIC with a further charge for choosing among many variables",
    "icl": "BIC with a charge for rows whose group is uncertain. It favours groups that lie well apart",
    "sabic": "BIC adjusted for sample size, with a lighter charge per parameter",
    "caic": "consistent AIC: BIC with 1 more per parameter",
}


def meanings(criteria: Iterable[str]) -> dict[str, str]:
    return {name: _MEANINGS.get(name, "a code length, which the methods describe") for name in criteria}
