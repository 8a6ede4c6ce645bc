"""An oil test typed into the form."""

import datetime
from dataclasses import dataclass

from msgspec import Struct, field, structs

from tractiondiag_core.errors import BadValue
from tractiondiag_core.i18n import _
from tractiondiag_core.oil.fluids import Fluid
from tractiondiag_core.oil.indicators import INDICATORS, Unit
from tractiondiag_core.oil.readings import Reading, parse_reading, to_stored
from tractiondiag_core.oil.sample import Sample


class Entry(Struct, frozen=True):
    """The form as it stands, mistakes and all."""

    unit: str = ""
    date: datetime.date | None = None
    fluid: Fluid | None = None
    tester: str = ""
    texts: dict[str, str] = field(default_factory=dict)  # by indicator key
    units: dict[str, str] = field(default_factory=dict)  # the key of the unit that each is typed in

    def blank(self) -> "Entry":
        """For the same tester's next test."""
        return Entry(tester=self.tester, units=self.units)

    def undated(self) -> "Entry":
        return structs.replace(self, date=None)

    def unit_of(self, key: str) -> Unit:
        indicator = INDICATORS[key]
        return next((unit for unit in indicator.units if unit.key == self.units.get(key)), indicator.unit)


@dataclass(frozen=True)
class TypedTest:
    sample: Sample  # without the values that have an error
    errors: dict[str, str]  # by indicator key
    queries: dict[str, str]  # values that are possible, but unlikely


def read_entry(entry: Entry) -> TypedTest:
    readings: dict[str, Reading] = {}
    errors = {}
    for key, indicator in INDICATORS.items():
        try:
            if reading := parse_reading(entry.texts.get(key, "")):
                readings[key] = to_stored(reading, indicator, entry.unit_of(key), entry.fluid)
        except BadValue as error:
            errors[key] = str(error)
    queries = {
        key: _("This is unusually high. Check the value and its unit.")
        for key, reading in readings.items()
        if reading.least > INDICATORS[key].unlikely_above
    }
    sample = Sample(readings, entry.unit.strip(), entry.date, entry.fluid, entry.tester.strip())
    return TypedTest(sample, errors, queries)


def entry_of(sample: Sample) -> Entry:
    texts = {key: str(reading) for key, reading in sample.readings.items()}
    return Entry(sample.unit, sample.date, sample.fluid, sample.tester, texts)
