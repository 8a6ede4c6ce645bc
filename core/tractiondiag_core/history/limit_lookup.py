"""Finding the limit set in use, and the one that a diagnosis was made with."""

from tractiondiag_core.history.ledger import Ledger
from tractiondiag_core.oil.diagnosis import Basis
from tractiondiag_core.oil.limits import BUILT_IN, DEFAULT, LimitSet, built_in_limits

ACTIVE_SETTING = "limit_set"


def limit_sets(ledger: Ledger) -> dict[str, LimitSet]:
    return {name: built_in_limits(name) for name in BUILT_IN} | dict(ledger.all(LimitSet))


def active_limit_set(ledger: Ledger) -> LimitSet:
    return limit_sets(ledger).get(ledger.setting(ACTIVE_SETTING) or DEFAULT, built_in_limits())


def limit_set_of(ledger: Ledger, basis: Basis) -> LimitSet:
    """The version that a diagnosis was made with, or the nearest to it that is at hand."""
    name = basis.limit_set
    candidates = [built_in_limits(name)] if name in BUILT_IN else versions_of(ledger, name)
    return next(filter(basis.is_of, candidates), None) or limit_sets(ledger).get(name, built_in_limits())


def versions_of(ledger: Ledger, name: str) -> list[LimitSet]:
    return [each.record for each in ledger.revisions("kind = 'limits' AND key = ? AND NOT is_deleted", name)]
