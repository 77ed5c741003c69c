"""`dnml.TopicModel`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from dnml.arrays import Floats, Ints
from dnml.errors import InputError
from dnml.families.topics.analysis import analyse
from dnml.families.topics.fitted import EncodedTexts, FittedTopics, shares_in
from dnml.families.topics.options import TopicOptions
from dnml.families.topics.scoring import code_length
from dnml.interface.estimator import Estimator
from dnml.interface.request import names_from
from dnml.io.tables.table import Recalled
from dnml.io.text.corpus import Corpus
from dnml.io.text.inputs import corpus_from


class TopicModel(TopicOptions, ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Topics of texts, by their words or their meanings, with the number chosen.

    Attributes
    ----------
    n_components_ : int
    labels_ : ndarray of shape (documents,)
        Each document's main topic; -1 if it has no word of the vocabulary.
    selection_ : Selection
    model_ : str
        "lda", "mixture" (one topic per document) or "embeddings".
    levels_ : list of dict
        The nested levels, coarsest first, each with its "k" and "labels".
    level_shares_ : dict
        After `fit`, the (documents, k) shares at each level, by its k.
    components_ : ndarray of shape (topics, words)
        Word probabilities, largest topic first. For a count matrix there is a column for each of its columns.
    vocabulary_ : list of str
        The word of each column of `components_`.
    weights_ : ndarray of shape (topics,)
        Each topic's share of the tokens in LDA, and else of the documents.
    """

    def fit(self, X: Any, y: Any = None, *, vocabulary: Iterable[str] | None = None) -> Self:
        """X is texts, lists of tokens, or (documents, words) counts, whose columns `vocabulary` can name."""
        corpus = self._corpus(X, reset=True)
        if vocabulary is not None:
            places = vocabulary if isinstance(vocabulary, dict) else None
            words = [str(word) for word in (sorted(places, key=places.__getitem__) if places else vocabulary)]
            if corpus.counts is None or len(words) != corpus.counts.shape[1]:
                raise InputError(f"vocabulary must name each column of a count matrix; it has {len(words):,} words.")
            corpus = replace(corpus, words=words)
        result = analyse(corpus, replace(self._options(), embeddings=self.embeddings), self._settings())
        assert result.selection.assignment is not None
        levels = (shares_in(result.selection.assignment, level) for level in ("broad", "topic", "fine"))
        self.level_shares_ = {shares.shape[1]: shares for shares in levels if shares.size}
        return self._fitted(result)

    def fit_transform(self, X: Any, y: Any = None, **fit_params: Any) -> Floats:
        """With embeddings, the texts are embedded once."""
        self.fit(X, y, **fit_params)
        if self.embeddings is None:
            return self.transform(X)
        shares = self.level_shares_[len(self.weights_)]
        return np.where(np.isnan(shares), self.weights_, shares)

    def transform(self, X: Any) -> Floats:
        """(documents, topics) shares. A row depends on that document alone; an empty one gets `weights_`.

        After a fit with embeddings, X may be an array of vectors.
        """
        return self._model.transform(self._encoded(X))

    def predict(self, X: Any) -> Ints:
        """Each document's main topic; -1 if it has no word of the vocabulary."""
        encoded = self._encoded(X)
        shares = encoded.by_document(self._model.passage_shares(encoded))
        return np.where(np.isnan(shares[:, 0]), -1, shares.argmax(axis=1))

    def code_length(self, X: Any, labels: Any, topic_words: Any = None, *, criterion: str = "dnml") -> float:
        """The code length in nats of the count matrix X under a fit from any tool. It needs no fit of ours.

        `labels` is that fit's (documents, topics) matrix, or one topic per document, and `topic_words` is its
        (topics, words) matrix. Rows need not be normalised. X is scored as it is, without pruning.
        """
        counts = clone(self)._corpus(X, reset=True).counts
        if counts is None and not hasattr(self, "components_"):
            raise InputError("X holds texts. Give the count matrix that the other tool was fitted to.")
        if counts is None:
            counts = self._model.wording.count(self._corpus(X, reset=False), self._model.words)[0]
        return code_length(counts, labels, topic_words, criterion)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # "categorical" is the only tag that asks for whole numbers.
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.input_tags.categorical = True
        return tags

    def _expose(self, model: FittedTopics) -> None:
        places = np.arange(len(model.words)) if model.places is None else model.places
        self.components_ = np.zeros((len(model.shares), model.width or len(places)))
        self.components_[:, places] = (model.topics / model.topics.sum(axis=0, dtype=float)).T
        self.vocabulary_ = list(model.all_words or [f"x{w}" for w in range(model.width)] or model.words)
        self.weights_, self.model_ = model.shares, self.selection_.keys.get("model", "lda")
        self._n_features_out = len(model.shares)

    def _options(self) -> Any:
        """An array of vectors is data, and is not saved among the options."""
        options = super()._options()
        return options if isinstance(self.embeddings, str | Path) else replace(options, embeddings=None)

    def _encoded(self, X: Any) -> EncodedTexts:
        model = self._model
        if model.centres and isinstance(X, np.ndarray) and X.ndim == 2 and X.shape[1] != model.width:
            return model.encode_vectors(X, "X")
        corpus = self._corpus(X, reset=False)
        is_by_position = model.places is not None and not model.all_words
        if is_by_position and corpus.texts is not None:
            raise InputError("The model was fitted to counts without a vocabulary, so it cannot read texts.")
        return model.encode(replace(corpus, words=None) if is_by_position else corpus)[0]

    def _corpus(self, X: Any, *, reset: bool) -> Corpus:
        # Only a matrix sets these anew.
        for name in ("n_features_in_", "feature_names_in_") if reset else ():
            self.__dict__.pop(name, None)
        beside = [*names_from(self.covariates), *names_from(self.compare)]
        beside = beside if reset else [Recalled(name) for name in beside]
        return corpus_from(X, lambda X: validate_data(self, X, reset=reset, accept_sparse="csr"), beside)
