import statistics

import numpy as np
import pyqtgraph
from PySide6.QtWidgets import QApplication

from tests.benchmarks.timing import in_window, open_window, report, report_in_window, seconds
from tractiondiag_core.formats.recordings import write_recording
from tractiondiag_core.signals.recording import Channel, Recording

RATE_HZ = 100_000


def run(folder):
    window = open_window(folder / "home")
    report_in_window("Window: the Signals page opens", window, lambda: window.show_page("signals"))
    plots = window.show_page("signals").view.plots
    for count, suffix in ((1_000_000, "csv"), (10_000_000, "npz"), (10_000_000, "csv")):
        values = np.random.default_rng().standard_normal((5, count), dtype=np.float32)
        path = folder / f"{count}.{suffix}"
        write_recording(path, Recording(tuple(Channel(f"acc{n}", each, RATE_HZ) for n, each in enumerate(values))))
        report_in_window(
            f"Window: {suffix} of 5 x {count} plotted and diagnosed", window, lambda path=path: window.open_file(path)
        )
    end = plots.time.extent[1]
    ours = frame_seconds(plots.waveforms, lambda step: plots.time.show(step * end / 1000, end))
    peer = peer_frame_seconds(values, plots.waveforms.size(), end)
    report("A zoomed-out frame", ours, f"{peer / ours:.1f} times as fast as the peer")
    report("Peer: pyqtgraph with its peak downsampling", peer)
    for tab in range(1, 4):
        report("Window: another plot's tab", in_window(window, lambda tab=tab: plots.tabs.setCurrentIndex(tab))[1])
    window.close()


def frame_seconds(widget, move):
    return statistics.median(seconds(lambda step=step: (move(step), widget.grab())) for step in range(1, 21))


def peer_frame_seconds(values, size, end):
    view = pyqtgraph.GraphicsLayoutWidget()
    view.resize(size)
    times, plots = np.arange(values.shape[1]) / RATE_HZ, []
    for row, each in enumerate(values):
        plots.append(plot := view.addPlot(row=row, col=0))
        plot.setDownsampling(auto=True, mode="peak")
        plot.setClipToView(True)
        plot.plot(times, each, skipFiniteCheck=True)
        plot.setXLink(plots[0])
    view.show()
    QApplication.processEvents()
    taken = frame_seconds(view, lambda step: plots[0].setXRange(step * end / 1000, end, padding=0))
    view.close()
    return taken
