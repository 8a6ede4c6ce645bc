"""Comparing incoming tests with the stored ones: what is new, what is known, and what differs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from msgspec import structs

from tractiondiag_core.history.ledger import Ledger
from tractiondiag_core.history.records import Place, Review, SavedTest, key_of_test
from tractiondiag_core.history.units import Unit, load_unit
from tractiondiag_core.oil.gassing import with_total
from tractiondiag_core.oil.indicators import HYDROCARBONS, TOTAL
from tractiondiag_core.oil.sample import Sample, serial_key
from tractiondiag_core.progress import Progress, tracked


class NewTest(NamedTuple):
    sample: Sample  # with unit, date and fluid
    row: int = 0
    place: Place = Place()
    oil_mass_kg: float | None = None
    review: Review = Review()


class Match(NamedTuple):
    """An incoming test, and the stored one that it is a version of."""

    new: NewTest
    stored_key: str
    stored: SavedTest
    is_deleted: bool = False

    @property
    def sample(self) -> Sample:
        """The new values over the stored ones. What the new test lacks is kept."""
        new, kept = self.new.sample, dict(self.stored.sample.readings)
        if any(kept.get(key) != new.readings[key] for key in HYDROCARBONS if key in new.readings):
            kept.pop(TOTAL, None)  # it was the total of other gases
        return structs.replace(new, readings=kept | new.readings, tester=new.tester or self.stored.sample.tester)

    @property
    def review(self) -> Review:
        return structs.replace(self.stored.review, **_stated(self.new.review))


@dataclass
class Plan:
    fresh: list[NewTest] = field(default_factory=list)
    different: list[Match] = field(default_factory=list)
    reviewed: list[Match] = field(default_factory=list)  # known tests whose findings only gain
    already_there: int = 0
    units: dict[str, Unit] = field(default_factory=dict)


def plan_intake(ledger: Ledger, tests: Sequence[NewTest], progress: Progress, is_typed: bool = False) -> Plan:
    """A file does not silently bring back what was corrected or deleted since it was last imported."""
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
        for day, new in by_day.items():
            _plan_day(plan, new, stored[day], None if is_typed else ledger)
    return plan


def _plan_day(plan: Plan, new: list[NewTest], stored: Mapping[str, SavedTest], memory: Ledger | None) -> None:
    by_key = {key_of_test(test.sample): test for test in reversed(new)}
    plan.already_there += len(new) - len(by_key)
    # A stored test that the file repeats is accounted for: the file's other rows of that day are other tests.
    unclaimed = {k: saved for k, saved in stored.items() if k not in by_key and key_of_test(saved.sample) not in by_key}
    for key, test in reversed(by_key.items()):
        match = _match(key, test, stored, unclaimed) or (_former_self(memory, key, test) if memory else None)
        if match is None:
            plan.fresh.append(test)
        elif match.is_deleted or not is_part_of(test.sample, match.stored.sample) or _contradicts_review(match):
            plan.different.append(match)
        else:
            plan.already_there += 1
            if match.review != match.stored.review:
                plan.reviewed.append(match)


def _match(
    key: str, test: NewTest, stored: Mapping[str, SavedTest], unclaimed: Mapping[str, SavedTest]
) -> Match | None:
    sample = test.sample
    best_first = chain(
        (k for k, saved in stored.items() if saved.sample.readings == sample.readings),
        (k for k in stored if k == key),
        (k for k, saved in unclaimed.items() if is_part_of(sample, saved.sample)),
        (k for k, saved in unclaimed.items() if overlap(sample, saved.sample)),
    )
    return next((Match(test, k, stored[k]) for k in best_first), None)


def _former_self(ledger: Ledger, key: str, test: NewTest) -> Match | None:
    """The test that this one became when it was moved to another unit or day, or deleted other than by an undo."""
    if not (heads := ledger.heads("test", key)):
        return None
    if heads[0].body is not None:
        return Match(test, key, heads[0].record)
    query = """SELECT 1 FROM revisions JOIN made USING (number) JOIN changes ON changes.id = change
               WHERE kind = 'test' AND key = ? AND state = 'current' AND action = 'undo'"""
    last = ledger.parent(heads[0])
    if ledger.connection.execute(query, (key,)).fetchone() or not (last and last.body):
        return None
    return Match(test, key, last.record, is_deleted=True)


def is_part_of(new: Sample, stored: Sample) -> bool:
    is_same_sample = (serial_key(new.unit), new.date, new.fluid) == (serial_key(stored.unit), stored.date, stored.fluid)
    return is_same_sample and (new.readings == stored.readings or new.readings.items() <= with_total(stored).items())


def _stated(review: Review) -> dict[str, object]:
    return {name: value for name, value in structs.asdict(review).items() if value not in (None, "")}


def _contradicts_review(match: Match) -> bool:
    stored = _stated(match.stored.review)
    return any(stored.get(name, value) != value for name, value in _stated(match.new.review).items())


def overlap(one: Sample, other: Sample) -> bool:
    """Two sheets of one day with no indicator in common complete each other, and are no duplicates."""
    return not one.readings.keys().isdisjoint(other.readings)
