"""Where two laptops disagree, and settling it."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from tractiondiag_core.errors import UserError
from tractiondiag_core.history.intake import mark_separate, tests_of_day
from tractiondiag_core.history.intake_plan import overlap
from tractiondiag_core.history.ledger import LIVE, Ledger, Revision
from tractiondiag_core.history.records import SavedTest, SeparateTests
from tractiondiag_core.history.workspace import Action, Workspace
from tractiondiag_core.i18n import _


class Conflict(NamedTuple):
    versions: tuple[Revision, ...]

    @property
    def are_two_tests(self) -> bool:
        """Tests entered apart for one unit and day, rather than one record changed in two ways."""
        return self.versions[0].key != self.versions[1].key


def find_conflicts(ledger: Ledger) -> list[Conflict]:
    return [*_forks(ledger), *_shared_days(ledger)]


def _forks(ledger: Ledger) -> Iterator[Conflict]:
    query = "SELECT DISTINCT kind, key FROM revisions WHERE state = 'rival' ORDER BY kind, key"
    for kind, key in ledger.connection.execute(query).fetchall():
        heads = ledger.heads(kind, key)
        if any(_essence(head) != _essence(heads[0]) for head in heads[1:]):
            yield Conflict(tuple(heads))


def _essence(revision: Revision) -> object:
    """One test, diagnosed on two laptops to the same verdict, is no conflict."""
    record = revision.record
    if isinstance(record, SavedTest):
        sample = record.sample
        return revision.serial, sample.date, sample.fluid, sample.readings, record.diagnosis.verdict, record.review
    return record


def _shared_days(ledger: Ledger) -> Iterator[Conflict]:
    query = f"""SELECT serial, date FROM revisions WHERE +kind = 'test' AND {LIVE}
                GROUP BY serial, date HAVING count(*) > 1"""
    groups: dict[tuple[str, str], list[set[str]]] = {}
    for _key, separate in ledger.all(SeparateTests):
        groups.setdefault((separate.serial, str(separate.date)), []).append(set(separate.keys))
    for serial, date in ledger.connection.execute(query).fetchall():
        tests, known = tests_of_day(ledger, serial, date), groups.get((serial, date), [])
        if any(tests.keys() <= group for group in known):
            continue
        for pair in combinations(tests, 2):
            if not any(group.issuperset(pair) for group in known) and overlap(*(tests[key].sample for key in pair)):
                yield Conflict(tuple(ledger.heads("test", key)[0] for key in pair))
                break


def resolve(workspace: Workspace, conflict: Conflict, kept: Revision | None) -> str:
    """Keep one version, or with `None` both tests. What is dropped stays in the trail."""
    with workspace.changing(Action.RESOLVE) as pen:
        if any(version not in pen.heads(version.kind, version.key) for version in conflict.versions):
            raise UserError(_("These records have been changed since they were shown."))
        if kept is None:
            mark_separate(pen, conflict.versions[0].serial, conflict.versions[0].date)
        elif conflict.are_two_tests:
            pen.delete(SavedTest, next(version.key for version in conflict.versions if version != kept))
        else:
            pen.revise(kept)
    return pen.change_id
