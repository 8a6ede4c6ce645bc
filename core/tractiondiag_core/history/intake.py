"""Carrying out a plan to take tests in."""

import datetime
from collections.abc import Container, Mapping, Sequence
from enum import StrEnum

from msgspec import structs

from tractiondiag_core.history.intake_plan import NewTest, Plan, is_part_of
from tractiondiag_core.history.ledger import LIVE, Ledger, Pen
from tractiondiag_core.history.records import (
    Component,
    Event,
    EventKind,
    SavedTest,
    SeparateTests,
    fingerprint,
    issued,
    key_of_test,
    reissued,
)
from tractiondiag_core.history.units import Unit
from tractiondiag_core.oil.diagnose import diagnose_all
from tractiondiag_core.oil.gassing import Past
from tractiondiag_core.oil.limits import LimitSet
from tractiondiag_core.oil.model.depot_model import DepotModel
from tractiondiag_core.oil.sample import Sample, serial_key
from tractiondiag_core.progress import Progress, part, tracked


class OnDifference(StrEnum):
    KEEP_STORED = "keep"
    ADD = "add"
    REPLACE = "replace"


def apply_intake(
    pen: Pen, plan: Plan, limit_set: LimitSet, choice: OnDifference, progress: Progress, model: DepotModel | None = None
) -> None:
    replacing = {match.stored_key: match for match in plan.different} if choice is OnDifference.REPLACE else {}
    beside = [match.new for match in plan.different if replacing.get(match.stored_key) is not match]
    added = plan.fresh + ([] if choice is OnDifference.KEEP_STORED else beside)
    tests = added + [match.new._replace(sample=match.sample) for match in replacing.values()]
    components = _describe_units(pen, tests, plan.units)
    pasts = {serial: _past(plan.units.get(serial), component, replacing) for serial, component in components.items()}
    diagnoses = diagnose_all([test.sample for test in tests], limit_set, part(progress, 0, 0.5), pasts, model)
    for test, diagnosis in tracked(list(zip(added, diagnoses, strict=False)), part(progress, 0.5, 1)):
        pen.put(_free_key(pen, test.sample), issued(diagnosis, test.place, test.review))
    for match, diagnosis in zip(replacing.values(), diagnoses[len(added) :], strict=True):
        reviewed = structs.replace(match.stored, review=match.review)
        has_same_values = is_part_of(match.new.sample, reviewed.sample)
        pen.put(match.stored_key, reviewed if has_same_values else reissued(reviewed, diagnosis))
    for match in plan.reviewed:
        pen.put(match.stored_key, structs.replace(match.stored, review=match.review))
    _mark_shared_days(pen, added, plan)


def _free_key(ledger: Ledger, sample: Sample) -> str:
    key = key_of_test(sample)
    while ledger.get(SavedTest, key):  # a test keeps its key through corrections
        key += "+"
    return key


def _describe_units(pen: Pen, tests: Sequence[NewTest], units: Mapping[str, Unit]) -> dict[str, Component]:
    """Fill in what each unit's record lacks, and follow it to the position of a test newer than all its records."""
    components: dict[str, Component] = {}
    for test in sorted(tests, key=lambda test: str(test.sample.date)):
        serial, date = serial_key(test.sample.unit), test.sample.date
        unit = units.get(serial) or Unit(Component(test.sample.unit, fluid=test.sample.fluid), {}, {})
        known = components.get(serial, unit.component)
        place = known.place or test.place
        if date and test.place and test.place != place and unit.ends_before(date):
            move = Event(known.serial, date, EventKind.MOVE, place=(place := test.place))
            pen.put(fingerprint(move), move)
        components[serial] = structs.replace(known, place=place, oil_mass_kg=known.oil_mass_kg or test.oil_mass_kg)
    for serial, component in components.items():
        if component.place or component.oil_mass_kg:
            pen.put(serial, component)
    return components


def _past(unit: Unit | None, component: Component, replaced: Container[str]) -> Past:
    if unit is None:
        return Past(oil_mass_kg=component.oil_mass_kg)
    samples = [test.sample for key, test in unit.tests.items() if key not in replaced]
    return Past(samples, unit.resets, component.oil_mass_kg)


def _mark_shared_days(pen: Pen, added: Sequence[NewTest], plan: Plan) -> None:
    seen: set[tuple[str, datetime.date | None]] = {
        (serial, test.sample.date) for serial, unit in plan.units.items() for test in unit.tests.values()
    }
    shared: set[tuple[str, datetime.date | None]] = set()
    for test in added:
        day = (serial_key(test.sample.unit), test.sample.date)
        (shared if day in seen else seen).add(day)
    for serial, date in shared:
        mark_separate(pen, serial, str(date))


def tests_of_day(ledger: Ledger, serial: str, date: str) -> dict[str, SavedTest]:
    found = ledger.revisions(f"+kind = 'test' AND serial = ? AND date = ? AND {LIVE} ORDER BY key", serial, date)
    return {revision.key: revision.record for revision in found}


def mark_separate(pen: Pen, serial: str, date: str) -> None:
    keys = tuple(tests_of_day(pen, serial, date))
    pen.put(fingerprint(keys), SeparateTests(serial, datetime.date.fromisoformat(date), keys))
