"""Set up whatever is missing, then run the program or its checks. It needs only Python.

python installer/run.py start [FILE]    open the window
python installer/run.py cli ...         run the command line
python installer/run.py test [...]      run the tests; further arguments go to pytest
python installer/run.py lint            run ruff, mypy and import-linter
python installer/run.py build SYSTEM    build the standalone program for linux or windows
python installer/run.py python ...      run the project's own Python
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "installer" / "constraints.txt"
DEBIAN_PACKAGES = ROOT / "installer" / "debian-packages.txt"
UV_HOME, ENVIRONMENT = ROOT / ".uv", ROOT / ".venv"

COMMANDS = {
    "start": [["tractiondiag"]],
    "cli": [["tractiondiag-cli"]],
    "test": [["pytest"]],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    "build": [["python", "-m", "installer.standalone"]],
    "python": [["python"]],
}


def program(environment: Path, name: str) -> str:
    return str(environment / ("Scripts" if os.name == "nt" else "bin") / name)


def install_debian_packages(for_building: bool) -> None:
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    listing = subprocess.check_output(["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package}\n"], text=True)
    # Newer releases renamed some libraries with this suffix.
    present = {line.split()[1].removesuffix("t64") for line in listing.splitlines() if line.startswith("installed")}
    wanted = DEBIAN_PACKAGES.read_text(encoding="utf-8").split()
    if sys.base_prefix == "/usr":
        wanted.append("python3-venv")  # Debian's own Python comes without it
        if for_building:
            wanted.append(f"libpython3.{sys.version_info.minor}")
    if for_building:
        wanted.append("binutils")
    if missing := [package for package in wanted if package not in present]:
        print("Installing", *missing, file=sys.stderr)
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.check_call([*apt, "update"], stdout=sys.stderr)
        subprocess.check_call([*apt, "install", "-y", "--no-install-recommends", *missing], stdout=sys.stderr)


def install_python_packages(with_tools: bool) -> None:
    """Once done for these requirements it is skipped, so that later starts need no network."""
    requirements = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    stamp = ENVIRONMENT / f"ready-{hashlib.sha256(requirements).hexdigest()[:12]}-{'dev' if with_tools else 'run'}"
    if stamp.exists():
        return
    uv = program(UV_HOME, "uv")
    install = [
        uv,
        "pip",
        "install",
        "--quiet",
        "--python",
        str(ENVIRONMENT),
        "--constraint",
        "installer/constraints.txt",
    ]
    steps = [
        [uv, "venv", "--quiet", "--allow-existing", "--python", ">=3.11,<3.14", str(ENVIRONMENT)],
        [
            *install,
            "--compile-bytecode",
            "--requirement",
            "pyproject.toml",
            *(["--extra", "dev"] if with_tools else []),
        ],
        [*install, "--no-deps", "--editable", "."],
    ]
    if not shutil.which(uv):
        pip = [program(UV_HOME, "python"), "-m", "pip"]
        steps[:0] = [[sys.executable, "-m", "venv", str(UV_HOME)], [*pip, "install", "--quiet", "uv"]]
    print("Installing the Python packages", file=sys.stderr)
    for step in steps:
        subprocess.check_call(step, cwd=ROOT, stdout=sys.stderr)
    make_source_paths_relative()
    stamp.touch()


def make_source_paths_relative() -> None:
    """Python 3.11 reads them in the system's encoding, and so misreads a checkout under a Chinese user name."""
    for listing in ENVIRONMENT.glob("**/site-packages/*tractiondiag*.pth"):
        folders = [listing.parent / line for line in listing.read_text(encoding="utf-8").splitlines()]
        listing.write_text("\n".join(os.path.relpath(folder, listing.parent) for folder in folders), encoding="utf-8")


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        print(__doc__, file=sys.stderr)
        return 2
    command, *rest = arguments
    is_for_developers = command not in ("start", "cli")
    try:
        install_debian_packages(for_building=command == "build")
        install_python_packages(with_tools=is_for_developers)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"The set-up failed: {error}", file=sys.stderr)
        return 1
    for name, *options in COMMANDS[command]:
        folder = ROOT if is_for_developers else None
        if status := subprocess.call([program(ENVIRONMENT, name), *options, *rest], cwd=folder):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
