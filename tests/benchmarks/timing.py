import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from tractiondiag_gui.app import start_window
from tractiondiag_gui.tasks import TaskRunner

CLI = Path(sys.executable).with_name("tractiondiag-cli")

# A small parent of its own, since a process inherits its parent's peak memory.
MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def report(what, seconds, note=""):
    print(f"{what:<58}{seconds * 1000:>9.0f} ms  {note}", flush=True)


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def command_seconds(*command, repeats=1):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return min(seconds(lambda: subprocess.run(list(map(str, command)), check=True, **quiet)) for _ in range(repeats))


def report_command(what, *command):
    taken, peak_mb = map(float, subprocess.check_output([sys.executable, "-c", MEASURED, *map(str, command)]).split())
    report(what, taken, f"peak {peak_mb:.0f} MB")


def open_window(folder):
    folder.mkdir(exist_ok=True)
    window = start_window(QApplication.instance() or QApplication([]), folder)
    in_window(window, lambda: None)
    return window


def in_window(window, action):
    """The time until the action's tasks have ended and been painted, and the window's longest stall."""
    loop, ticks = QEventLoop(), [time.perf_counter()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    action()

    def tick():
        ticks.append(time.perf_counter())
        if not any(runner.is_busy for runner in window.findChildren(TaskRunner)):
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    QApplication.processEvents()
    ticks.append(time.perf_counter())
    return ticks[-1] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks))


def report_in_window(what, window, action):
    total, stall = in_window(window, action)
    report(what, total, f"longest stall {stall * 1000:.0f} ms")
