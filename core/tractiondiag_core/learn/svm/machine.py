"""One two-class SVM with a penalty for each sample: Eq. 6, 14 and 19 of the paper that `self_tuning` cites."""

from dataclasses import dataclass
from math import inf

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from tractiondiag_core.learn.matrices import Flags, Floats, Integers

SOLVER_TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Problem:
    """Two classes to tell apart."""

    kernel: Floats
    signs: Integers
    """+1 for the minority, -1 for the majority."""
    weights: Floats
    """How many samples each row stands for, where a large class was thinned."""

    def among(self, rows: Flags) -> "Problem":
        return Problem(submatrix(self.kernel, rows), self.signs[rows], self.weights[rows])

    @property
    def plain_weights(self) -> Floats:
        """Every sample counts alike. The mean is 1."""
        return self.weights / self.weights.mean()

    @property
    def balanced_weights(self) -> Floats:
        return balanced_weights(self.signs)

    def solve(self, penalties: Floats) -> "Machine":
        # Tuning solves a hundred problems on input that is already checked.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            solver = SVC(kernel="precomputed", tol=SOLVER_TOLERANCE, random_state=0)
            solver.fit(self.kernel, self.signs, sample_weight=penalties)
        coefficients = np.zeros(len(penalties))
        coefficients[solver.support_] = solver.dual_coef_[0]
        intercept = float(solver.intercept_[0])
        return Machine(self.signs, penalties, coefficients, intercept, self.kernel @ coefficients + intercept)


@dataclass(frozen=True, eq=False)
class Machine:
    """A solved problem. Each array has one value for each training row."""

    signs: Integers
    penalties: Floats
    coefficients: Floats
    intercept: float
    scores: Floats

    @property
    def is_support(self) -> Flags:
        return np.asarray(self.coefficients != 0)

    @property
    def is_wrong(self) -> Flags:
        return np.asarray(self.signs * self.scores <= 0)

    @property
    def slacks(self) -> Floats:
        """A row that the solver put on the margin, as exactly as it works, has none."""
        shortfalls = 1 - self.signs * self.scores
        return np.where(shortfalls > SOLVER_TOLERANCE, shortfalls, 0)

    @property
    def squared_norm(self) -> float:
        """‖w‖², which is aᵀKa."""
        return max(float(self.coefficients @ (self.scores - self.intercept)), 0)

    @property
    def losses(self) -> tuple[float, float]:
        """Of the minority and of the majority."""
        return self.losses_at(self.penalties)

    def losses_at(self, penalties: Floats) -> tuple[float, float]:
        each = penalties * self.slacks
        return float(each[self.signs > 0].sum()), float(each[self.signs < 0].sum())

    @property
    def loss_ratio(self) -> float | None:
        """r of Eq. 14. None where neither class has a loss."""
        minority, majority = self.losses
        if majority:
            return minority / majority
        return inf if minority else None

    @property
    def imbalance(self) -> float:
        """ln r, or 0 where there is no loss to balance."""
        ratio = self.loss_ratio
        with np.errstate(divide="ignore"):
            return 0.0 if ratio is None else float(np.log(ratio))


def balanced_weights(signs: Integers) -> Floats:
    """Both classes count alike. The mean is 1."""
    sides = (signs > 0).astype(np.intp)
    return np.asarray(len(signs) / (2 * np.bincount(sides)[sides]))


def submatrix(kernel: Floats, rows: Flags) -> Floats:
    return kernel if rows.all() else kernel.compress(rows, axis=0).compress(rows, axis=1)
