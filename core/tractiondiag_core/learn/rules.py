"""Association rules between labels (Agrawal and others): where these labels are, that one tends to be too."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tractiondiag_core.learn.matrices import Flags, label_matrix


class Rule(NamedTuple):
    antecedent: tuple[int, ...]
    consequent: int
    count: int  # type: ignore[assignment]  # hides tuple.count, which a rule has no use for
    """Rows that have all the rule's labels."""
    support: float
    """Their share of all rows."""
    confidence: float
    """Their share of the rows with the antecedent."""
    lift: float
    """The confidence over the consequent's share of all rows."""


def association_rules(Y: ArrayLike, least_count: int = 3, least_confidence: float = 0.5) -> list[Rule]:
    """Rules from one or two labels with a lift above 1, by falling confidence, then count, then lift.

    A rule from two labels is kept only if it is more confident than the rule from either one alone.
    """
    rules = [rule for rule in _candidates(label_matrix(Y), max(least_count, 1)) if rule.confidence >= least_confidence]
    return sorted(rules, key=lambda rule: (-rule.confidence, -rule.count, -rule.lift, len(rule.antecedent), rule))


def _candidates(labels: Flags, least_count: int) -> Iterator[Rule]:
    totals = labels.sum(axis=0)
    frequent = np.flatnonzero(totals >= least_count).tolist()
    confidence_from = {label: labels[labels[:, label]].mean(axis=0) for label in frequent}
    for antecedent in [*combinations(frequent, 1), *combinations(frequent, 2)]:
        rows = labels[labels[:, antecedent].all(axis=1)]
        counts = rows.sum(axis=0)
        for consequent in set(np.flatnonzero(counts >= least_count).tolist()) - set(antecedent):
            count, total = int(counts[consequent]), int(totals[consequent])
            confidence, lift = count / len(rows), count * len(labels) / (len(rows) * total)
            adds = len(antecedent) == 1 or all(confidence > confidence_from[one][consequent] for one in antecedent)
            if lift > 1 and adds:
                yield Rule(antecedent, consequent, count, count / len(labels), confidence, lift)
