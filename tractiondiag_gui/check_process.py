"""The installation check in a process of its own, which can neither freeze nor crash the window."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QObject, QProcess, QTimer, Signal

from tractiondiag_core.i18n import _, current_language
from tractiondiag_core.workflows.check.findings import SCRATCH_PREFIX, Findings, Outcome, read_journal, system_facts

_POLL_MS = 150
_MOST_OUTPUT_BYTES = 4000


def own_command() -> list[str]:
    """-P keeps files in the current folder from being taken for modules."""
    return [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", "tractiondiag_gui"]


class CheckProcess(QObject):
    """Follows the check through a file, since a windowed program on Windows may have no standard output."""

    progressed = Signal(Findings)
    ended = Signal(Findings)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._scratch: TemporaryDirectory[str] | None = None
        self._process = QProcess(self)
        self._process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self._process.finished.connect(self._finished)
        self._process.errorOccurred.connect(self._failed)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(lambda: self.progressed.emit(self._findings()))

    def start(self) -> None:
        try:
            self._scratch = TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True)
        except OSError as error:
            self._end(str(error))
            return
        program, *arguments = own_command()
        self._timer.start()
        options = ["--check", "--language", current_language().value, "--scratch", self._scratch.name]
        self._process.start(program, [*arguments, *options])

    def stop(self) -> None:
        """Without a result."""
        self._process.blockSignals(True)
        self._process.kill()
        self._process.waitForFinished()
        self._tidy()

    def _findings(self) -> Findings:
        return read_journal(Path(self._scratch.name)) if self._scratch else Findings()

    def _failed(self, error: QProcess.ProcessError) -> None:
        if error is QProcess.ProcessError.FailedToStart:  # after any other, `finished` follows
            self._end(self._process.errorString())

    def _finished(self, code: int) -> None:
        findings = self._findings()
        is_whole = findings.has_passed if code == 0 else bool(findings.failures) and not findings.waiting
        self._end("" if is_whole else _("The program ended unexpectedly, with code {code}.").format(code=code))

    def _end(self, accident: str) -> None:
        findings = self._findings()
        if accident:
            if not findings.waiting:
                findings.titles.append(_("Close the program") if findings.outcomes else _("Start the program"))
            output = bytes(self._process.readAll().data()) if self._process.isOpen() else b""
            details = output[-_MOST_OUTPUT_BYTES:].decode(errors="replace")
            findings.outcomes.append(Outcome(findings.waiting[0], 0, accident, details))
            findings.facts = findings.facts or system_facts()
        self._tidy()
        self.ended.emit(findings)

    def _tidy(self) -> None:
        self._timer.stop()
        if self._scratch:
            self._scratch.cleanup()
            self._scratch = None
