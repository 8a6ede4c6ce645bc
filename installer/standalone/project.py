"""What is being built, and where."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HERE = Path(__file__).resolve().parent
WORK, OUTPUT = ROOT / "build", ROOT / "dist"
# What the spec takes from outside the checkout and the packages: icons, the font and licence texts.
ASSETS = WORK / "assets"

NAME = "TractionDiag"
WINDOW, COMMAND_LINE = "tractiondiag", "tractiondiag-cli"
PYTHON_VERSION = "3.11"


def version() -> str:
    source = (ROOT / "core" / "tractiondiag_core" / "__init__.py").read_text(encoding="utf-8")
    return str(re.findall(r'__version__ = "(.+)"', source)[0])


def four_numbers(version: str) -> tuple[int, ...]:
    """Windows knows no other form of version, and so no pre-releases."""
    release = re.findall(r"^\d+(?:\.\d+)*", version)[0]
    return (*map(int, release.split(".")), 0, 0, 0)[:4]


def release_file(ending: str) -> Path:
    OUTPUT.mkdir(exist_ok=True)
    return OUTPUT / f"{NAME}-{version()}-{ending}"
