"""The kinds of array that this package passes around."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Flags = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


def label_matrix(Y: ArrayLike) -> Flags:
    labels = np.asarray(Y)
    if labels.ndim != 2 or not np.isin(labels, (0, 1)).all():
        raise ValueError("Labels must be a matrix of 0 and 1, samples by labels.")
    return labels.astype(bool)


def varying(labels: Flags) -> Flags:
    """Which labels some rows have and others lack."""
    return np.asarray(labels.any(axis=0) & ~labels.all(axis=0))
