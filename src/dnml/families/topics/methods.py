"""What was done, in sentences that can go into a paper."""

from typing import Any

from dnml.families.topics.fitted import FittedTopics
from dnml.families.topics.model.data import Counts
from dnml.families.topics.model.rivalry import MOST_SEARCHED
from dnml.families.topics.model.variational import ALPHA, BETA
from dnml.report import references
from dnml.search.settings import Settings

_SEPARATION = (
    "Among the sizes that shorten this code, the criterion separation takes the one at which {margin}, times the "
    "chance that two documents differ in topic, is largest. The code and the criterion are the dnml software's own."
)
_MODELS = {
    "lda": "We fitted latent Dirichlet allocation (Blei et al. 2003) to {corpus}, by collapsed variational inference "
    f"with priors alpha = {ALPHA} and beta = {BETA}, {{starts}}. "
    "The criterion dnml is the decomposed normalized maximum likelihood code length (Yamanishi et al. 2019) with exact "
    "multinomial complexities. Two extensions in the dnml software build on it: dnml-soft averages it over uncertain "
    "topic labels, and dnml-coarse adds a calibrated toll that grows with K, for text whose words come in bursts.",
    "mixture": "We fitted a mixture with one topic per document to {corpus}. A word counted once per document, and "
    "topics were sparse departures from a shared background (after Eisenstein et al. 2011), with a learned prior. The "
    "criterion mixture is the Bayesian code length of that model. "
    + _SEPARATION.format(
        margin="the mean of the narrower three quarters of the documents' margins over their second-best topic, in nats"
    ),
    "embeddings": "We represented {documents:,} documents by {source}, and grouped the directions of their leading "
    "principal components by k-means. The criterion mixture is the Bayesian code length of those components under "
    "Gaussians with one covariance. "
    + _SEPARATION.format(
        margin="the mean of the narrower half of the documents' margins over their second-best topic, in cosine"
    ),
}
_LDA = (
    "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet allocation. "
    "Journal of Machine Learning Research 3, 993-1022."
)
_SAGE = (
    "Eisenstein, J., Ahmed, A. and Xing, E. P. (2011). Sparse additive generative models of text. "
    "Proceedings of the 28th International Conference on Machine Learning, 1041-1048."
)
_REFERENCES = {"lda": [_LDA, references.DNML], "mixture": [_SAGE], "embeddings": []}


def describe(
    kind: str, counts: Counts, model: FittedTopics, settings: Settings, has_covariates: bool
) -> dict[str, Any]:
    """The fields `methods` and `references` of a Selection."""
    is_once = settings.starts == 1 and len(settings.sizes or ()) == 1
    fitted = _MODELS[kind].format(
        corpus=f"{counts.documents:,} documents with {counts.tokens:,.0f} tokens of {counts.vocabulary:,} words",
        documents=counts.documents,
        source=f"the sentence model {model.sentence_model}" if model.sentence_model else "vectors made beforehand",
        starts="from one random start" if is_once else "from random starts and from splits and merges of topics",
    )
    further = {
        f"The sizes were compared on a random {MOST_SEARCHED:,} documents.": (
            kind != "lda" and counts.documents > MOST_SEARCHED
        ),
        f"The documents were passages of at most {model.split} words.": model.split,
        "Words were stemmed by Snowball.": model.wording.stemmer,
        "Pairs of words that keep together were joined.": model.wording.phrases,
        "Shares by covariate are means over documents, with intervals that take the topics as given.": has_covariates,
    }
    return {"methods": " ".join([fitted, *filter(further.get, further)]), "references": _REFERENCES[kind]}
