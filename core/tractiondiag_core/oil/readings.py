"""One laboratory result: measured, below or above a bound, or not detected. Not tested is `None`."""

import math
import re
import unicodedata
from enum import StrEnum

from msgspec import Struct

from tractiondiag_core.errors import BadValue
from tractiondiag_core.i18n import _
from tractiondiag_core.numbers import plain, tidy
from tractiondiag_core.oil.fluids import Fluid
from tractiondiag_core.oil.indicators import Indicator, Unit


class Bound(StrEnum):
    EXACT = ""
    BELOW = "<"
    ABOVE = ">"
    NOT_DETECTED = "ND"


class Reading(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    value: float
    bound: Bound = Bound.EXACT

    def __str__(self) -> str:
        return "ND" if self.bound is Bound.NOT_DETECTED else f"{self.bound}{plain(self.value)}"

    @property
    def least(self) -> float:
        """The smallest true value that the reading allows."""
        return 0.0 if self.bound is Bound.BELOW else self.value

    @property
    def most(self) -> float:
        return math.inf if self.bound is Bound.ABOVE else self.value

    def scaled(self, factor: float) -> "Reading":
        return self if factor == 1 else Reading(tidy(self.value * factor), self.bound)


NOT_DETECTED = Reading(0.0, Bound.NOT_DETECTED)

_NOT_TESTED_WORDS = frozenset({"", "/", "n/a", "na", "nottested", "未测", "未做"})
_NOT_DETECTED_WORDS = frozenset({"nd", "n.d.", "n.d", "bdl", "<lod", "notdetected", "未检出", "未检测到", "无"})
_BOUNDS = {"": Bound.EXACT, "<": Bound.BELOW, "≤": Bound.BELOW, ">": Bound.ABOVE, "≥": Bound.ABOVE}
_NUMBER = re.compile(r"([<>≤≥]?)=?(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)")


def parse_reading(text: str) -> Reading | None:
    """Read a result as people type it, with a decimal point."""
    word = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    if word in _NOT_TESTED_WORDS:
        return None
    if word in _NOT_DETECTED_WORDS:
        return NOT_DETECTED
    if match := _NUMBER.fullmatch(word):
        return Reading(float(match[2]), _BOUNDS[match[1]])
    raise BadValue(_("“{text}” is not a number, a bound such as <0.1, or ND.").format(text=text.strip()))


def to_stored(reading: Reading, indicator: Indicator, unit: Unit, fluid: Fluid | None) -> Reading:
    """Convert to the indicator's stored unit, refusing only what is physically impossible."""
    stored = reading.scaled(unit.to_stored(fluid))
    too_low = stored.value <= 0 if indicator.is_minimum else stored.value < 0
    if too_low or not stored.value <= indicator.impossible_above:
        value = f"{reading} {unit.symbol}".rstrip()
        raise BadValue(_("{indicator} cannot be {value}.").format(indicator=_(indicator.name), value=value))
    return stored
