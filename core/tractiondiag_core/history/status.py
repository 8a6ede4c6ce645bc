"""Where each unit stands today, kept beside the records so that the Overview opens at once."""

import datetime
from collections.abc import Sequence

import msgspec
from msgspec import Struct, field

from tractiondiag_core.findings import Verdict
from tractiondiag_core.history.ledger import Ledger, Pen
from tractiondiag_core.history.limit_lookup import limit_set_of
from tractiondiag_core.history.records import Component, ComponentKind, EventKind, SavedTest, reissued
from tractiondiag_core.history.units import Unit, load_unit
from tractiondiag_core.oil.advice import Step
from tractiondiag_core.oil.diagnose import diagnose, with_opinion
from tractiondiag_core.oil.diagnosis import Concerns
from tractiondiag_core.oil.forecast import Forecast, forecasts
from tractiondiag_core.oil.gassing import gassing_of_all
from tractiondiag_core.oil.indicators import FAULT_GASES, SEVEN
from tractiondiag_core.oil.margins import Margins, running_margins
from tractiondiag_core.oil.sample import serial_key
from tractiondiag_core.progress import Progress, tracked, unwatched


class Status(Struct, frozen=True, omit_defaults=True, gc=False):
    component: Component
    verdict: Verdict = Verdict.NOT_JUDGED
    test_key: str = ""  # of the test that decides
    tested: datetime.date | None = None
    due: datetime.date | None = None
    concerns: Concerns = Concerns()
    is_overridden: bool = False
    has_later_tests: bool = False  # which did not repeat what was wrong
    has_future_test: bool = False
    is_outdated: bool = False  # the history has changed the deciding test's rates since it was issued
    steps: tuple[Step, ...] = ()
    forecast: Forecast | None = None
    latest: dict[str, float] = field(default_factory=dict)  # of the seven indicators
    margins: Margins = field(default_factory=dict)
    outlook: dict[str, float] = field(default_factory=dict)  # coming flags; added on reading, and not stored

    def days_overdue(self, today: datetime.date) -> int:
        return max((today - self.due).days, 0) if self.due else 0

    @property
    def is_worsening(self) -> bool:
        return bool(self.concerns.rising or self.forecast or self.outlook)


def status_of(ledger: Ledger, as_issued: Unit) -> Status:
    if not as_issued.tests:
        return Status(as_issued.component)
    # A mistyped year must not make an old test the latest, and clear everything since.
    tomorrow = datetime.date.today() + datetime.timedelta(1)
    dates = [test.date for test in as_issued.tests.values()]
    last_day = max((date for date in dates if date <= tomorrow), default=dates[-1])
    unit = _with_present_rates(ledger, as_issued, last_day)
    tests = list(unit.tests.values())
    verdict, concerns, key = _deciding_test(unit, last_day)
    test = unit.tests[key]
    readings = {k: t.diagnosis.checks[k].reading for t in tests[-12:] for k in SEVEN if t.diagnosis.checks[k].reading}
    return Status(
        component=unit.component,
        verdict=verdict,
        test_key=key,
        tested=test.date,
        due=test.retest_date,
        concerns=concerns,
        is_overridden=test.review.override is not None,
        has_later_tests=test.date < last_day,
        has_future_test=dates[-1] > tomorrow,
        is_outdated=test is not as_issued.tests[key],
        steps=test.diagnosis.steps,
        forecast=next(iter(forecasts(unit.diagnoses, unit.resets)), None),
        latest={key: reading.value for key, reading in readings.items() if reading},
        margins=list(running_margins(unit.diagnoses[-12:]))[-1],
    )


def _with_present_rates(ledger: Ledger, unit: Unit, last_day: datetime.date) -> Unit:
    """Earlier tests and events can arrive, change or go after the latest test was issued."""
    tests, past = dict(unit.tests), unit.past()
    for key, test in unit.tests.items():
        if test.date == last_day:
            limit_set, serial = limit_set_of(ledger, test.diagnosis.basis), serial_key(test.serial)
            (gassing,) = gassing_of_all([test.sample], {serial: past}, limit_set.rates, unwatched)
            if tuple(gassing.too_fast if gassing else ()) != test.diagnosis.concerns.rising:
                diagnosis = with_opinion(diagnose(test.sample, limit_set, past), test.diagnosis.opinion, limit_set)
                tests[key] = reissued(test, diagnosis)
    return Unit(unit.component, tests, unit.events)


def _deciding_test(unit: Unit, last_day: datetime.date) -> tuple[Verdict, Concerns, str]:
    """A finding stands until a later test judges the same indicator, or the oil is changed and tested."""
    newest_first = list(reversed(unit.tests.items()))
    changes = [e.date for e in unit.events.values() if e.kind is EventKind.OIL_CHANGE and e.date < last_day]
    judged_on: dict[str, datetime.date] = {}
    standing: list[tuple[Verdict, Concerns, str]] = []
    for key, test in newest_first:
        if changes and test.date < max(changes):
            break
        if test.verdict.is_raised and (found := _unanswered(test, judged_on, last_day)):
            standing.append((*found, key))
        for indicator, check in test.diagnosis.checks.items():
            if check.reading and not check.is_undecided and test.date <= last_day:
                judged_on.setdefault(indicator, test.date)
    if standing:
        return max(standing, key=lambda found: found[0].rank)
    # Gases and oil quality often come as two sheets of one day, and only the first can be Normal.
    latest = [(test.verdict, test.diagnosis.concerns, key) for key, test in newest_first if test.date == last_day]
    return min(latest, key=lambda found: found[0].rank)


def _unanswered(
    test: SavedTest, judged_on: dict[str, datetime.date], last_day: datetime.date
) -> tuple[Verdict, Concerns] | None:
    """Those of a raised test's findings that no later test has looked at again."""
    concerns = test.diagnosis.concerns
    if test.date >= last_day:
        return test.verdict, concerns
    act, watch, rising = (
        tuple([key for key in keys if judged_on.get(key, test.date) == test.date])
        for keys in (concerns.act, concerns.watch, concerns.rising)
    )
    if not (left := act + watch + rising):
        return None
    fault = None if set(left).isdisjoint(FAULT_GASES) else concerns.fault
    return test.review.override or (Verdict.ACT if act else Verdict.WATCH), Concerns(act, watch, rising, fault)


def refresh_statuses(pen: Pen, progress: Progress) -> None:
    for serial in tracked(sorted(pen.touched_units - {""}), progress, every=10):
        if unit := load_unit(pen, serial):
            body = msgspec.msgpack.encode(status_of(pen, unit))
            pen.connection.execute("INSERT OR REPLACE INTO statuses VALUES (?, ?)", (serial, body))
        else:
            pen.connection.execute("DELETE FROM statuses WHERE serial = ?", (serial,))


def all_statuses(ledger: Ledger) -> list[Status]:
    decode = msgspec.msgpack.Decoder(Status).decode
    return [decode(body) for (body,) in ledger.connection.execute("SELECT body FROM statuses ORDER BY serial")]


def worst_first(statuses: Sequence[Status], today: datetime.date) -> list[Status]:
    """The units in service that are tested or should be: by verdict, then overdue, then getting worse."""
    watched = [
        s
        for s in statuses
        if not s.component.is_retired and (s.tested or s.component.kind is ComponentKind.TRANSFORMER)
    ]
    return sorted(
        watched, key=lambda s: (-s.verdict.rank, not s.days_overdue(today), not s.is_worsening, s.due or today)
    )
