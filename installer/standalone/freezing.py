"""The steps that every route shares: the pinned packages, PyInstaller and the installation check."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from installer.run import CONSTRAINTS, UV_HOME, program
from installer.standalone.project import HERE, NAME, ROOT
from installer.standalone.tools import Argument, BuildError, announce, emptied, run

# Runs a program of the system that is being built for.
Runner = Callable[..., str]


def install_packages(*destination: Argument) -> None:
    announce("Installing the pinned packages")
    pins = CONSTRAINTS.relative_to(ROOT)  # uv splits this option at spaces
    project = ("--constraint", pins, "--reinstall-package", "tractiondiag", ".[build]")
    run(_uv(), "pip", "install", *destination, *project, folder=ROOT)


def own_python(work: Path) -> Path:
    """A new environment, so that no developer's tool can stray into the program."""
    environment = emptied(work / "python")
    run(_uv(), "venv", "--python", sys.executable, environment)
    install_packages("--python", environment)
    return Path(program(environment, "python"))


def freeze(python: Path, work: Path, runner: Runner = run) -> Path:
    announce("Freezing the program, which takes some minutes")
    places = ("--workpath", emptied(work / "analysis"), "--distpath", emptied(work / "frozen"))
    log = runner(python, "-I", "-m", "PyInstaller", "--noconfirm", *places, HERE / "tractiondiag.spec")
    (work / "pyinstaller.log").write_text(log, encoding="utf-8")
    return work / "frozen" / NAME


def run_without_python(*command: Argument) -> str:
    """As on a workshop's machine: nothing on PATH, and none of the builder's settings."""
    with tempfile.TemporaryDirectory() as home:
        environment = dict.fromkeys(("PATH", "HOME", "USERPROFILE", "TEMP"), home)
        environment |= {"QT_QPA_PLATFORM": "offscreen", "LANG": "C.UTF-8"}
        if os.name == "nt":
            environment |= {"QT_QPA_PLATFORM": "windows", "SYSTEMROOT": os.environ["SYSTEMROOT"]}
        return run(*command, environment=environment, folder=Path(home))


def check(window: Path, command_line: Path, report: Path, runner: Runner = run_without_python) -> None:
    announce("Checking the frozen program")
    report.unlink(missing_ok=True)
    runner(command_line, "--help")
    try:
        runner(window, "--check", "--report", report)
    finally:
        if report.exists():
            print(report.read_text(encoding="utf-8-sig"), flush=True)
    if not report.exists():
        raise BuildError("The installation check wrote no report.")


def _uv() -> str:
    if found := shutil.which(program(UV_HOME, "uv")) or shutil.which("uv"):
        return found
    raise BuildError("This build needs uv. Start it with `python installer/run.py build`, which fetches uv.")
