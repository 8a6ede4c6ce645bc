"""`python -m tests.stress [NAME ...] [--count N]` feeds damaged files to the readers, and reopens recordings."""

import argparse
import logging
import os
import sys
import tempfile
import time
import warnings
from importlib import import_module
from pathlib import Path

from tests.stress.campaign import run_campaign
from tests.stress.cases import Cases
from tests.stress.readers import READERS

NAMES = [*READERS, "reopening"]

parser = argparse.ArgumentParser(prog="python -m tests.stress", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
parser.add_argument("--count", type=int, default=10_000, help="cases for each reader")
parser.add_argument("--first", type=int, default=0, help="the first case's number, to repeat a fault")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(NAMES):
    parser.error(f"unknown: {', '.join(unknown)}")

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
logging.disable()  # the libraries remark on each damaged file
warnings.simplefilter("ignore")
has_failed = False
for name in arguments.names or NAMES:
    with tempfile.TemporaryDirectory() as folder:
        if name == "reopening":
            has_failed |= not import_module("tests.stress.reopening").levels_off(Path(folder))
            continue
        began, numbers = time.monotonic(), range(arguments.first, arguments.first + arguments.count)
        read, refused, faults = run_campaign(Cases(name, Path(folder)), numbers)
        seconds = time.monotonic() - began
        print(f"{name:13}{read:7} read{refused:7} refused{faults:5} faults{seconds:6.0f} s", flush=True)
        has_failed |= faults > 0
sys.exit(has_failed)
