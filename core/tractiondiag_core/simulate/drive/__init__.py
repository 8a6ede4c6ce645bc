"""The CRH2 traction drive, simulated from physics, with faults injected at a chosen time."""

from tractiondiag_core.simulate.drive.parameters import parameter_table
from tractiondiag_core.simulate.drive.scenario import (
    FAULTS,
    LOAD_RANGE,
    MOST_SECONDS,
    SIZE_RANGE,
    SPEED_RANGE_KMH,
    Injection,
    Scenario,
)
from tractiondiag_core.simulate.drive.simulation import simulate

__all__ = [
    "FAULTS",
    "LOAD_RANGE",
    "MOST_SECONDS",
    "SIZE_RANGE",
    "SPEED_RANGE_KMH",
    "Injection",
    "Scenario",
    "parameter_table",
    "simulate",
]
