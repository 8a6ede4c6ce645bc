"""The methods that the paper compares RAkEL with. Each takes a base learner, by default the same as RAkEL's."""

from abc import abstractmethod
from contextlib import AbstractContextManager
from itertools import combinations
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.utils import get_tags

from tractiondiag_core.learn.matrices import Flags, Floats, varying
from tractiondiag_core.learn.multilabel import MultiLabelClassifier, draw_seeds
from tractiondiag_core.learn.powerset import Powerset, fit_powerset, seeded
from tractiondiag_core.learn.threads import in_threads
from tractiondiag_core.learn.voting import Opinion
from tractiondiag_core.progress import Progress


class _OneClassifierPerLabel(MultiLabelClassifier):
    """Runs one of scikit-learn's own methods, and keeps constant labels from it, which it cannot handle."""

    @abstractmethod
    def _method(self, learner: Any) -> Any: ...

    @abstractmethod
    def _probabilities(self, X: Floats) -> Any: ...

    def _learn(self, X: Floats, labels: Flags, random: np.random.RandomState, progress: Progress) -> None:
        progress(0)
        self.varying_ = varying(labels)
        self.method_ = self._method(seeded(self._base_learner(), *draw_seeds(random, 1)))
        if self.varying_.any():
            with self._letting_nan_through():
                self.method_.fit(X, labels[:, self.varying_].astype(int))
        progress(1)

    def _judge(self, X: Floats) -> Opinion:
        scores = np.tile(self.prevalence_, (len(X), 1))
        if self.varying_.any():
            has_probabilities = hasattr(self.method_, "predict_proba")
            with self._letting_nan_through():
                scores[:, self.varying_] = self._probabilities(X) if has_probabilities else self.method_.predict(X)
        return Opinion(scores > 0.5, scores)

    def _letting_nan_through(self) -> AbstractContextManager[None]:
        """scikit-learn's chain refuses NaN even where its base learner takes it."""
        return config_context(assume_finite=get_tags(self).input_tags.allow_nan)  # type: ignore[no-any-return]


class BinaryRelevance(_OneClassifierPerLabel):
    """Each label is learnt by itself."""

    def _method(self, learner: Any) -> Any:
        return MultiOutputClassifier(learner)

    def _probabilities(self, X: Floats) -> Any:
        return np.column_stack([both[:, 1] for both in self.method_.predict_proba(X)])


class ClassifierChains(_OneClassifierPerLabel):
    """Each label is learnt from the features and the labels before it (Read and others)."""

    def _method(self, learner: Any) -> Any:
        return ClassifierChain(learner)

    def _probabilities(self, X: Floats) -> Any:
        return self.method_.predict_proba(X)


class LabelPowerset(MultiLabelClassifier):
    """Each pattern of all labels is one class."""

    def _learn(self, X: Floats, labels: Flags, random: np.random.RandomState, progress: Progress) -> None:
        progress(0)
        self.powerset_ = fit_powerset(self._base_learner(), X, labels, *draw_seeds(random, 1))
        progress(1)

    def _judge(self, X: Floats) -> Opinion:
        return self.powerset_.opinion(X)


class CalibratedLabelRanking(MultiLabelClassifier):
    """Labels meet in duels, and are found if they win more than a neutral label does (Fürnkranz and others).

    The neutral label lies below the present labels and above the absent ones. A label's score is its mean
    probability of winning.
    """

    def _learn(self, X: Floats, labels: Flags, random: np.random.RandomState, progress: Progress) -> None:
        self.n_labels_ = labels.shape[1]
        standing = np.column_stack([labels, np.full(len(labels), 0.5)])
        pairs = list(combinations(range(self.n_labels_ + 1), 2))
        learner, seeds = self._base_learner(), dict(zip(pairs, draw_seeds(random, len(pairs)), strict=True))

        def fit_duel(pair: tuple[int, int]) -> Powerset | None:
            lead = standing[:, pair[0]] - standing[:, pair[1]]
            decided = lead != 0
            return fit_powerset(learner, X[decided], lead[decided, None] > 0, seeds[pair]) if decided.any() else None

        self.duels_ = dict(zip(pairs, in_threads(fit_duel, pairs, -1, progress), strict=True))

    def _judge(self, X: Floats) -> Opinion:
        wins, chances = totals = np.zeros((2, len(X), self.n_labels_ + 1))
        for (first, second), duel in self.duels_.items():
            # Two labels that never differed in training draw.
            outcome = 0.5 if duel is None else np.array(duel.opinion(X))[:, :, 0]
            totals[:, :, first] += outcome
            totals[:, :, second] += 1 - outcome
        return Opinion(wins[:, :-1] > wins[:, -1:], chances[:, :-1] / self.n_labels_)
