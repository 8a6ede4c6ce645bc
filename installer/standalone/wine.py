"""A Windows to build in: Wine 10, a prefix of its own, and a screen that nobody sees."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from installer.standalone.project import ROOT
from installer.standalone.tools import Argument, BuildError, announce, emptied, run

OLDEST_WINE = 10  # under Wine 8, Qt aborts at start
_DEBIAN_13_PACKAGES = (
    "wine,wine64,fonts-dejavu-core,libxrender1,libxi6,libxcursor1,libxrandr2,libxfixes3,libxcomposite1,"
    "libfreetype6,libfontconfig1"
)
# The mounts live in a namespace of the command's own, so deleting the folder later cannot reach through them.
_ENTER = """
root=$1; shift
mount --rbind /dev "$root/dev"; mount --rbind /proc "$root/proc"
while [ "$1" != -- ]; do mkdir -p "$root$1"; mount --bind "$1" "$root$1"; shift; done; shift
exec chroot "$root" "$@"
"""


def needs() -> dict[str, str]:
    remedies = {"Xvfb": "install xvfb"}
    if not _is_recent():
        advice = f"install Wine {OLDEST_WINE} or later (Debian 13's wine and wine64); or, to fetch it as root, install "
        remedies |= {"debootstrap": advice + "debootstrap", "unshare": "install util-linux"}
    return remedies


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    def __init__(self, entry: Sequence[Argument], prefix: Path, display: str) -> None:
        self._entry = entry
        self._environment = {
            "PATH": "/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin:" + os.environ["PATH"],
            "HOME": str(prefix),
            "LANG": "C.UTF-8",
            "DISPLAY": display,
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            # No offers of downloads, no menu entries, and no crash dialog that would wait for ever.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b",
        }

    def run(self, *command: Argument, path: Sequence[Path] = ()) -> str:
        words = [windows_path(word) if isinstance(word, Path) else word for word in command]
        environment = self._environment | {"WINEPATH": ";".join(map(windows_path, path))}
        return run(*self._entry, "wine", *words, environment=environment)

    def stop(self) -> None:
        with suppress(BuildError):  # it fails when nothing is running
            run(*self._entry, "wineserver", "-k", environment=self._environment)


@contextmanager
def started(work: Path, c_runtime: Path) -> Iterator[Wine]:
    entry = [] if _is_recent() else _debian_13(work / "debian-13", [Path("/tmp"), ROOT])
    announce("Starting Wine")
    prefix = emptied(work / "prefix")
    with _screen() as display:
        wine = Wine(entry, prefix, display)
        try:
            wine.run("winecfg", "-v", "win10")
            # numpy needs functions that Wine's own C runtime lacks.
            own_runtime = prefix / "drive_c" / "windows" / "system32" / c_runtime.name
            own_runtime.unlink(missing_ok=True)
            shutil.copyfile(c_runtime, own_runtime)
            yield wine
        finally:
            wine.stop()


def _is_recent() -> bool:
    found = re.search(r"wine-(\d+)", run("wine", "--version")) if shutil.which("wine") else None
    return found is not None and int(found[1]) >= OLDEST_WINE


def _debian_13(root: Path, shared: Sequence[Path]) -> list[Argument]:
    """The words that run a command in a small Debian 13, which is fetched the first time."""
    if os.geteuid():
        raise BuildError(f"Install Wine {OLDEST_WINE} or later, or build as root so that it can be fetched.")
    if not (ready := root / "ready").exists():
        announce("Fetching Debian 13's Wine, which takes some minutes")
        options = ("--variant=minbase", f"--include={_DEBIAN_13_PACKAGES}")
        run("unshare", "--mount", "debootstrap", *options, "trixie", emptied(root))
        ready.touch()
    return ["unshare", "--mount", "sh", "-ec", _ENTER, "sh", root, *shared, "--"]


@contextmanager
def _screen() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            if not (server.stdout and (number := server.stdout.readline().strip())):
                raise BuildError("Xvfb did not start.")
            yield f":{number}"
        finally:
            server.terminate()
