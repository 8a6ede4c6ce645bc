"""`tractiondiag --check`: where the check works, and where its result goes."""

import io
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication

from tractiondiag_core.errors import FileError
from tractiondiag_core.files import write_file
from tractiondiag_core.workflows.check.findings import SCRATCH_PREFIX, Findings, append_to_journal
from tractiondiag_gui.check.runner import run_check
from tractiondiag_gui.dialogs.check import CheckDialog
from tractiondiag_gui.theme import apply_theme


def check_installation(app: QApplication, report: Path | None, scratch: Path | None = None) -> int:
    """Returns the exit status. A `scratch` folder belongs to the dialog that started this process."""
    if report is None and scratch is None and sys.stdout is None:
        return _check_in_dialog(app)

    def publish(findings: Findings) -> None:
        if scratch:
            append_to_journal(scratch, findings)
        if report:
            write_file(report, findings.report().encode())

    try:
        with nullcontext(scratch) if scratch else _temporary_folder() as folder:
            findings = run_check(app, Path(folder), publish)
    except (FileError, OSError) as error:
        if sys.stderr:
            print(error, file=sys.stderr)
        return 1
    if report is None and scratch is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a Western code page has no Chinese
        print(findings.report(), end="", flush=True)
    return 0 if findings.has_passed else 1


def _temporary_folder() -> "TemporaryDirectory[str]":
    return TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True)


def _check_in_dialog(app: QApplication) -> int:
    apply_theme(app, "system")
    dialog = CheckDialog(None)
    dialog.exec()
    return 0 if dialog.has_passed else 1
