"""Compiling the Windows installer."""

from pathlib import Path, PureWindowsPath

from installer.standalone.project import ASSETS, HERE, four_numbers, version
from installer.standalone.tools import run


def write_installer(folder: Path, target: Path) -> None:
    removal = folder.with_name("removal.nsh")
    removal.write_text(removal_script(folder), encoding="utf-8")
    definitions = {
        "VERSION": version(),
        "FOUR_NUMBERS": ".".join(map(str, four_numbers(version()))),
        "FILES": folder / "*",
        "SIZE_KB": sum(path.stat().st_size for path in folder.rglob("*")) // 1024,
        "REMOVAL": removal,
        "ICON": ASSETS / "icon.ico",
        "TARGET": target,
    }
    options = [f"-D{name}={value}" for name, value in definitions.items()]
    run("makensis", "-V2", "-INPUTCHARSET", "UTF8", *options, HERE / "tractiondiag.nsi")


def removal_script(folder: Path) -> str:
    """Files go by name and folders only when empty, so whatever a user has saved among them stays."""
    lines = []
    for path in sorted(folder.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(folder))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)
