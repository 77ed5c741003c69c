"""Small fits that reach every kernel, for `dnml compile`."""

from dnml.families.topics.estimator import TopicModel
from dnml.families.topics.simulate import make_texts


def rehearse() -> None:
    texts = make_texts(100, 2)[0]
    for criterion in ("auto", "separation", "dnml-sampled"):
        TopicModel(range(1, 4), criterion=criterion).fit(texts).transform(texts)
