"""What each channel measures, as far as its name and unit tell."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum

from tractiondiag_core.i18n import N_, _
from tractiondiag_core.signals.recording import Channel


class Role(StrEnum):
    VIBRATION = "vibration"
    SPEED = "speed"
    OTHER = "other"

    @property
    def label(self) -> str:
        return _(_LABELS[self])


_LABELS = {Role.VIBRATION: N_("Vibration"), Role.SPEED: N_("Speed"), Role.OTHER: N_("Not used")}

# The first that matches a name, with its parts between spaces, gives the role.
_NAMES = {
    Role.VIBRATION: r"vib|\bacc|\b(n?de|fe|ba|gs|a[xyz])\b|bearing|振动|加速度|轴承",
    Role.SPEED: r"rpm|speed|转速|速度",
    Role.OTHER: r"temp|torque|tach|trig|volt|curr|温度|转矩|扭矩|电压|电流|\b[iuv] ?([abcn]|dc|c ?[12])\b",
}
_UNITS = {
    Role.VIBRATION: r"m?g|m/s(\^?2|²|/s)|mm/s|in/s",
    Role.SPEED: r"rpm|r/min|1/min|km/h|rad/s",
    Role.OTHER: r"[km]?a|kv|°c|℃|n·?m|bar|[km]?pa",
}


def propose_roles(channels: Sequence[Channel], remembered: Mapping[str, Role]) -> dict[str, Role]:
    """Where no channel is named as anything to diagnose, those whose names say nothing are taken for vibration."""
    named = {channel.name: remembered.get(channel.name) or _evident_role(channel) for channel in channels}
    has_subject = any(role not in (None, Role.SPEED, Role.OTHER) for role in named.values())
    return {name: role or (Role.OTHER if has_subject else Role.VIBRATION) for name, role in named.items()}


def _evident_role(channel: Channel) -> Role | None:
    words, unit = re.sub(r"[\W_]+", " ", channel.name.casefold()), channel.unit.casefold()
    by_unit = next((role for role, pattern in _UNITS.items() if re.fullmatch(pattern, unit)), None)
    if by_unit in (Role.VIBRATION, Role.SPEED):
        return by_unit
    by_name = [role for role, pattern in _NAMES.items() if re.search(pattern, words)]
    return Role.OTHER if Role.OTHER in by_name else next(iter(by_name), by_unit)
