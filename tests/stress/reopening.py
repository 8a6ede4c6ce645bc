"""Opening one recording after another in the window, whose memory must level off."""

import resource
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QWidget

from tests.benchmarks.timing import in_window, open_window
from tests.signals import recording_file

_OPENINGS, _WARMED_UP = 200, 50
_MOST_GROWTH_MB = 30


def levels_off(folder):
    files = (("a.npz", "outer"), ("b.csv", "none"), ("c.npz", "inner"))
    paths = [recording_file(folder / name, fault, seconds=4) for name, fault in files]
    window, megabytes = open_window(folder / "home"), {}
    page = window.show_page("signals")
    for number in range(1, _OPENINGS + 1):
        in_window(window, lambda number=number: window.open_file(paths[number % len(paths)]))
        while page.view.is_waiting:
            in_window(window, lambda: None)
        assert page.view.verdicts.results
        page.view.plots.tabs.setCurrentIndex(number % 4)
        in_window(window, window.repaint)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        megabytes[number] = _resident_megabytes()
        if number == 1 or number % 25 == 0:
            widgets = len(window.findChildren(QWidget))
            print(f"reopening    {number:7} opened{megabytes[number]:6.0f} MB{widgets:6} widgets", flush=True)
    window.close()
    early, late = (min(megabytes[last - back] for back in range(12)) for last in (_WARMED_UP, _OPENINGS))
    return late - early < _MOST_GROWTH_MB


def _resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6
