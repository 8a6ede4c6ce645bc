"""The log file, and the one hook for errors that nobody expected."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from tractiondiag_core import __version__
from tractiondiag_core.errors import UserError
from tractiondiag_core.i18n import _

_log = logging.getLogger(__name__)


def start_log(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handler: logging.Handler = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=2, encoding="utf-8")
    except OSError:
        handler = logging.StreamHandler()  # a read-only folder must not keep the program from starting
    logging.basicConfig(level=logging.INFO, handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.captureWarnings(True)
    _log.info("TractionDiag %s on %s, Python %s", __version__, sys.platform, sys.version.split()[0])


def install_error_hook(log_path: Path) -> None:
    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        _log.error("Unhandled error", exc_info=(kind, error, traceback))
        if isinstance(QApplication.activeModalWidget(), QMessageBox):
            return  # an error that repeats must not bury the window in boxes
        text = _("Something went wrong inside the program. The details are in its log:\n{path}").format(path=log_path)
        box = QMessageBox(QMessageBox.Icon.Warning, "TractionDiag", "", parent=QApplication.activeWindow())
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        box.setText(str(error) if isinstance(error, UserError) else text)
        box.exec()

    sys.excepthook = report
