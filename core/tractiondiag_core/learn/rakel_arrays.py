"""A fitted RAkEL ensemble of trees as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tractiondiag_core.learn.forest_arrays import ForestArrays
from tractiondiag_core.learn.matrices import Array, Flags, Floats, Integers
from tractiondiag_core.learn.stored import compact, require, stored, stored_integers, stored_probabilities
from tractiondiag_core.learn.voting import Ballot, Opinion, tally


@dataclass(frozen=True, eq=False)
class RakelArrays:
    trees: ForestArrays
    """The forests of all labelsets in a row, so that one walk serves them all."""
    labelsets: Integers
    patterns: Flags
    """Labelsets by classes by k: the labels that each class stands for."""
    prevalence: Floats

    @classmethod
    def from_dict(cls, arrays: Mapping[str, Array]) -> Self:
        """The reverse of `as_dict`. Raises ValueError for arrays that are no such ensemble."""
        trees = ForestArrays.from_dict(arrays)
        prevalence = stored_probabilities(arrays, "prevalence", None)
        labelsets = stored_integers(arrays, "labelsets", range(len(prevalence)), None, None)
        m, k = labelsets.shape
        require(labelsets.size and len(trees.roots) % m == 0, "labelsets", "does not match the trees")
        require(np.all(np.diff(labelsets) > 0), "labelsets", "has a row that does not ascend")
        return cls(trees, labelsets, stored(arrays, "patterns", bool, m, trees.n_classes, k), prevalence)

    def as_dict(self) -> dict[str, Array]:
        own = {"labelsets": compact(self.labelsets), "patterns": self.patterns, "prevalence": self.prevalence}
        return self.trees.as_dict() | own

    @property
    def n_features(self) -> int:
        return self.trees.n_features

    @property
    def n_labels(self) -> int:
        return len(self.prevalence)

    def predict(self, X: ArrayLike) -> Integers:
        return self.ballot(X).found.astype(int)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.ballot(X).scores

    def ballot(self, X: ArrayLike) -> Ballot:
        blocks = self.trees.probabilities_in_blocks(X, n_forests=len(self.labelsets))
        votes, voters, scores = zip(*map(self._tally, blocks), strict=True)
        return Ballot(np.concatenate(votes), voters[0], np.concatenate(scores))

    def _tally(self, probabilities: Floats) -> Ballot:
        opinions = map(Opinion.of, self.patterns, probabilities.argmax(axis=2), probabilities)
        return tally(self.labelsets, opinions, self.prevalence, probabilities.shape[1])
