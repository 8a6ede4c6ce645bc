"""How far a check has come, and its report."""

import datetime
import platform
import sys
from pathlib import Path
from textwrap import indent

import msgspec
from msgspec import Struct, field

from tractiondiag_core import __version__
from tractiondiag_core.i18n import _

SCRATCH_PREFIX = "tractiondiag-check-"
_JOURNAL = "journal.jsonl"


class Outcome(Struct, frozen=True):
    title: str
    seconds: float
    error: str = ""
    details: str = ""  # tracebacks, for whoever mends the program


class Findings(Struct):
    facts: list[tuple[str, str]] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # of all steps, also those still to come
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def waiting(self) -> list[str]:
        return self.titles[len(self.outcomes) :]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.error]

    @property
    def has_passed(self) -> bool:
        return bool(self.outcomes) and not self.waiting and not self.failures

    @property
    def summary(self) -> str:
        if self.waiting:
            message = _("The check stopped after {done} of {count} steps.")
            return message.format(done=len(self.outcomes), count=len(self.titles))
        message = _("{failed} of {count} steps failed.") if self.failures else _("All {count} steps passed.")
        return message.format(failed=len(self.failures), count=len(self.outcomes))

    def report(self) -> str:
        lines = [_("TractionDiag installation check"), self.summary, ""]
        lines += [*(f"{name}: {value}" for name, value in self.facts), ""]
        passed, failed, not_run = _("passed"), _("FAILED"), _("not run")
        for outcome in self.outcomes:
            lines.append(f"{failed if outcome.error else passed}  {outcome.title} ({outcome.seconds:.1f} s)")
            lines += [indent(text.rstrip(), " " * 8) for text in (outcome.error, outcome.details) if text]
        lines += [f"{not_run}  {title}" for title in self.waiting]
        return "\n".join([*lines, "", _("The check uses only example and simulated data, in a temporary folder."), ""])


def system_facts() -> list[tuple[str, str]]:
    return [
        (_("Version"), __version__),
        (_("Date"), f"{datetime.datetime.now():%Y-%m-%d %H:%M}"),
        (_("System"), platform.platform()),
        (_("Program"), sys.executable),
        ("Python", platform.python_version()),
    ]


def append_to_journal(scratch: Path, findings: Findings) -> None:
    """Appended, since Windows cannot replace a file while another process reads it."""
    with (scratch / _JOURNAL).open("ab") as journal:
        journal.write(msgspec.json.encode(findings) + b"\n")


def read_journal(scratch: Path) -> Findings:
    """The last whole entry: the check may be writing the next one, or have crashed in it."""
    try:
        return msgspec.json.decode((scratch / _JOURNAL).read_bytes().split(b"\n")[-2], type=Findings)
    except (OSError, IndexError):
        return Findings()
