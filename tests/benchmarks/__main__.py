"""`python -m tests.benchmarks [NAME ...]` times features on freshly generated input, each beside its peer."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

NAMES = (
    "oil",
    "history",
    "models",
    "rakel",
    "recordings",
    "bearings",
    "signals_page",
    "signal_jobs",
    "drives",
    "features",
    "svm",
)

if os.name != "nt":  # there, the offscreen platform has no fonts
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
for name in sys.argv[1:] or NAMES:
    with tempfile.TemporaryDirectory() as folder:
        import_module(f"tests.benchmarks.{name}").run(Path(folder))
