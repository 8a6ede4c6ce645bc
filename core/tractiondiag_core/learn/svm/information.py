"""How much each sample matters: Steps 2 to 4, Eq. 8 to 11, of the paper that `self_tuning` cites."""

from math import sqrt

import numpy as np

from tractiondiag_core.learn.matrices import Floats
from tractiondiag_core.learn.svm.machine import Machine, Problem

ROUNDS = 5


def informed_penalties(problem: Problem, first: Machine) -> Floats:
    """The first machine's support vectors keep their penalty. The other rows get what boosting leaves them."""
    total = first.penalties.sum()
    shares, machine = first.penalties / total, first
    for done in range(ROUNDS):
        if done:
            machine = problem.solve(total * shares)
        error = shares[machine.is_wrong].sum()
        if not 0 < error < 0.5:
            break
        boost = sqrt((1 - error) / error)
        shares = shares * np.where(machine.is_wrong, boost, 1 / boost)
        shares /= shares.sum()
    return np.where(first.is_support, first.penalties, total * shares)
