"""The single-phase supply and the pulse rectifier, averaged over its switching."""

import math

from tractiondiag_core.simulate.drive.parameters import PERIOD_S, SUPPLY


def supply_voltage(time_s: float) -> float:
    return SUPPLY.peak_v * math.sin(SUPPLY.omega * time_s)


class Rectifier:
    def __init__(self) -> None:
        self.current = 0.0

    def advance(self, time_s: float, modulation: float, link_v: float) -> float:
        """Run one control period, and return the mean current into the DC link."""
        supply_v = supply_voltage(time_s + PERIOD_S / 2)
        across_v = supply_v - SUPPLY.resistance_ohm * self.current - modulation * link_v
        change = across_v * PERIOD_S / SUPPLY.inductance_h
        self.current += change
        return modulation * (self.current - change / 2)
