"""Garbage collection on the window's terms.

Left to itself, Python collects in whichever thread happens to allocate, where freeing a widget crashes Qt,
and it walks every object of a large file again and again while the window waits.
"""

import gc

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

_INTERVAL_MS = 100


class GarbageCollector(QObject):
    def __init__(self, app: QApplication, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        timer = QTimer(self, interval=_INTERVAL_MS)
        timer.timeout.connect(self._collect_young)
        timer.start()
        app.applicationStateChanged.connect(self._collect_all_unseen)

    def _collect_young(self) -> None:
        if gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(1)

    def _collect_all_unseen(self, state: Qt.ApplicationState) -> None:
        if state is Qt.ApplicationState.ApplicationInactive:
            gc.collect()
