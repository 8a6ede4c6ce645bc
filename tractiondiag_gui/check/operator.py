"""Works an unseen window as a user would, and looks at what it draws."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QTabWidget, QWidget

from tractiondiag_core.i18n import Language, _
from tractiondiag_core.workflows.check.steps import CheckFailed
from tractiondiag_gui.garbage import GarbageCollector
from tractiondiag_gui.main_window import MainWindow
from tractiondiag_gui.page import Page
from tractiondiag_gui.session import Session
from tractiondiag_gui.tasks import TaskRunner, stop_all_tasks
from tractiondiag_gui.widgets.chart_view import ChartView

_PATIENCE_S = 120
_PAUSE_S = 0.004
_QUIET_ROUNDS = 3  # one task's result may start the next through a queued signal
_WATCHED = "watched_by_the_check"


class Operator:
    def __init__(self, app: QApplication, folder: Path, language: Language, note: Callable[[Exception], None]) -> None:
        """`note` takes each error that a task would show to the user."""
        self._app, self.folder, self._language, self._note = app, folder, language, note
        self._has_window = False

    @cached_property
    def window(self) -> MainWindow:
        """Made in the first step that needs it, which then takes the blame if it cannot be."""
        self.folder.mkdir(parents=True, exist_ok=True)
        session = Session(self.folder)
        session.preferences.language = self._language
        window = MainWindow(self._app, session)
        GarbageCollector(self._app, window)
        window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        window.show()
        self._has_window = True
        return window

    def open(self, name: str, subject: object = None) -> Page:
        page = self.window.show_page(name)
        self.settle()
        if subject is not None:
            page.receive(subject)
            self.settle()
        return page

    def settle(self, is_waiting: Callable[[], bool] = lambda: False) -> None:
        """Until no task runs anywhere in the window."""
        deadline, quiet = time.monotonic() + _PATIENCE_S, 0
        while quiet < _QUIET_ROUNDS:
            runners = self._watched_runners()
            quiet = 0 if is_waiting() or any(runner.is_busy for runner in runners) else quiet + 1
            if time.monotonic() > deadline:
                for runner in runners:
                    runner.drop()
                raise CheckFailed(_("It did not finish within {seconds} s.").format(seconds=_PATIENCE_S))
            self._app.processEvents()
            self._app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            time.sleep(_PAUSE_S)

    def tour(self, widget: QWidget) -> set[type]:
        """Open every tab and draw every chart in it. Returns the kinds of chart."""
        kinds = set()
        for view in self._views(widget):
            expect_drawn(view, view.objectName() or type(view).__name__)
            for chart in view.findChildren(ChartView):
                if chart.isVisible():
                    expect_drawn(chart, type(chart.chart).__name__)
                    kinds.add(type(chart.chart))
        return kinds

    def close(self) -> None:
        stop_all_tasks()
        if self._has_window:
            self.window.close()
            self.window.deleteLater()
            self._app.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _views(self, widget: QWidget) -> Iterator[QWidget]:
        """The widget once for each tab, or tab within a tab, that it can show."""
        tabs = next((each for each in widget.findChildren(QTabWidget) if each.isVisible()), None)
        if tabs is None:
            yield widget
            return
        first = tabs.currentIndex()
        for index in range(tabs.count()):
            if tabs.isTabVisible(index) and tabs.isTabEnabled(index):
                tabs.setCurrentIndex(index)
                self.settle()
                for _inner in self._views(tabs.currentWidget()):
                    yield widget
        tabs.setCurrentIndex(first)

    def _watched_runners(self) -> list[TaskRunner]:
        runners = list(self.window.findChildren(TaskRunner))
        for runner in runners:
            if not runner.property(_WATCHED):
                runner.setProperty(_WATCHED, True)
                runner.failed.connect(self._note)
        return runners


def expect_drawn(widget: QWidget, name: str) -> None:
    image = widget.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint32) if not image.isNull() else np.zeros(1)
    if not widget.isVisible() or (pixels == pixels[0]).all():
        raise CheckFailed(_("Nothing was drawn: {name}").format(name=name))
