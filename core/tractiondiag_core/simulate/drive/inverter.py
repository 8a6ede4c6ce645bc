"""The three-level neutral-point-clamped inverter.

A leg's level is 1 on the upper rail, 0 on the neutral point and -1 on the lower rail. A level in between is the mean
over a step in which the leg switches, so switching instants are not rounded to the step.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tractiondiag_core.simulate.drive.parameters import STEPS_PER_PERIOD
from tractiondiag_core.simulate.drive.space_vectors import AXES, Phases, clipped, to_vector

_SWEEPS_PER_LEG = 2  # each sweep cuts the error between two floating legs to a quarter


def carrier_comparison(references: Phases, is_rising: bool) -> Iterator[tuple[Phases, int]]:
    """The levels that two stacked carriers command over half their cycle, and how many steps each lasts."""
    for levels, steps in groupby(zip(*(_leg_levels(each, is_rising) for each in references), strict=True)):
        yield levels, len(list(steps))


def _leg_levels(reference: float, is_rising: bool) -> list[float]:
    low = 0.0 if reference >= 0 else -1.0
    high_steps, share = divmod((reference - low) * STEPS_PER_PERIOD, 1)
    levels = ([low + 1] * int(high_steps) + [low + share] + [low] * STEPS_PER_PERIOD)[:STEPS_PER_PERIOD]
    return levels if is_rising else levels[::-1]


def switching_vectors(levels: Sequence[float]) -> tuple[complex, complex]:
    """The stator voltage per volt of the upper capacitor, and per volt of the lower."""
    a, b, c = levels
    upper = to_vector(a if a > 0 else 0.0, b if b > 0 else 0.0, c if c > 0 else 0.0)
    return upper, to_vector(a, b, c) - upper


class OpenSwitches:
    """Inner switches that no longer conduct. Their half-leg's current can flow only through the opposite diodes."""

    def __init__(self) -> None:
        self._sides: dict[int, str] = {}

    def add(self, leg: int, side: str) -> None:
        self._sides[leg] = self._sides.get(leg, "") + side

    def free_legs(self, commanded: Phases) -> list[tuple[int, float, float]]:
        """Each leg that the diodes decide, with its level for current flowing out and for current flowing in."""
        bounds = [
            (leg, -1.0 if "+" in sides else commanded[leg], 1.0 if "-" in sides else commanded[leg])
            for leg, sides in self._sides.items()
        ]
        return [(leg, outward, inward) for leg, outward, inward in bounds if outward < inward]


def diode_levels(
    commanded: Phases, free_legs: list[tuple[int, float, float]], excess_v: complex, uc1: float, uc2: float
) -> list[float]:
    """The levels for one step: a free leg floats where its current is zero, unless a diode clamps it first.

    `excess_v` is the commanded stator voltage less the one that would bring all currents to zero in this step.
    """
    levels = list(commanded)
    for leg, outward, inward in free_legs * (1 + _SWEEPS_PER_LEG * (len(free_legs) - 1)):
        before_v = levels[leg] * (uc1 if levels[leg] > 0 else uc2)
        floating_v = before_v - 1.5 * (excess_v / AXES[leg]).real
        levels[leg] = level = clipped(floating_v / (uc1 if floating_v > 0 else uc2), outward, inward)
        excess_v += (level * (uc1 if level > 0 else uc2) - before_v) * AXES[leg] / 1.5
    return levels
