"""`tractiondiag [FILE]`: starting the window."""

import argparse
import os
import sys
from pathlib import Path

import platformdirs
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from tractiondiag_gui.faults import install_error_hook, start_log
from tractiondiag_gui.garbage import GarbageCollector
from tractiondiag_gui.main_window import MainWindow
from tractiondiag_gui.session import Session
from tractiondiag_resources import FOLDER

# Each call from Qt into Python waits this long for a background task to let go of the interpreter.
_THREAD_SWITCH_S = 0.0002


def data_folder() -> Path:
    return Path(os.environ.get("TRACTIONDIAG_HOME") or platformdirs.user_data_path("TractionDiag", appauthor=False))


def start_window(app: QApplication, folder: Path) -> MainWindow:
    sys.setswitchinterval(_THREAD_SWITCH_S)
    app.setApplicationName("TractionDiag")
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(FOLDER / "icon.svg")))
    window = MainWindow(app, Session(folder))
    GarbageCollector(app, window)
    window.show()
    return window


def main() -> None:
    parser = argparse.ArgumentParser(prog="tractiondiag", description="Open the TractionDiag window.")
    parser.add_argument("file", nargs="?", type=Path, help="a file of oil tests or a recording to open")
    arguments = parser.parse_args()
    folder = data_folder()
    log_path = folder / "tractiondiag.log"
    start_log(log_path)
    app = QApplication(sys.argv[:1])
    install_error_hook(log_path)
    window = start_window(app, folder)
    if arguments.file:
        window.open_file(arguments.file)
    sys.exit(app.exec())
