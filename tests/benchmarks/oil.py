import statistics
import sys

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.benchmarks.tables import write_generated_tests
from tests.benchmarks.timing import CLI, command_seconds, open_window, report, report_command, report_in_window, seconds
from tests.gui.user import choose
from tests.samples import ARCING, HOT_SPOT

PEER_START = "import os, PySide6.QtWidgets, pyqtgraph, pandas, sklearn.svm; os._exit(0)"
OUR_START = """
import os, pathlib, sys
from tractiondiag_gui.app import QApplication, start_window
app = QApplication([])
window = start_window(app, pathlib.Path(sys.argv[1]))
window.show_page("oil_test")
app.processEvents()
os._exit(0)
"""


def run(folder):
    peer = command_seconds(sys.executable, "-c", PEER_START, repeats=5)
    ours = command_seconds(sys.executable, "-c", OUR_START, folder, repeats=5)
    report("Peer: import PySide6, pyqtgraph, pandas, sklearn.svm", peer)
    report("Start to a painted window", ours, f"{ours / peer:.2f} of the peer")
    window = open_window(folder / "home")
    keystrokes(window.show_page("oil_test").form)
    for count in (10_000, 100_000):
        path = write_generated_tests(folder / f"{count}.xlsx", count)
        report_in_window(f"Window: {count} samples read and listed", window, lambda path=path: window.open_file(path))
        assert len(window.show_page("oil_test").samples.table.items) == count
        report_command(f"Command line: {count} samples to JSON", CLI, "oil", path, "--json")
        read = f"import pandas; pandas.read_excel({str(path)!r})"
        report_command(f"Peer: pandas.read_excel of {count} samples", sys.executable, "-c", read)
    for count in (1, 1000):
        path = write_generated_tests(folder / f"{count}.xlsx", count)
        report_command(f"Command line: {count} to PDF", CLI, "oil", path, "--pdf", folder / "r.pdf")
    window.close()


def keystrokes(form):
    def press(edit, character):
        QTest.keyClick(edit, character)
        QApplication.processEvents()
        QApplication.processEvents()

    choose(form.fluid, "mineral")
    times = []
    for key, value in [*HOT_SPOT.items(), *ARCING.items()]:
        edit = form.rows[key].edit
        edit.selectAll()
        times += [seconds(lambda edit=edit, character=character: press(edit, character)) for character in str(value)]
    report("A keystroke, painted: median", statistics.median(times), f"slowest {max(times) * 1000:.0f} ms")
