"""Which rows are trained on, and which are held out together."""

import numpy as np

from tractiondiag_core.learn.matrices import Integers

MOST_ROWS = 3000  # their kernel takes 72 MB
FEWEST_ROWS = 3  # of a class: one to hold out, and two to learn from
MOST_FOLDS = 5


def thinned(labels: Integers, random: np.random.RandomState) -> Integers:
    """The rows to train on, in order. Rare classes stay whole, and the others share the remaining room evenly."""
    sizes, room = np.bincount(labels), MOST_ROWS
    kept: list[Integers] = []
    for label in np.argsort(sizes, kind="stable"):
        quota = max(room // (len(sizes) - len(kept)), FEWEST_ROWS)
        kept.append(random.permutation(np.flatnonzero(labels == label))[:quota])
        room -= len(kept[-1])
    return np.sort(np.concatenate(kept))


def assign_folds(labels: Integers, groups: Integers, random: np.random.RandomState) -> Integers:
    """Each row's fold. A group stays together, unless that would put a whole class into one fold.

    Such a class is cut into stretches of consecutive rows, so that overlapping windows meet only at the cuts.
    """
    counts = np.zeros((groups.max() + 1, labels.max() + 1), dtype=np.intp)
    np.add.at(counts, (groups, labels), 1)
    n_groups = np.count_nonzero(counts, axis=0)
    n_folds = int(np.where(n_groups > 1, n_groups, counts.sum(axis=0)).min().clip(max=MOST_FOLDS))
    folds = _dealt(counts, n_folds, random)[groups]
    for label in range(counts.shape[1]):
        rows = np.flatnonzero(labels == label)
        if np.ptp(folds[rows]) == 0:
            folds[rows] = np.arange(len(rows)) * n_folds // len(rows)
    return folds


def _dealt(counts: Integers, n_folds: int, random: np.random.RandomState) -> Integers:
    """From groups by classes. The weightiest group goes first, each to the fold that has least of its classes."""
    shares = counts / counts.sum(axis=0)
    shuffled = random.permutation(np.flatnonzero(counts.any(axis=1)))
    folds, filled = np.zeros(len(counts), dtype=np.intp), np.zeros((n_folds, counts.shape[1]))
    for group in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        folds[group] = fold = (filled @ shares[group]).argmin()
        filled[fold] += shares[group]
    return folds
