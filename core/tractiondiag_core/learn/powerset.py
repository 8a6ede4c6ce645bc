"""One classifier whose classes are the patterns of some labels: Eq. 8 to 11 of the paper that `rakel` cites."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from tractiondiag_core.learn.matrices import Flags, Floats, Integers
from tractiondiag_core.learn.trees import Tree, grow_trees, is_made_of_trees
from tractiondiag_core.learn.voting import Opinion


@dataclass(frozen=True, eq=False)
class TreePowerset:
    """Asks the trees themselves, which spares a forest's checks for each of them."""

    patterns: Flags
    trees: list[Tree]

    def opinion(self, X: Floats) -> Opinion:
        probabilities = np.zeros((len(X), len(self.patterns)))
        for tree in self.trees:
            probabilities += tree.predict(X)
        probabilities /= len(self.trees)
        return Opinion.of(self.patterns, probabilities.argmax(axis=1), probabilities)


@dataclass(frozen=True, eq=False)
class GeneralPowerset:
    patterns: Flags
    classifier: Any

    def opinion(self, X: Floats) -> Opinion:
        chosen = self.classifier.predict(X)
        if hasattr(self.classifier, "predict_proba"):
            return Opinion.of(self.patterns, chosen, self.classifier.predict_proba(X))
        return Opinion(self.patterns[chosen], self.patterns[chosen].astype(float))


Powerset = TreePowerset | GeneralPowerset


def fit_powerset(estimator: Any, X: Floats, labels: Flags, seed: int) -> Powerset:
    patterns, classes = _distinct_patterns(labels)
    if is_made_of_trees(estimator):
        return TreePowerset(patterns, grow_trees(seeded(estimator, seed), X, classes))
    learner = seeded(estimator, seed) if len(patterns) > 1 else DummyClassifier()  # many refuse a single class
    return GeneralPowerset(patterns, learner.fit(X, classes))


def seeded(estimator: Any, seed: int) -> Any:
    """An unfitted copy in which every part that draws random numbers has this seed."""
    names = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    return clone(estimator).set_params(**dict.fromkeys(names, seed))


def _distinct_patterns(labels: Flags) -> tuple[Flags, Integers]:
    """As `np.unique` along the rows, but on packed bits, which sort several times faster."""
    packed = np.ascontiguousarray(np.packbits(labels, axis=1))
    _, first_rows, classes = np.unique(packed.view(f"S{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    return labels[first_rows], classes
