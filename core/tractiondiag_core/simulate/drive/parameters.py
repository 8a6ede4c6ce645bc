"""The drive's parameters. Few are published; the rest are assumed, at values consistent with the ratings."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from tractiondiag_core.i18n import N_, _

RATE_HZ = 100_000
STEP_S = 1 / RATE_HZ
STEPS_PER_PERIOD = 40  # the controller samples at each peak and trough of the carrier
PERIOD_S = STEPS_PER_PERIOD * STEP_S

_PER_SI_UNIT = {"kV": 1e-3, "kW": 1e-3, "t": 1e-3, "mH": 1e3, "mF": 1e3, "%": 100}


def known(value: float, name: str, shown_in: str = "", *, is_assumed: bool = False) -> Any:
    """A field that holds an SI value and has a row in `parameter_table`."""
    return field(default=value, metadata={"name": name, "unit": shown_in, "is_assumed": is_assumed})


def assumed(value: float, name: str, shown_in: str = "") -> Any:
    return known(value, name, shown_in, is_assumed=True)


@dataclass(frozen=True)
class SupplyParameters:
    line_v: float = known(25e3, N_("Overhead line voltage"), "kV")
    frequency_hz: float = known(50, N_("Supply frequency"), "Hz")
    secondary_v: float = assumed(1500, N_("Transformer secondary voltage"), "V")
    resistance_ohm: float = assumed(0.02, N_("Transformer resistance"), "Ω")
    inductance_h: float = assumed(2e-3, N_("Transformer leakage inductance"), "mH")

    @property
    def peak_v(self) -> float:
        return math.sqrt(2) * self.secondary_v

    @property
    def omega(self) -> float:
        return math.tau * self.frequency_hz


@dataclass(frozen=True)
class ConverterParameters:
    link_v: float = assumed(2800, N_("DC-link voltage (known range 2600 to 3000 V)"), "V")
    capacitance_f: float = assumed(16e-3, N_("Capacitance of each half of the DC link"), "mF")
    chopper_v: float = assumed(1900, N_("Overvoltage limit of each half of the DC link"), "V")
    carrier_hz: float = assumed(1 / (2 * PERIOD_S), N_("Inverter carrier frequency"), "Hz")


@dataclass(frozen=True)
class MotorParameters:
    """One motor's T equivalent circuit, and the inverse-Γ circuit of all the motors in parallel."""

    count: int = known(4, N_("Motors in parallel"))
    power_w: float = known(300e3, N_("Rated power of each motor"), "kW")
    most_torque_nm: float = assumed(1500, N_("Starting torque of each motor"), "N·m")
    pole_pairs: int = assumed(2, N_("Pole pairs"))
    stator_ohm: float = assumed(0.144, N_("Stator resistance"), "Ω")
    rotor_ohm: float = assumed(0.146, N_("Rotor resistance"), "Ω")
    stator_leakage_h: float = assumed(1.4e-3, N_("Stator leakage inductance"), "mH")
    rotor_leakage_h: float = assumed(1.3e-3, N_("Rotor leakage inductance"), "mH")
    magnetising_h: float = assumed(32.8e-3, N_("Magnetising inductance"), "mH")
    flux_wb: float = assumed(1.7, N_("Rotor flux below base speed"), "Wb")

    def inverse_gamma(self) -> tuple[float, float, float, float]:
        """R_s, R_R, L_σ and L_M."""
        coupling = self.magnetising_h / (self.magnetising_h + self.rotor_leakage_h)
        return (
            self.stator_ohm / self.count,
            coupling**2 * self.rotor_ohm / self.count,
            (self.stator_leakage_h + coupling * self.rotor_leakage_h) / self.count,
            coupling * self.magnetising_h / self.count,
        )


@dataclass(frozen=True)
class TrainParameters:
    mass_kg: float = assumed(100e3, N_("Train mass moved by one inverter"), "t")
    wheel_m: float = assumed(0.82, N_("Wheel diameter"), "m")
    gear_ratio: float = assumed(3.036, N_("Gear ratio"))
    drag: float = assumed(2.0, N_("Air drag per inverter"), "N·s²/m²")

    @property
    def radians_per_metre(self) -> float:
        """How far a motor turns while the train moves one metre."""
        return 2 * self.gear_ratio / self.wheel_m


@dataclass(frozen=True)
class SensorParameters:
    current_noise_a: float = assumed(2.0, N_("Current sensor noise (RMS)"), "A")
    voltage_noise_v: float = assumed(2.0, N_("Voltage sensor noise (RMS)"), "V")
    gain_tolerance: float = assumed(0.005, N_("Gain tolerance of a healthy sensor"), "%")
    current_offset_a: float = assumed(1.0, N_("Offset tolerance of a healthy current sensor"), "A")
    voltage_offset_v: float = assumed(2.0, N_("Offset tolerance of a healthy voltage sensor"), "V")


SUPPLY = SupplyParameters()
CONVERTER = ConverterParameters()
MOTOR = MotorParameters()
TRAIN = TrainParameters()
SENSORS = SensorParameters()

R_S, R_R, L_SIGMA, L_M = MOTOR.inverse_gamma()


def parameter_table() -> list[tuple[str, str, bool]]:
    """Each parameter's translated name, its value with the unit, and whether it is assumed."""
    return [
        (_(row.metadata["name"]), _shown(getattr(group, row.name), row.metadata["unit"]), row.metadata["is_assumed"])
        for group in (SUPPLY, CONVERTER, MOTOR, TRAIN, SENSORS)
        for row in fields(group)
    ]


def _shown(value: float, unit: str) -> str:
    return f"{value * _PER_SI_UNIT.get(unit, 1):g} {unit}".rstrip()
