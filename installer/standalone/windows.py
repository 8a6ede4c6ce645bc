"""The Windows program, built on Windows or on Debian under Wine."""

import os
import platform
import shutil
from functools import partial
from pathlib import Path

from installer.standalone import archives, assets, freezing, nsis, wine
from installer.standalone.project import ASSETS, COMMAND_LINE, PYTHON_VERSION, WINDOW, WORK, release_file
from installer.standalone.tools import BuildError, announce, require, run

_WORK = WORK / "windows"


def build() -> list[Path]:
    if platform.machine().lower() not in ("amd64", "x86_64"):
        raise BuildError(f"The Windows program is built on an x86-64 machine, and this one is {platform.machine()}.")
    folder = _frozen_on_windows() if platform.system() == "Windows" else _frozen_under_wine()
    announce("Writing the installer and the portable zip")
    installer, portable = release_file("windows-setup.exe"), release_file("windows-portable.zip")
    nsis.write_installer(folder, installer)
    archives.write_portable_zip(folder, portable)
    return [installer, portable]


def _frozen_on_windows() -> Path:
    # NSIS does not put itself on PATH.
    os.environ["PATH"] += os.pathsep + str(Path(os.environ.get("PROGRAMFILES(X86)", "C:/"), "NSIS"))
    require({"makensis": "install NSIS 3"})
    assets.gather(ASSETS)
    folder = freezing.freeze(freezing.own_python(_WORK), _WORK)
    _check(folder, freezing.run_without_python)
    return folder


def _frozen_under_wine() -> Path:
    require({"makensis": "install nsis", "micromamba": "install it from conda-forge", **wine.needs()})
    assets.gather(ASSETS)
    python = _windows_python(_WORK / "python")
    with wine.started(_WORK, c_runtime=python / "ucrtbase.dll") as windows:
        with_libraries = partial(windows.run, path=[python, python / "Library" / "bin"])
        folder = freezing.freeze(python / "python.exe", _WORK, with_libraries)
        _check(folder, windows.run)
    return folder


def _check(folder: Path, runner: freezing.Runner) -> None:
    freezing.check(folder / f"{WINDOW}.exe", folder / f"{COMMAND_LINE}.exe", _WORK / "check.txt", runner)


def _windows_python(folder: Path) -> Path:
    announce("Fetching a Python for Windows")
    shutil.rmtree(folder, ignore_errors=True)
    # The package cache holds the licence texts, so it has to lie where Wine sees it.
    environment = os.environ | {"CONDA_PKGS_DIRS": str(_WORK / "conda-packages")}
    source = ("--platform", "win-64", "--override-channels", "--channel", "conda-forge", f"python={PYTHON_VERSION}")
    run("micromamba", "create", "--yes", "--prefix", folder, *source, environment=environment)
    shutil.rmtree(folder / "lib", ignore_errors=True)  # laid out for Linux, and Wine would take it for Lib
    platform_options = ("--python-platform", "windows", "--python-version", PYTHON_VERSION)
    freezing.install_packages(*platform_options, "--target", folder / "Lib" / "site-packages")
    return folder
