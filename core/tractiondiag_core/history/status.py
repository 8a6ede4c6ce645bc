"""Where each unit stands today, kept beside the records so that the Overview opens at once."""

import datetime
from collections.abc import Sequence

import msgspec

from tractiondiag_core.history.ledger import Ledger, Pen
from tractiondiag_core.history.oil_standing import oil_status
from tractiondiag_core.history.records import ComponentKind
from tractiondiag_core.history.signal_standing import signal_status
from tractiondiag_core.history.standing import Status
from tractiondiag_core.history.units import Unit, load_unit
from tractiondiag_core.progress import Progress, tracked


def status_of(ledger: Ledger, unit: Unit) -> Status:
    found = [oil_status(ledger, unit)] if unit.tests else []
    found += [signal_status(unit)] if unit.recordings else []
    return max(found, key=lambda status: status.verdict.rank, default=Status(unit.component))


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
    """The units in service that are tested or should be."""
    watched = [
        s
        for s in statuses
        if not s.component.is_retired and (s.tested or s.component.kind is ComponentKind.TRANSFORMER)
    ]
    return sorted(watched, key=lambda status: urgency(status, today))


def urgency(status: Status, today: datetime.date) -> tuple[int, bool, bool, datetime.date]:
    """Sorts by verdict, then overdue, then getting worse."""
    return -status.verdict.rank, not status.days_overdue(today), not status.is_worsening, status.due or today
