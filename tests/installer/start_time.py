"""Seconds from starting each command until its window is on the screen. It needs xvfb, xauth and x11-utils.

xvfb-run -a python3 tests/installer/start_time.py .venv/bin/tractiondiag build/linux/frozen/TractionDiag/tractiondiag
"""

import os
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 9
LISTENER = ["timeout", "120", "stdbuf", "-oL", "xev", "-root", "-event", "substructure"]


def seconds_to_window(command, home):
    with subprocess.Popen(LISTENER, stdout=subprocess.PIPE, text=True) as events:
        time.sleep(0.5)
        started = time.perf_counter()
        environment = os.environ | {"TRACTIONDIAG_HOME": home}
        with subprocess.Popen(shlex.split(command), env=environment, start_new_session=True) as program:
            is_shown = any(line.startswith("MapNotify") for line in events.stdout)
            seconds = time.perf_counter() - started
            os.killpg(program.pid, signal.SIGKILL)
        events.terminate()
    if not is_shown:
        sys.exit(f"No window came from {command}")
    return seconds


def main(commands):
    with tempfile.TemporaryDirectory() as home:
        # In turns, so that a busy spell slows them alike. The first round only warms the caches.
        rounds = [[seconds_to_window(command, home) for command in commands] for _ in range(ROUNDS + 1)][1:]
    for command, times in zip(commands, zip(*rounds, strict=True), strict=True):
        print(f"median {statistics.median(times):.2f} s, from {min(times):.2f} to {max(times):.2f}: {command}")


if __name__ == "__main__":
    main(sys.argv[1:])
