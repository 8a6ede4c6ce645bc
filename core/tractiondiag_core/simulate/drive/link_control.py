"""Control of the DC link: the rectifier holds its sum, and the inverter's common mode balances its halves."""

import math
from collections import deque

from tractiondiag_core.simulate.drive.parameters import CONVERTER, PERIOD_S, SUPPLY
from tractiondiag_core.simulate.drive.rectifier import supply_voltage
from tractiondiag_core.simulate.drive.space_vectors import Phases, clipped, to_phases

_BANDWIDTH = math.tau * 8  # of the voltage loop, rad/s
_WATTS_PER_VOLT = _BANDWIDTH * CONVERTER.capacitance_f / 2 * CONVERTER.link_v
_INTEGRAL = _WATTS_PER_VOLT * _BANDWIDTH / 3
_MOST_POWER_W = 2e6
_RIPPLE_PERIODS = round(1 / (2 * SUPPLY.frequency_hz * PERIOD_S))

_SHIFT_PER_VOLT = 5e-4
_MOST_SHIFT = 0.1


class RectifierControl:
    """A PI voltage loop, blind to the 100 Hz ripple, over a deadbeat loop that draws current in phase."""

    def __init__(self) -> None:
        self._recent_v = deque([CONVERTER.link_v] * _RIPPLE_PERIODS, maxlen=_RIPPLE_PERIODS)
        self._integral_w = 0.0

    def modulation(self, time_s: float, current: float, link_v: float, shaft_power_w: float) -> float:
        self._recent_v.append(link_v)
        error = CONVERTER.link_v - sum(self._recent_v) / _RIPPLE_PERIODS
        self._integral_w = clipped(self._integral_w + _INTEGRAL * PERIOD_S * error, -_MOST_POWER_W, _MOST_POWER_W)
        power = clipped(shaft_power_w + _WATTS_PER_VOLT * error + self._integral_w, -_MOST_POWER_W, _MOST_POWER_W)
        wanted = 2 * power / SUPPLY.peak_v * math.sin(SUPPLY.omega * (time_s + PERIOD_S))
        drop_v = SUPPLY.resistance_ohm * current + SUPPLY.inductance_h * (wanted - current) / PERIOD_S
        return clipped((supply_voltage(time_s + PERIOD_S / 2) - drop_v) / link_v, -1, 1)


def leg_references(voltage: complex, currents: Phases, link_v: float, imbalance_v: float) -> Phases:
    """Each leg's mean level, centred between the rails and then shifted so that the neutral current balances."""
    a, b, c = to_phases(2 * voltage / link_v)
    highest, lowest = max(a, b, c), min(a, b, c)
    centre = (highest + lowest) / 2
    room = clipped(1 - (highest - centre), 0, _MOST_SHIFT)
    ia, ib, ic = currents
    # A shift upwards drains the upper capacitor by the currents of legs above the centre, less those below.
    drained = (ia if a > centre else -ia) + (ib if b > centre else -ib) + (ic if c > centre else -ic)
    leverage = 2 * drained / (abs(ia) + abs(ib) + abs(ic) or 1)
    shift = clipped(_SHIFT_PER_VOLT * imbalance_v * leverage, -room, room) - centre
    return clipped(a + shift, -1, 1), clipped(b + shift, -1, 1), clipped(c + shift, -1, 1)
