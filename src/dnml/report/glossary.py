"""What a nat and each criterion mean, in plain words."""

from collections.abc import Iterable

NAT = "A nat is a unit of evidence: if the model is right, a lead of 1 is odds of 2.7 to 1, and 3 is 20 to 1."
NAT_IN_BRIEF = "A nat measures evidence: if the model is right, a lead of 3 is odds of 20 to 1."
CODE_LENGTH = (
    "A code length is the number of nats needed to write down the data, model included. A larger model fits better but "
    "takes longer to write down, so the shortest total marks the size that the data can pay for."
)

MEANINGS = {
    "dnml": "the code length of the data together with a group for each row, word or node. It counts distinct groups",
    "dnml-soft": "the code length of the data in groups, with a refund for uncertain labels. Groups may overlap",
    "dnml-groups": "the code length of the data in groups, where parts with no gap between them count as one group",
    "dnml-robust": "the code length of the data in groups with heavy tails, so that stray rows earn no group",
    "dnml-traits": "the code length of the answers in classes, within which people may also differ by degree",
    "dnml-published": "dnml with the published bound for Gaussians, which depends on the units",
    "dnml-sampled": "dnml at labels drawn at random from the fit",
    "dnml-coarse": "the code length of the words in topics, with a toll for words that come in bursts",
    "dnml-nested": "the code length of a graph in blocks within blocks. It can find small ones in a large graph",
    "dnml-simple": "the code length of a graph in blocks, knowing that it has no loops or repeated edges",
    "lsc": "latent stochastic complexity: one code for the data and their labels at once",
    "mixture": "the code length of a model with one topic per document. It favours fine topics",
    "separation": "a score of how clearly documents belong to one topic and not the next best. It is no code length",
    "laplace": "Laplace's approximation to the Bayesian evidence",
    "elbo": "the variational bound on the Bayesian evidence",
    "spectral": "the code length of the data's spectrum, with the factors told apart from the noise",
    "major": "the code length of the data with a few strong factors, beside any faint ones, which are not counted",
    "bits-back": "the code length of the factors and what they leave over, each stated no finer than is useful",
    "two-part": "the nats to state the model, plus the nats to state the data with its help",
    "nml": "normalized maximum likelihood: the misfit, plus a charge for all the data that the model could fit",
    "snml": "the nats to predict each value from those before it, learning on the way",
    "snml-forward": "snml without the first few values",
    "mdl": "the nats to state where the changes lie, plus those of the series in the segments between them",
    "mdl-coarse": "the code length of the series' outline in segments, which passes over small changes",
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
    return {name: MEANINGS.get(name, "a code length, which the methods describe") for name in criteria}
