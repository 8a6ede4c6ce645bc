"""The one verdict scale."""

from collections.abc import Iterable
from enum import StrEnum

from tractiondiag_core.i18n import N_, _


class Verdict(StrEnum):
    """In rising order of concern."""

    NORMAL = "normal"
    NOT_JUDGED = "not_judged"
    WATCH = "watch"
    ACT = "act"

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def is_raised(self) -> bool:
        return self in RAISED

    @property
    def label(self) -> str:
        return _(_LABELS[self])


RAISED = frozenset({Verdict.WATCH, Verdict.ACT})
WORST_FIRST = tuple(reversed(Verdict))

_RANKS = {verdict: rank for rank, verdict in enumerate(Verdict)}
_LABELS = {
    Verdict.NORMAL: N_("Normal"),
    Verdict.NOT_JUDGED: N_("Not judged"),
    Verdict.WATCH: N_("Watch"),
    Verdict.ACT: N_("Act"),
}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The worst finding decides, and no finding at all is never Normal."""
    return max(verdicts, key=_RANKS.__getitem__, default=Verdict.NOT_JUDGED)
