"""Simulating, diagnosing and training, through the command line and the window, at a usual size and a large one."""

import random
from functools import partial

from tests.benchmarks.timing import CLI, in_window, open_window, report_command, report_in_window
from tests.gui.user import click
from tests.signals import ORDERS, recording_file
from tractiondiag_core.progress import unwatched
from tractiondiag_core.workflows.labelling import label_sheet
from tractiondiag_core.workflows.recordings import Setup
from tractiondiag_gui.pages.models.page import LABELS


def run(folder):
    window, seed = open_window(folder / "home"), random.randrange(10**6)
    in_window(window, partial(window.show_page, "signals"))
    for seconds in (2, 20):
        path = folder / f"drive_{seconds}.npz"
        fault = ("--fault", "sensor_gain:ia", "--at", 1, "--seconds", seconds, "--seed", seed)
        report_command(f"Command line: simulate {seconds} s", CLI, "simulate", *fault, "--out", path)
        report_command("Command line: diagnose that drive, to PDF", CLI, "drive", path, "--pdf", folder / "r.pdf")
        report_in_window("Window: plot and diagnose it", window, partial(window.open_file, path))
    for seconds in (10, 100):
        path = recording_file(folder / f"bearing_{seconds}.npz", "outer", seed, seconds=seconds)
        command = (CLI, "bearing", path, "--orders", ORDERS, "--pdf", folder / "r.pdf")
        report_command(f"Command line: a bearing of {seconds} s, to PDF", *command)
        report_in_window("Window: plot and diagnose it", window, partial(window.open_file, path))
    for count in (20, 200):
        sheet = labelled_sheet(folder, count, seed)
        command = (CLI, "train-signal", "--sheet", sheet, "--out", folder / "m.tdm")
        report_command(f"Command line: train on {count} recordings of 2 s", *command)
        window.session.remember(labelled=[])
        window.session.add_labels(label_sheet(sheet, Setup(), {}, unwatched))
        models = window.show_page("models")
        in_window(window, partial(models.tabs.setCurrentIndex, LABELS))
        report_in_window("Window: train on them", window, partial(click, models, "Train"))
    window.close()


def labelled_sheet(folder, count, seed):
    faults = ["none"] * (count * 4 // 5) + ["outer", "inner"] * (count // 10)
    paths = [recording_file(folder / f"{number}.npz", fault, seed + number) for number, fault in enumerate(faults)]
    rows = [f"{path.name},{ORDERS},{fault}" for path, fault in zip(paths, faults, strict=True)]
    (folder / "sheet.csv").write_text("\n".join(["file,bpfo,bpfi,bsf,ftf,known_fault", *rows]))
    return folder / "sheet.csv"
