"""Results from recordings as reports."""

import datetime
from collections.abc import Sequence
from pathlib import Path

from tractiondiag_core.files import file_name
from tractiondiag_core.history.records import Place, SavedRecording
from tractiondiag_core.i18n import _
from tractiondiag_core.reports import signal_data
from tractiondiag_core.reports.batch_report import BatchLine, batch_report, line_of
from tractiondiag_core.reports.content import Report
from tractiondiag_core.reports.signal_report import signal_report
from tractiondiag_core.workflows.exports import Export


def lines_export(
    lines: Sequence[BatchLine], source: Path | None = None, place: Place | None = None, number: str = ""
) -> Export:
    """One result gives its full report, and more give a summary."""
    first = lines[0]

    def report() -> Report:
        if len(lines) > 1 or first.result is None:
            return batch_report(lines)
        return signal_report(first.result, first.serial, first.date, place, number)

    stem = (first.serial, Path(first.name).stem) if len(lines) == 1 else (str(datetime.date.today()),)
    return Export(
        file_name(_("Recording"), *stem),
        report,
        signal_data.CSV_HEADER,
        lambda progress: map(signal_data.csv_row, lines),
        source,
    )


def saved_recording_export(saved: SavedRecording) -> Export:
    return lines_export([line_of(saved)], place=saved.place, number=saved.number)
