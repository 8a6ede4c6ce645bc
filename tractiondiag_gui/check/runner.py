"""Running every step, whatever goes wrong in the ones before it."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication

from tractiondiag_core.errors import UserError
from tractiondiag_core.i18n import current_language
from tractiondiag_core.workflows.check.file_steps import file_steps
from tractiondiag_core.workflows.check.findings import Findings, Outcome, system_facts
from tractiondiag_core.workflows.check.steps import Step
from tractiondiag_gui.check.operator import Operator
from tractiondiag_gui.check.window_steps import window_steps


def run_check(app: QApplication, scratch: Path, publish: Callable[[Findings], object]) -> Findings:
    """`publish` is called before each step and at the end, so that even a crash leaves a report."""
    errors: list[BaseException] = []
    operator = Operator(app, scratch / "workspace", current_language(), lambda error: errors.append(error))
    steps = [*file_steps(scratch / "files"), *window_steps(operator)]
    findings = Findings([*system_facts(), ("Qt", f"{qVersion()}, {app.platformName()}")], [s.title for s in steps])
    with _collecting(errors), closing(operator):
        for step in steps:
            publish(findings)
            findings.outcomes.append(_outcome(step, errors))
    publish(findings)
    return findings


def _outcome(step: Step, errors: list[BaseException]) -> Outcome:
    started = time.monotonic()
    try:
        step.run()
    except Exception as error:
        errors.append(error)
    distinct = {_message(error): error for error in errors}  # one in a paint event comes with every repaint
    errors.clear()
    faults = (error.__cause__ if isinstance(error, UserError) else error for error in distinct.values())
    details = "".join(line for fault in faults if fault for line in traceback.format_exception(fault))
    return Outcome(step.title, time.monotonic() - started, "\n".join(distinct), details)


def _message(error: BaseException) -> str:
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"


@contextmanager
def _collecting(errors: list[BaseException]) -> Iterator[None]:
    """Errors in slots and threads never reach the step's own code."""
    hooks = sys.excepthook, threading.excepthook
    sys.excepthook = lambda kind, error, trace: errors.append(error)
    threading.excepthook = lambda caught: errors.append(caught.exc_value or caught.exc_type())
    try:
        yield
    finally:
        sys.excepthook, threading.excepthook = hooks
