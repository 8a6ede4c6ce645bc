import sys
from functools import partial

from tests.benchmarks.tables import write_generated_tests
from tests.benchmarks.timing import (
    CLI,
    in_window,
    open_window,
    report_command,
    report_in_window,
)


def run(folder):
    for count in (10_000, 100_000):
        path, home = write_generated_tests(folder / f"{count}.xlsx", count), folder / f"home-{count}"
        workspace = ("--workspace", home / "workspace.tdw")
        report_command(f"Command line: import {count} tests", CLI, "import", path, *workspace)
        peer = f"import pandas, sqlite3; pandas.read_excel({str(path)!r}).to_sql('t', sqlite3.connect(':memory:'))"
        report_command("Peer: pandas.read_excel and to_sql, no diagnosis", sys.executable, "-c", peer)
        report_command("Command line: import them again", CLI, "import", path, *workspace)
        report_command("Command line: export them", CLI, "export", *workspace, "--csv", folder / "all.csv")
        time_pages(home)


def time_pages(home):
    window = open_window(home)
    in_window(window, partial(window.show_page, "settings"))
    window.session.refresh()
    report_in_window("Window: the Overview opens", window, partial(window.show_page, "overview"))
    report_in_window("Window: search it", window, partial(window.show_page("overview").search.setText, "u-001"))
    report_in_window("Window: the Fleet page opens", window, partial(window.show_page, "fleet"))
    search = window.show_page("fleet").search
    for what, text in (("a unit", "u-00123"), ("a report number", "OIL-7F3")):
        report_in_window(f"Window: search for {what}, and show the unit", window, partial(search.setText, text))
    window.close()
