"""Relief-RAkEL on four public multi-label sets, beside one multi-output forest on the same splits."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from tractiondiag_core.learn import ReliefRakelClassifier
from tractiondiag_core.learn.comparison import grouped_splits
from tractiondiag_core.learn.metrics import evaluate

pytestmark = pytest.mark.validation

SETS = ("birds", "emotions", "flags", "water_quality")


class MultiOutputForest(ExtraTreesClassifier):
    def opinion(self, X):
        scores = np.column_stack(
            [shares @ classes for shares, classes in zip(self.predict_proba(X), self.classes_, strict=True)]
        )
        return scores > 0.5, scores


def multi_output_forest(random_state):
    return MultiOutputForest(120, n_jobs=-1, random_state=random_state)


def read_set(shared_data, name):
    table = np.loadtxt(shared_data / "learning" / "multilabel" / f"{name}.csv", delimiter=",", dtype=str)
    is_label = np.char.startswith(table[0], "y")
    return table[1:, ~is_label].astype(float), table[1:, is_label].astype(int)


def average_precision(method, X, Y):
    """The mean of ten 70/30 splits."""
    results = [
        evaluate(Y[test], *method(random_state=seed).fit(X[train], Y[train]).opinion(X[test]))
        for seed, (train, test) in enumerate(grouped_splits(np.arange(len(X)), repeats=10, random_state=0))
    ]
    return np.mean([result.average_precision for result in results])


def test_average_precision_matches_a_multi_output_forest(shared_data):
    sets = [read_set(shared_data, name) for name in SETS]
    ours = np.mean([average_precision(ReliefRakelClassifier, X, Y) for X, Y in sets])
    assert ours >= 0.765
    assert ours >= np.mean([average_precision(multi_output_forest, X, Y) for X, Y in sets])
