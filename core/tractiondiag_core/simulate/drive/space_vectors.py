"""The Clarke transform, scaled so that a vector's length is the peak of its phase quantities."""

import cmath
import math

Phases = tuple[float, float, float]

AXES = (1 + 0j, cmath.rect(1, math.tau / 3), cmath.rect(1, -math.tau / 3))
_A, _B, _C = (2 / 3 * axis for axis in AXES)


def to_vector(a: float, b: float, c: float) -> complex:
    return a * _A + b * _B + c * _C


def to_phases(vector: complex) -> Phases:
    return vector.real, (vector * AXES[2]).real, (vector * AXES[1]).real


def clipped(value: float, least: float, most: float) -> float:
    return least if value < least else most if value > most else value
