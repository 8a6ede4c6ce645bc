"""Limit sets: for each fluid and indicator, where Watch and Act begin, and on whose word."""

from enum import StrEnum
from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from tractiondiag_core.errors import BadValue
from tractiondiag_core.i18n import N_, _, listed
from tractiondiag_core.oil.fluids import Fluid
from tractiondiag_resources import FOLDER

Days = Annotated[int, Meta(ge=1, le=3650)]


class Standing(StrEnum):
    """How far a figure can be trusted."""

    CONFIRMED = "confirmed"
    ONE_SOURCE = "one_source"
    RECALLED = "recalled"
    TWO_THIRDS = "two_thirds"
    SUMMED = "summed"
    FITTED = "fitted"
    PROVISIONAL = "provisional"
    ANALOGY = "analogy"
    PAPER = "paper"
    DEPOT = "depot"


_STANDINGS = {
    Standing.CONFIRMED: N_("confirmed by separate secondary sources"),
    Standing.ONE_SOURCE: N_("from one secondary source"),
    Standing.RECALLED: N_("not checked against the standard's text"),
    Standing.TWO_THIRDS: N_("derived: two thirds of the Act limit"),
    Standing.SUMMED: N_("derived: the sum of its four gas limits"),
    Standing.FITTED: N_("derived: fitted on real power transformer cases"),
    Standing.PROVISIONAL: N_("provisional: borrowed from the nearest fluid"),
    Standing.ANALOGY: N_("provisional: as for total hydrocarbons"),
    Standing.PAPER: N_("Table 4 of the Relief-RAkEL paper"),
    Standing.DEPOT: N_("set by the depot"),
}


class Threshold(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    value: Annotated[float, Meta(ge=0)]
    standing: Standing
    source: str = ""

    @property
    def origin(self) -> str:
        standing = _(_STANDINGS[self.standing])
        if not self.source:
            return standing
        return _("{source} ({standing})").format(source=self.source, standing=standing)


class Limit(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A value exactly on a threshold has not passed it."""

    watch: Threshold | None = None
    act: Threshold | None = None


class RateLimit(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How fast a gas may rise before that alone gives Watch."""

    noise_ul_l: Annotated[float, Meta(gt=0)]  # a smaller rise is not told from the laboratory's scatter
    percent_per_month: Threshold | None = None
    ml_per_day: Threshold | None = None


class RetestDays(Struct, frozen=True, forbid_unknown_fields=True):
    normal: Days
    watch: Days
    watch_closely: Days
    act: Days
    urgent: Days


class LimitSet(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1]
    name: str
    version: Annotated[int, Meta(ge=1, le=1_000_000)]
    retest_days: RetestDays
    fluids: dict[Fluid, dict[str, Limit]]
    rates: dict[str, RateLimit] = field(default_factory=dict)


DEFAULT = "default"
BUILT_IN = {DEFAULT: N_("In-service limits"), "paper": N_("Paper's Table 4 (very strict)")}


def limit_set_label(name: str) -> str:
    return _(BUILT_IN[name]) if name in BUILT_IN else name


@cache
def built_in_limits(name: str = DEFAULT) -> LimitSet:
    if name not in BUILT_IN:
        message = _("There is no limit set “{name}”. The built-in ones are {choices}.")
        raise BadValue(message.format(name=name, choices=listed(BUILT_IN)))
    return msgspec.toml.decode((FOLDER / "limits" / f"{name}.toml").read_bytes(), type=LimitSet)
