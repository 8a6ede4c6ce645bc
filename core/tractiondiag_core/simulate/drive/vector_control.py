"""Rotor-flux-oriented control of the motors, with field weakening."""

import cmath
import math

from tractiondiag_core.simulate.drive.parameters import CONVERTER, L_M, L_SIGMA, MOTOR, PERIOD_S, R_R, R_S
from tractiondiag_core.simulate.drive.space_vectors import clipped

_BANDWIDTH = math.tau * 100  # of the current loop, rad/s
_PROPORTIONAL = _BANDWIDTH * L_SIGMA
_INTEGRAL = _BANDWIDTH * (R_S + R_R)
_MOST_EMF_V = 0.44 * CONVERTER.link_v  # leaves room for the leakage drop at full power in the ripple's trough
_MOST_LOAD_CHANGE = 10 * PERIOD_S  # from no torque to full torque in 0.1 s
_LEAST_FLUX_WB = 0.1


def torque_reference(load: float, shaft_speed: float) -> float:
    """For all the motors: constant torque up to rated power, then constant power."""
    return load * MOTOR.count * MOTOR.power_w / max(shaft_speed, MOTOR.power_w / MOTOR.most_torque_nm)


def flux_reference(shaft_speed: float) -> float:
    return _MOST_EMF_V / max(MOTOR.pole_pairs * shaft_speed, _MOST_EMF_V / MOTOR.flux_wb)


def current_reference(load: float, shaft_speed: float) -> complex:
    """The magnetising current as the real part, and the torque's as the imaginary."""
    flux = flux_reference(shaft_speed)
    return complex(flux / L_M, torque_reference(load, shaft_speed) / (1.5 * MOTOR.pole_pairs * flux))


class VectorControl:
    """A current model estimates the rotor flux, and a decoupled PI controller sets the current in its frame."""

    def __init__(self, load: float, shaft_speed: float) -> None:
        self.demand = self.load = load
        self.voltage = 0j  # in the flux frame
        self._flux = flux_reference(shaft_speed)
        self._angle = 0.0
        self._integral = (R_S + R_R) * current_reference(load, shaft_speed)

    def stator_voltage(self, stator_current: complex, link_v: float, shaft_speed: float) -> complex:
        """The voltage to hold for the next period, in stator coordinates."""
        self.load += clipped(self.demand - self.load, -_MOST_LOAD_CHANGE, _MOST_LOAD_CHANGE)
        rotor_omega = MOTOR.pole_pairs * shaft_speed
        # A held voltage bends the current between samples, so the period's mean is not the sample.
        bend = 1j * rotor_omega * self.voltage * PERIOD_S**2 / (12 * L_SIGMA)
        current = stator_current * cmath.rect(1, -self._angle) + bend
        omega = rotor_omega + R_R * current.imag / self._flux

        error = current_reference(self.load, shaft_speed) - current
        decoupling = 1j * omega * L_SIGMA * current - (R_R / L_M - 1j * rotor_omega) * self._flux
        wanted = _PROPORTIONAL * error + self._integral + decoupling
        most_v = link_v / math.sqrt(3)
        self.voltage = wanted * most_v / max(abs(wanted), most_v)
        self._integral += _INTEGRAL * PERIOD_S * (error + (self.voltage - wanted) / _PROPORTIONAL)  # anti-windup

        self._flux = max(_LEAST_FLUX_WB, self._flux + PERIOD_S * R_R * (current.real - self._flux / L_M))
        self._angle += omega * PERIOD_S
        return self.voltage * cmath.rect(1, self._angle - omega * PERIOD_S / 2)
