"""How the classifiers of the labelsets decide together: Eq. 16 to 18 of the paper that `rakel` cites."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tractiondiag_core.learn.matrices import Flags, Floats, Integers

LEAST_DOUBT = 1e-15


class Opinion(NamedTuple):
    """What one classifier says of its own labels, samples by labels."""

    found: Flags
    scores: Floats

    @classmethod
    def of(cls, patterns: Flags, chosen: Integers, probabilities: Floats) -> "Opinion":
        """From classes, each of which stands for a pattern of labels."""
        # Not a matrix product, whose rounding depends on the number of samples.
        return cls(patterns[chosen], (probabilities[:, :, None] * patterns).sum(axis=1))


class Ballot(NamedTuple):
    votes: Integers
    """Samples by labels: the classifiers that found the label."""
    voters: Integers
    """Per label: the classifiers that were asked."""
    scores: Floats
    """Samples by labels: their mean probability."""

    @property
    def found(self) -> Flags:
        return 2 * self.votes > self.voters


def tally(labelsets: Integers, opinions: Iterable[Opinion], prevalence: Floats, n_samples: int) -> Ballot:
    """Count one opinion per labelset. A label in no set has one voter: its prevalence in training."""
    voters = np.bincount(labelsets.ravel(), minlength=len(prevalence))
    scores = np.tile(np.where(voters == 0, prevalence, 0), (n_samples, 1))
    votes = (scores > 0.5).astype(int)
    for labelset, opinion in zip(labelsets, opinions, strict=True):
        votes[:, labelset] += opinion.found
        scores[:, labelset] += opinion.scores
    voters = np.maximum(voters, 1)
    return Ballot(votes, voters, bounded(scores / voters, prevalence))


def bounded(scores: Floats, prevalence: Floats) -> Floats:
    """Exactly 0 or 1 for a constant label, and strictly between for the others, as scikit-learn's contract asks."""
    return np.where((prevalence == 0) | (prevalence == 1), prevalence, scores.clip(LEAST_DOUBT, 1 - LEAST_DOUBT))
