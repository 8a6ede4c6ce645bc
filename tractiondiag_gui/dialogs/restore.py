"""Choosing a backup to go back to."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tractiondiag_core.history.backups import SUFFIX, Backup, count_tests, list_backups
from tractiondiag_core.history.database import UnusableWorkspace
from tractiondiag_core.history.restoring import restore, start_afresh
from tractiondiag_core.history.workspace import Workspace
from tractiondiag_core.i18n import N_, _
from tractiondiag_core.progress import Progress
from tractiondiag_gui.dialogs.base import Dialog
from tractiondiag_gui.dialogs.files import ask_file_to_open
from tractiondiag_gui.session import Session
from tractiondiag_gui.tasks import TaskRunner
from tractiondiag_gui.widgets.controls import button, card, column, heading, label, row
from tractiondiag_gui.widgets.item_table import ItemColumn, ItemTable

_OCCASIONS = {
    "": N_("Automatic"),
    "upgrade": N_("Before an upgrade"),
    "merge": N_("Before a merge"),
    "restore": N_("Before a restore"),
}


class RestoreDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, _("Restore a backup"), 640, 460)
        self._session = session
        self._counts: dict[Backup, str] = {}
        columns: list[ItemColumn[Backup]] = [
            ItemColumn(_("Made"), lambda backup: f"{backup.made:%Y-%m-%d %H:%M:%S}", 190),
            ItemColumn(_("Tests"), lambda backup: self._counts.get(backup, ""), 110),
            ItemColumn(_("Occasion"), lambda backup: _(_OCCASIONS.get(backup.before, ""))),
        ]
        self.backups = ItemTable(columns)
        self.backups.set_items(list_backups(session.own_path))
        self.backups.selectRow(0)
        backups = self.backups.items
        TaskRunner(self).start(lambda progress: {each: count_tests(each) for each in backups}, self._show_counts)
        chosen = button(_("Restore this one"), lambda: self._restore(self.backups.current.path), kind="primary")
        chosen.setEnabled(bool(self.backups.items))
        afresh = button(_("Start empty"), lambda: self._run(lambda path, progress: start_afresh(path)))
        note = _("The backup takes the place of your present records. They are not deleted: a copy of them is kept.")
        buttons = row(
            button(_("From a file…"), self._from_file), afresh, None, button(_("Cancel"), self.reject), chosen
        )
        body = (label(note, wrap=True), (card(self.backups, margins=6), 1), self.activity, buttons)
        self.setLayout(column(heading(self.windowTitle()), *body, spacing=12, margins=18))
        afresh.setVisible(isinstance(session.trouble, UnusableWorkspace))

    def _show_counts(self, counts: dict[Backup, int | None]) -> None:
        self._counts = {backup: _("Damaged") if count is None else str(count) for backup, count in counts.items()}
        self.backups.viewport().update()

    def _from_file(self) -> None:
        if path := ask_file_to_open(self, self._session, _("Workspaces and backups"), [SUFFIX]):
            offer = (_("Restore it"), lambda: self._restore(path))
            self.activity.ask(_("Replace your present records with {name}?").format(name=path.name), offer)

    def _restore(self, backup: Path) -> None:
        self._run(lambda path, progress: restore(path, backup, progress))

    def _run(self, work: Callable[[Path, Progress], Workspace]) -> None:
        path = self._session.own_path
        self.activity.run(_("Restoring…"), lambda progress: work(path, progress), self._done)

    def _done(self, workspace: Workspace) -> None:
        self.accept()
        self._session.use(workspace)
