"""A depot's own limit sets: checked, and written to and read from files."""

import math
from pathlib import Path

import msgspec

from tractiondiag_core.errors import BadValue, FileError
from tractiondiag_core.files import write_file
from tractiondiag_core.i18n import _
from tractiondiag_core.oil.fluids import Fluid
from tractiondiag_core.oil.indicators import INDICATORS
from tractiondiag_core.oil.limits import Limit, LimitSet, Standing, Threshold
from tractiondiag_core.oil.readings import Bound, parse_reading

SUFFIX = ".toml"
_LARGEST_FILE = 1_000_000


def edited_threshold(old: Threshold | None, text: str, source: str) -> Threshold | None:
    """A changed figure is the depot's own, and no longer carries a standard's name."""
    reading = parse_reading(text)
    if reading is None:
        return None
    if reading.bound is not Bound.EXACT or not 0 <= reading.value < math.inf:
        raise BadValue(_("“{text}” cannot be a limit.").format(text=text))
    return old if old and old.value == reading.value else Threshold(reading.value, Standing.DEPOT, source)


def edited_days(text: str) -> int:
    if not (text.strip().isdecimal() and 1 <= int(text) <= 3650):
        raise BadValue(_("“{text}” must be a number of days from 1 to 3650.").format(text=text))
    return int(text)


def check_limit_set(limit_set: LimitSet) -> None:
    if not limit_set.name.strip():
        raise BadValue(_("A limit set needs a name."))
    keys = set(limit_set.rates).union(*limit_set.fluids.values())
    if unknown := keys - INDICATORS.keys():
        raise BadValue(_("“{text}” is not an indicator.").format(text=min(unknown)))
    for fluid in Fluid:
        if fluid not in limit_set.fluids:
            raise BadValue(_("There are no limits for {fluid}.").format(fluid=fluid.label))
        for key, limit in limit_set.fluids[fluid].items():
            if not _is_in_order(limit, INDICATORS[key].is_minimum):
                message = _("{fluid}, {indicator}: a limit needs a figure, and Watch must come before Act.")
                raise BadValue(message.format(fluid=fluid.label, indicator=INDICATORS[key].label))


def _is_in_order(limit: Limit, is_minimum: bool) -> bool:
    values = [threshold.value for threshold in (limit.watch, limit.act) if threshold]
    return bool(values) and all(map(math.isfinite, values)) and values == sorted(values, reverse=is_minimum)


def write_limit_set(path: Path, limit_set: LimitSet) -> None:
    write_file(path, msgspec.toml.encode(limit_set))


def read_limit_set(path: Path) -> LimitSet:
    try:
        with path.open(encoding="utf-8-sig") as stream:
            limit_set = msgspec.toml.decode(stream.read(_LARGEST_FILE), type=LimitSet)
        check_limit_set(limit_set)
    except (OSError, ValueError, RecursionError, BadValue) as error:
        raise FileError(path, _("It cannot be used as a limit set: {reason}").format(reason=error)) from error
    return limit_set
