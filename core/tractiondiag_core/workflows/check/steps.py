"""What a step of the check is, and how it says that it failed."""

from collections.abc import Callable
from typing import NamedTuple

from tractiondiag_core.errors import UserError
from tractiondiag_core.i18n import _


class Step(NamedTuple):
    title: str
    run: Callable[[], object]


class CheckFailed(UserError):
    """The work ran, but its result is wrong."""


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise CheckFailed(_("Expected {wanted}, but found {found}.").format(wanted=wanted, found=found))
