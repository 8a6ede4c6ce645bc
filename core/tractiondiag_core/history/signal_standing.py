"""Which of a motor's or converter's recordings decides where it stands."""

import datetime

from tractiondiag_core.findings import Verdict
from tractiondiag_core.history.records import EventKind
from tractiondiag_core.history.standing import Status
from tractiondiag_core.history.units import Unit


def signal_status(unit: Unit) -> Status:
    """The worst of the last day's results, and of earlier findings that neither a repair nor a later look answered."""
    tomorrow = datetime.date.today() + datetime.timedelta(1)
    dates = [saved.date for saved in unit.recordings.values()]
    last_day = max((date for date in dates if date <= tomorrow), default=dates[-1])
    repairs = [
        event.date for event in unit.events.values() if event.kind is EventKind.REPAIR and event.date <= last_day
    ]
    judged_on = {
        saved.result.subject: saved.date
        for saved in unit.recordings.values()
        if saved.result.verdict is not Verdict.NOT_JUDGED and saved.date <= last_day
    }
    standing = [
        (key, saved)
        for key, saved in reversed(unit.recordings.items())
        if saved.date == last_day
        or (
            saved.result.verdict.is_raised
            and saved.date >= max([judged_on.get(saved.result.subject, saved.date), *repairs])
        )
    ]
    key, saved = max(standing, key=lambda item: item[1].result.verdict.rank)
    return Status(
        unit.component,
        saved.result.verdict,
        key,
        saved.date,
        saved.retest_date,
        has_later_tests=saved.date < last_day,
        has_future_test=dates[-1] > tomorrow,
        signal=saved.result.judgement,
    )
