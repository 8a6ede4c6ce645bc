"""Which of a transformer's oil tests decides where it stands."""

import datetime

from tractiondiag_core.findings import Verdict
from tractiondiag_core.history.ledger import Ledger
from tractiondiag_core.history.limit_lookup import limit_set_of
from tractiondiag_core.history.records import EventKind, SavedTest, reissued
from tractiondiag_core.history.standing import Status
from tractiondiag_core.history.units import Unit
from tractiondiag_core.oil.diagnose import diagnose, with_opinion
from tractiondiag_core.oil.diagnosis import Concerns
from tractiondiag_core.oil.forecast import forecasts
from tractiondiag_core.oil.gassing import gassing_of_all
from tractiondiag_core.oil.indicators import FAULT_GASES, SEVEN
from tractiondiag_core.oil.margins import running_margins
from tractiondiag_core.oil.sample import serial_key
from tractiondiag_core.progress import unwatched


def oil_status(ledger: Ledger, as_issued: Unit) -> Status:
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
    still = Concerns(act, watch, rising, fault, rival=fault and concerns.rival)
    return test.review.override or (Verdict.ACT if act else Verdict.WATCH), still
