"""The DC link, inverter and motors, which share one loop because it runs at every sample."""

import cmath
from typing import Any, NamedTuple

from tractiondiag_core.simulate.drive.inverter import OpenSwitches, carrier_comparison, diode_levels, switching_vectors
from tractiondiag_core.simulate.drive.parameters import CONVERTER, L_M, L_SIGMA, MOTOR, R_R, R_S, STEP_S
from tractiondiag_core.simulate.drive.space_vectors import Phases, clipped

_LEAST_CAPACITOR_V = 10.0  # the clamping diodes keep a capacitor from reversing

# The trapezoidal rule for L_σ di/dt = u + emf - (R_s + R_R) i.
_AMPS_PER_VOLT = STEP_S / (L_SIGMA + (R_S + R_R) * STEP_S / 2)
_DECAY = 1 - (R_S + R_R) * _AMPS_PER_VOLT
_VOLTS_PER_AMP = STEP_S / CONVERTER.capacitance_f


class Trace(NamedTuple):
    """The state at the start of each step."""

    current: list[complex]
    flux: list[complex]
    uc1: list[float]
    uc2: list[float]


class Plant:
    """The inverse-Γ induction machine in stator coordinates, fed from two capacitors.

    The rotor flux is kept half a step behind the current (leapfrog), which gives second order at first order's cost.
    """

    def __init__(self, current: complex, flux: complex) -> None:
        self.current = current
        self.flux = flux
        self.uc1 = self.uc2 = CONVERTER.link_v / 2
        self.open_switches = OpenSwitches()
        self._is_carrier_rising = False

    def advance(self, references: Phases, rectifier_a: float, shaft_speed: float, trace: Trace) -> None:
        """Run one control period, and append its steps to the trace."""
        rotor_pole = R_R / L_M - 1j * MOTOR.pole_pairs * shaft_speed
        half_turn = cmath.exp(-rotor_pole * STEP_S / 2)
        turn, flux_per_amp = half_turn**2, half_turn * R_R * STEP_S
        charging_v, drain = rectifier_a * _VOLTS_PER_AMP, 1.5 * _VOLTS_PER_AMP / 2
        current, flux, uc1, uc2 = self.current, self.flux, self.uc1, self.uc2
        currents, fluxes, uc1s, uc2s = trace
        self._is_carrier_rising = not self._is_carrier_rising

        for levels, steps in carrier_comparison(references, self._is_carrier_rising):
            upper, lower = commanded = switching_vectors(levels)
            free_legs = self.open_switches.free_legs(levels)
            for _ in range(steps):
                currents.append(current)
                fluxes.append(flux)
                uc1s.append(uc1)
                uc2s.append(uc2)
                flux = turn * flux + flux_per_amp * current
                unforced = _DECAY * current + _AMPS_PER_VOLT * rotor_pole * flux
                if free_legs:
                    excess_v = commanded[0] * uc1 + commanded[1] * uc2 + unforced / _AMPS_PER_VOLT
                    upper, lower = switching_vectors(diode_levels(levels, free_legs, excess_v, uc1, uc2))
                following = unforced + _AMPS_PER_VOLT * (upper * uc1 + lower * uc2)
                twice_mean = (current + following).conjugate()
                uc1 += charging_v - drain * (upper * twice_mean).real
                uc2 += charging_v - drain * (lower * twice_mean).real
                current = following

        self.current, self.flux = current, flux
        self.uc1 = clipped(uc1, _LEAST_CAPACITOR_V, CONVERTER.chopper_v)
        self.uc2 = clipped(uc2, _LEAST_CAPACITOR_V, CONVERTER.chopper_v)


def torque(current: Any, flux: Any, shaft_speed: Any) -> Any:
    """The torque of all the motors, for numbers or arrays of the plant's state, whose flux lags by half a step."""
    catch_up = 1 + 0.5j * STEP_S * MOTOR.pole_pairs * shaft_speed
    return 1.5 * MOTOR.pole_pairs * (current * (flux * catch_up).conjugate()).imag
