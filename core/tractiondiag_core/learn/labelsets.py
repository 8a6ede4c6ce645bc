"""Which labels are learnt together: Eq. 15 of the paper that `rakel` cites, and plain RAkEL's random choice."""

from math import comb

import numpy as np

from tractiondiag_core.learn.matrices import Flags, Floats, varying

Labelset = tuple[int, ...]

DEFAULT_SIZE = 3
TIE_DECIMALS = 12  # values that differ only by rounding are tied


def labelset_shape(n_labels: int, k: int | None, m: int | None) -> tuple[int, int]:
    """The size and number of labelsets: 3 and twice the labels by default, and never more than exist."""
    size = min(k or DEFAULT_SIZE, n_labels)
    return size, min(m or 2 * n_labels, comb(n_labels, size))


def related_labelsets(labels: Flags, weights: Floats, k: int, m: int) -> list[Labelset]:
    """Each label with its k - 1 heaviest partners, without repeats, and at most m of those sets."""
    constant, correlations = ~varying(labels), _absolute_correlations(labels)
    labelsets = []
    for label, row in enumerate(weights):
        order = np.lexsort((-correlations[label].round(TIE_DECIMALS), -row.round(TIE_DECIMALS), constant))
        partners = order[order != label][: k - 1]
        labelsets.append(tuple(sorted([label, *partners.tolist()])))
    return _widest(list(dict.fromkeys(labelsets)), m)


def filled_at_random(
    labelsets: list[Labelset], n_labels: int, k: int, m: int, random: np.random.RandomState
) -> list[Labelset]:
    distinct = dict.fromkeys(labelsets)
    while len(distinct) < m:
        distinct[tuple(sorted(random.permutation(n_labels)[:k].tolist()))] = None
    return list(distinct)


def _widest(labelsets: list[Labelset], m: int) -> list[Labelset]:
    """Where there is no room for all, keep the sets that bring in the most labels."""
    if len(labelsets) <= m:
        return labelsets
    kept: list[Labelset] = []
    covered: set[int] = set()
    for _ in range(m):
        kept.append(max((each for each in labelsets if each not in kept), key=lambda each: len(set(each) - covered)))
        covered.update(kept[-1])
    return kept


def _absolute_correlations(labels: Flags) -> Floats:
    """From whole counts, which no order of rows can change. 0 for a constant label."""
    bits = labels.astype(float)
    counts = bits.sum(axis=0)
    covariances = len(bits) * (bits.T @ bits) - np.outer(counts, counts)
    spreads = np.sqrt(np.maximum(covariances.diagonal(), 1))
    return np.asarray(np.abs(covariances) / np.outer(spreads, spreads))
