"""Which of a motor's or converter's recordings decides where it stands."""

import datetime
from typing import Literal

from tractiondiag_core.findings import Verdict
from tractiondiag_core.history.records import EventKind
from tractiondiag_core.history.standing import Status
from tractiondiag_core.history.units import Unit
from tractiondiag_core.signals.drive.diagnosis import CURRENTS, VOLTAGES, DriveDiagnosis, DriveFault, Finding, Unchecked
from tractiondiag_core.signals.result import SignalResult

_Part = Literal["machine", "current_sensors", "dc_link"]
_OBSTACLES: dict[_Part, set[Unchecked]] = {
    "machine": set(),
    "current_sensors": {Unchecked.TWO_CURRENTS},
    "dc_link": {Unchecked.NO_DC_VOLTAGES, Unchecked.UNFIT_DC_VOLTAGES},
}


def signal_status(unit: Unit) -> Status:
    """The worst of the last day's results, and of earlier findings that neither a repair nor a later look answered."""
    tomorrow = datetime.date.today() + datetime.timedelta(1)
    dates = [saved.date for saved in unit.recordings.values()]
    last_day = max((date for date in dates if date <= tomorrow), default=dates[-1])
    repairs = [
        event.date for event in unit.events.values() if event.kind is EventKind.REPAIR and event.date <= last_day
    ]
    judged_on = {
        (saved.result.subject, part): saved.date
        for saved in unit.recordings.values()
        if saved.result.verdict is not Verdict.NOT_JUDGED and saved.date <= last_day
        for part in _parts_checked(saved.result)
    }
    standing = [
        (key, saved)
        for key, saved in reversed(unit.recordings.items())
        if saved.date == last_day
        or any(
            saved.date >= max([judged_on.get((saved.result.subject, part), saved.date), *repairs])
            for part in _parts_at_fault(saved.result)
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


def _parts_checked(result: SignalResult) -> list[_Part]:
    unchecked = result.diagnosis.unchecked if isinstance(result.diagnosis, DriveDiagnosis) else ()
    return [part for part, obstacles in _OBSTACLES.items() if obstacles.isdisjoint(unchecked)]


def _parts_at_fault(result: SignalResult) -> list[_Part]:
    if isinstance(result.diagnosis, DriveDiagnosis) and result.diagnosis.findings:
        return [_part_of(finding) for finding in result.diagnosis.findings]
    return ["machine"] if result.verdict.is_raised else []


def _part_of(finding: Finding) -> _Part:
    if finding.fault is DriveFault.DC_LINK_IMBALANCE or finding.part in VOLTAGES:
        return "dc_link"
    return "current_sensors" if finding.part in CURRENTS else "machine"
