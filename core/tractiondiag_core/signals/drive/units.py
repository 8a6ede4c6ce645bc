"""Channels that are compared with each other, brought to one unit."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tractiondiag_core.signals.drive.diagnosis import CURRENTS, VOLTAGES
from tractiondiag_core.signals.recording import Channel

# Recorders write KV and MA too, and no drive has megavolts.
_PREFIXES = {"": 1.0, "k": 1e3, "千": 1e3, "m": 1e-3, "毫": 1e-3}
_BASES = {"A": r"a|amps?|amperes?|安培?", "V": r"v|volts?|伏特?"}


def in_shared_units(channels: Mapping[str, Channel]) -> dict[str, Channel]:
    """Amperes or volts, where the stated units differ. A channel that states none stays as it is."""
    shared = dict(channels)
    for roles in (CURRENTS, VOLTAGES):
        units = {role: unit for role in roles if role in channels and (unit := _parsed(channels[role].unit))}
        if len(set(units.values())) > 1:
            for role, (factor, base) in units.items():
                shared[role] = replace(channels[role], values=channels[role].values * np.float32(factor), unit=base)
    return shared


def _parsed(unit: str) -> tuple[float, str] | None:
    for base, spellings in _BASES.items():
        if match := re.fullmatch(rf"([km千毫]?)(?:{spellings}) ?(?:ac|dc)?", unit.strip().casefold()):
            return _PREFIXES[match[1]], base
    return None
