import random

from tests.benchmarks.oil import keystrokes
from tests.benchmarks.timing import (
    CLI,
    command_seconds,
    in_window,
    open_window,
    report_command,
    report_in_window,
)
from tests.labelled import labelled_file


def run(folder):
    for count in (500, 5000):
        ledger = labelled_file(folder / f"{count}.csv", count=count, units=count // 20, seed=random.random())
        model, home = folder / f"{count}.tdm", folder / f"home-{count}"
        report_command(f"Command line: train on {count} tests", CLI, "train-oil", ledger, "--out", model)
        report_command("Command line: diagnose them with the model", CLI, "oil", ledger, "--model", model)
        command_seconds(CLI, "import", ledger, "--workspace", home / "workspace.tdw")
        time_window(home)


def time_window(home):
    window = open_window(home)
    in_window(window, lambda: window.show_page("models"))
    report_in_window("Window: train on the records", window, window.show_page("models").phenomena.choices[0].click)
    in_window(window, lambda: window.show_page("oil_test"))
    keystrokes(window.show_page("oil_test").form)
    window.close()
