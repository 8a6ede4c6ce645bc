"""Measures that a rare class cannot hide in: Table 1 and Eq. 21 to 23 of the paper that `self_tuning` cites.

Class 0 is the healthy one. A measure is NaN where the samples that it is about are missing.
"""

from math import nan

import numpy as np
from numpy.typing import ArrayLike

from tractiondiag_core.learn.matrices import Integers


def confusion_matrix(truth: ArrayLike, predicted: ArrayLike, n_classes: int) -> Integers:
    """Counts, with a row for each true class and a column for each predicted one."""
    are_classes = all(np.isin(each, range(n_classes)).all() for each in (truth, predicted))
    if np.shape(truth) != np.shape(predicted) or not are_classes:
        raise ValueError(f"Truth and prediction must be equally long, and hold classes from 0 to {n_classes - 1}.")
    cells = np.asarray(truth, dtype=np.intp) * n_classes + np.asarray(predicted, dtype=np.intp)
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def sensitivity(matrix: ArrayLike) -> float:
    """The share of faulty samples in which a fault was found, of whichever kind."""
    faulty = np.asarray(matrix)[1:]
    return _share(faulty[:, 1:].sum(), faulty.sum())


def specificity(matrix: ArrayLike) -> float:
    """The share of healthy samples that were called healthy."""
    healthy = np.asarray(matrix)[0]
    return _share(healthy[0], healthy.sum())


def g_mean(matrix: ArrayLike) -> float:
    """The geometric mean of the recalls of the classes that occur."""
    counts = np.asarray(matrix)
    sizes = counts.sum(axis=1)
    recalls = counts.diagonal()[sizes > 0] / sizes[sizes > 0]
    return float(recalls.prod() ** (1 / recalls.size)) if recalls.size else nan


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan
