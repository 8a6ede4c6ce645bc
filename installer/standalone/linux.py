"""The Linux program, built on Linux."""

import platform
import shutil
import sys
from pathlib import Path

from installer.standalone import archives, assets, freezing
from installer.standalone.project import ASSETS, COMMAND_LINE, HERE, WINDOW, WORK, release_file
from installer.standalone.tools import BuildError, announce, require


def build() -> list[Path]:
    if platform.system() != "Linux":
        raise BuildError(f"The Linux program can be built only on Linux, and this is {sys.platform}.")
    require({"objdump": "install binutils", "ldd": "install libc-bin"})
    assets.gather(ASSETS)
    work = WORK / "linux"
    folder = freezing.freeze(freezing.own_python(work), work)
    freezing.check(folder / WINDOW, folder / COMMAND_LINE, work / "check.txt")
    announce("Writing the archive")
    add_desktop_entry(folder)
    archive = release_file(f"linux-{platform.machine()}.tar.gz")
    archives.write_tar(folder, archive)
    return [archive]


def add_desktop_entry(folder: Path) -> None:
    shutil.copyfile(assets.ICON, folder / "tractiondiag.svg")
    for name, mode in (("tractiondiag.desktop", 0o644), ("add-to-menu.sh", 0o755)):
        shutil.copyfile(HERE / name, folder / name)
        (folder / name).chmod(mode)
