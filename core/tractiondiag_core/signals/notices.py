"""What a user should know about how a recording was read. Stored with results, so it holds codes and numbers."""

from enum import StrEnum

from msgspec import Struct

from tractiondiag_core.i18n import N_, _


class NoticeKind(StrEnum):
    GAPS = "gaps"


_TEXTS = {NoticeKind.GAPS: N_("The time stamps have gaps, which are left empty: {0}.")}


class Notice(Struct, frozen=True, array_like=True):
    kind: NoticeKind
    facts: tuple[str, ...] = ()  # numbers and names, ready to stand in the text

    @property
    def text(self) -> str:
        return _(_TEXTS[self.kind]).format(*self.facts)
