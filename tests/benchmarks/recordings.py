import subprocess
import sys

import numpy as np

from tests.benchmarks.timing import report, seconds
from tractiondiag_core.formats.recordings import write_recording
from tractiondiag_core.signals.recording import Channel, Recording

# Each reader runs in a process of its own, beside a thread that stands for the window. Linux only.
MEASURE = """
import pathlib, re, sys, threading, time, pandas
from tractiondiag_core.formats.recordings import read_recording
worker = threading.Thread(target={reader}, args=[pathlib.Path(sys.argv[1])])
ticks = [time.perf_counter()]
worker.start()
while worker.is_alive():
    time.sleep(0.01)
    ticks.append(time.perf_counter())
peak_kb = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
print(ticks[-1] - ticks[0], int(peak_kb) / 1000, max(b - a for a, b in zip(ticks, ticks[1:])))
"""


def noise(channels, samples):
    values = np.random.default_rng().standard_normal((channels, samples), np.float32)
    return Recording(tuple(Channel(f"ch{number}", row, 50_000) for number, row in enumerate(values)))


def run(folder):
    path, small = folder / "large.csv", noise(11, 400_000)
    report("Write a CSV of 11 channels of 400,000 samples", seconds(lambda: write_recording(path, small)))
    write_recording(path, noise(5, 10_000_000))
    for what, reader in (("Read a CSV of 5 channels of 10 million", "read_recording"), ("Peer", "pandas.read_csv")):
        command = [sys.executable, "-c", MEASURE.format(reader=reader), path]
        taken, megabytes, stall = min(tuple(map(float, subprocess.check_output(command).split())) for _ in range(3))
        report(f"{what}: {reader}", taken, f"peak {megabytes:.0f} MB, longest stall {stall * 1000:.0f} ms")
