"""Taking tests in: telling the new from the known, and never overwriting what differs."""

import datetime
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from msgspec import structs

from tractiondiag_core.history.ledger import LIVE, Ledger, Pen
from tractiondiag_core.history.records import (
    Component,
    Place,
    Review,
    SavedTest,
    SeparateTests,
    fingerprint,
    issued,
    key_of_test,
)
from tractiondiag_core.history.units import Unit, load_unit
from tractiondiag_core.oil.diagnose import diagnose_all
from tractiondiag_core.oil.gassing import Past, with_total
from tractiondiag_core.oil.limits import LimitSet
from tractiondiag_core.oil.sample import Sample, serial_key
from tractiondiag_core.progress import Progress, part, tracked


class NewTest(NamedTuple):
    sample: Sample  # with unit, date and fluid
    row: int = 0
    place: Place = Place()
    oil_mass_kg: float | None = None
    review: Review = Review()


class Difference(NamedTuple):
    new: NewTest
    stored_key: str
    stored: SavedTest


class OnDifference(StrEnum):
    KEEP_STORED = "keep"
    ADD = "add"
    REPLACE = "replace"


@dataclass
class Plan:
    """What taking some tests in would do."""

    fresh: list[NewTest] = field(default_factory=list)
    different: list[Difference] = field(default_factory=list)  # from a stored test of the same unit and day
    reviewed: list[Difference] = field(default_factory=list)  # known tests that gain their review
    already_there: int = 0
    units: dict[str, Unit] = field(default_factory=dict)


def plan_intake(ledger: Ledger, tests: Sequence[NewTest], progress: Progress, is_typed: bool = False) -> Plan:
    """A file does not bring back what was corrected or deleted since it was last imported. Typing does."""
    by_unit: dict[str, dict[object, list[NewTest]]] = defaultdict(lambda: defaultdict(list))
    for test in tests:
        by_unit[serial_key(test.sample.unit)][test.sample.date].append(test)
    plan = Plan()
    for serial, by_day in tracked(list(by_unit.items()), progress, every=10):
        stored: dict[object, dict[str, SavedTest]] = defaultdict(dict)
        if unit := load_unit(ledger, serial):
            plan.units[serial] = unit
            for key, saved in unit.tests.items():
                stored[saved.date][key] = saved
        known = set() if is_typed else _keys_once_entered(ledger, serial)
        for day, new in by_day.items():
            _plan_day(plan, new, stored[day], known)
    return plan


def _keys_once_entered(ledger: Ledger, serial: str) -> set[str]:
    """The keys that this unit's tests have had, but for those whose entry was undone."""
    query = """
        SELECT key FROM revisions AS old WHERE +kind = 'test' AND serial = ? AND NOT EXISTS (
            SELECT 1 FROM revisions JOIN made USING (number) JOIN changes ON changes.id = change
            WHERE kind = 'test' AND key = old.key AND state = 'current' AND is_deleted AND action = 'undo')"""
    return {key for (key,) in ledger.connection.execute(query, (serial,))}


def _plan_day(plan: Plan, new: list[NewTest], stored: dict[str, SavedTest], known: set[str]) -> None:
    by_key = {key_of_test(test.sample): test for test in reversed(new)}
    plan.already_there += len(new) - len(by_key)
    # A stored test that the file repeats is accounted for: the file's other rows of that day are other tests.
    unmatched = {key: saved for key, saved in stored.items() if not _is_among(key, saved, by_key)}
    for key, test in reversed(by_key.items()):
        same = next((k for k, saved in stored.items() if k == key or _is_same(test, saved)), None)
        same = same or next((k for k, saved in unmatched.items() if _is_part_of(test, saved)), None)
        rival = next((k for k, saved in unmatched.items() if overlap(test.sample, saved.sample)), None)
        if same == key and key not in known and not _is_same(test, stored[key]):
            same, rival = None, key  # typed again as it stood before a correction
        if same or key in known:
            plan.already_there += 1
            if same and test.review and not stored[same].review:
                plan.reviewed.append(Difference(test, same, stored[same]))
        elif rival:
            plan.different.append(Difference(test, rival, stored[rival]))
        else:
            plan.fresh.append(test)


def _is_among(key: str, saved: SavedTest, by_key: dict[str, NewTest]) -> bool:
    return key in by_key or key_of_test(saved.sample) in by_key


def _is_same(test: NewTest, saved: SavedTest) -> bool:
    return test.sample.readings == saved.sample.readings and test.sample.fluid is saved.sample.fluid


def _is_part_of(test: NewTest, saved: SavedTest) -> bool:
    is_within = test.sample.readings.items() <= with_total(saved.sample).items()
    return is_within and test.sample.fluid is saved.sample.fluid


def overlap(one: Sample, other: Sample) -> bool:
    """Two sheets of one day with no indicator in common complete each other, and are no duplicates."""
    return not one.readings.keys().isdisjoint(other.readings)


def apply_intake(pen: Pen, plan: Plan, limit_set: LimitSet, choice: OnDifference, progress: Progress) -> None:
    replacing = {each.stored_key: each for each in plan.different} if choice is OnDifference.REPLACE else {}
    beside = [each.new for each in plan.different if replacing.get(each.stored_key) is not each]
    added = plan.fresh + ([] if choice is OnDifference.KEEP_STORED else beside)
    tests = added + [each.new for each in replacing.values()]
    components = _components(tests, plan.units)
    pasts = {serial: _past(plan.units.get(serial), component, replacing) for serial, component in components.items()}
    diagnoses = diagnose_all([test.sample for test in tests], limit_set, part(progress, 0, 0.5), pasts)
    for test, diagnosis in tracked(list(zip(added, diagnoses, strict=False)), part(progress, 0.5, 1)):
        pen.put(_free_key(pen, test.sample), issued(diagnosis, test.place, test.review))
    for (key, (test, _key, stored)), diagnosis in zip(replacing.items(), diagnoses[len(added) :], strict=True):
        pen.put(key, issued(diagnosis, test.place or stored.place, stored.review or test.review))
    for test, key, stored in plan.reviewed:
        pen.put(key, structs.replace(stored, review=test.review))
    for serial, component in components.items():
        if (component.place or component.oil_mass_kg) and component != pen.get(Component, serial):
            pen.put(serial, component)
    _mark_shared_days(pen, added, plan)


def _free_key(ledger: Ledger, sample: Sample) -> str:
    key = key_of_test(sample)
    while ledger.get(SavedTest, key):  # a test keeps its key through corrections
        key += "+"
    return key


def _components(tests: Sequence[NewTest], units: dict[str, Unit]) -> dict[str, Component]:
    """Each unit's record, with what it lacks taken from its latest test that says so."""
    components: dict[str, Component] = {}
    for test in sorted(tests, key=lambda test: str(test.sample.date), reverse=True):
        serial = serial_key(test.sample.unit)
        known = units[serial].component if serial in units else Component(test.sample.unit, fluid=test.sample.fluid)
        known = components.get(serial, known)
        place, mass = known.place or test.place, known.oil_mass_kg or test.oil_mass_kg
        components[serial] = structs.replace(known, place=place, oil_mass_kg=mass)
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
