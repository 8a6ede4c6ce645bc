"""Equal losses in both classes: what Eq. 13 of the paper that `self_tuning` cites aims at, found by a search."""

from math import copysign, isfinite

import numpy as np

from tractiondiag_core.learn.matrices import Floats
from tractiondiag_core.learn.svm.machine import Machine, Problem

TOLERANCE = 0.02  # of ln r
LARGEST_TILT = 6
MOST_FITS = 20
LEAST_PROGRESS = 0.1  # of the bracket, so that it shrinks even where r jumps

Trial = tuple[float, float]
"""A tilt, and the ln r that it gave."""


def balanced_machine(problem: Problem, penalties: Floats) -> Machine:
    """Tilt the penalties by exp(y t / 2) until r is 1 on the machine's own slacks. Failing that, the closest fit."""
    machines: dict[float, Machine] = {}
    tilt = 0.0
    while len(machines) < MOST_FITS and abs(tilt) <= LARGEST_TILT:
        machines[tilt] = problem.solve(penalties * np.exp(problem.signs * tilt / 2))
        if abs(machines[tilt].imbalance) <= TOLERANCE:
            break
        tilt = _next_tilt([(tried, machine.imbalance) for tried, machine in machines.items()])
    return min(machines.values(), key=lambda machine: abs(machine.imbalance))


def _next_tilt(trials: list[Trial]) -> float:
    """A greater tilt pushes the boundary away from the minority, and so lowers r."""
    too_low = [trial for trial in trials if trial[1] > 0]
    too_high = [trial for trial in trials if trial[1] < 0]
    if too_low and too_high:
        return _between(too_low[-1], too_high[-1])
    tilt, imbalance = trials[-1]
    return tilt + copysign(1, imbalance)


def _between(low: Trial, high: Trial) -> float:
    """Where the line through both crosses 0, or halfway if a class had no loss."""
    fall = low[1] - high[1]
    share = low[1] / fall if isfinite(fall) else 0.5
    return low[0] + min(max(share, LEAST_PROGRESS), 1 - LEAST_PROGRESS) * (high[0] - low[0])
