"""Finding and running the programs that a build needs."""

import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

Argument = str | Path
TIMEOUT_S = 45 * 60


class BuildError(Exception):
    """Its text tells the builder what to do."""


def announce(step: str) -> None:
    print(f"== {step}", file=sys.stderr, flush=True)


def require(remedies: Mapping[str, str]) -> None:
    """Name every missing program at once, before any slow step starts."""
    if missing := [f"  {name}: {remedy}" for name, remedy in remedies.items() if not shutil.which(name)]:
        raise BuildError("\n".join(["This build needs programs that are not on PATH.", *missing]))


def run(*command: Argument, environment: Mapping[str, str] | None = None, folder: Path | None = None) -> str:
    """The command's output. It goes through pipes, since Python under Wine cannot start on a redirected file."""
    words = " ".join(map(str, command)).rpartition(" -- ")[2]  # without the wrapper that leads to Wine
    try:
        ending = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_S,
        )
    except subprocess.TimeoutExpired as error:
        raise BuildError(f"This did not end in {TIMEOUT_S // 60} minutes: {words}") from error
    except OSError as error:
        raise BuildError(f"This could not start: {words}\n{error}") from error
    if ending.returncode:
        last_lines = "\n".join(ending.stdout.splitlines()[-60:])
        raise BuildError(f"{last_lines}\nThis ended with status {ending.returncode}: {words}")
    return ending.stdout


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder
