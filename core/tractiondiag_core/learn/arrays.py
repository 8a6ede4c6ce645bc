"""Fitted models as plain arrays, for saving and for predicting without scikit-learn."""

from tractiondiag_core.learn.forest_arrays import ForestArrays
from tractiondiag_core.learn.rakel_arrays import RakelArrays
from tractiondiag_core.learn.voting import Ballot

__all__ = ["Ballot", "ForestArrays", "RakelArrays"]
