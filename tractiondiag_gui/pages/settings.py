"""The Settings page."""

from dataclasses import replace

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QWidget

from tractiondiag_core import __version__
from tractiondiag_core.i18n import LANGUAGE_NAMES, _
from tractiondiag_core.oil.limits import BUILT_IN, limit_set_label
from tractiondiag_gui.session import Session
from tractiondiag_gui.widgets.controls import Choice, button, card, column, field, heading, muted, row
from tractiondiag_gui.widgets.page import Page


class SettingsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lay_out(
            _("Settings"),
            (),
            column(self._appearance(), self._letterhead(), self._limits(), self._about(), None),
        )

    def _appearance(self) -> QWidget:
        preferences, remember = self.session.preferences, self.session.remember
        self.language = Choice({None: _("As the system"), **LANGUAGE_NAMES}, preferences.language)
        self.language.on_chosen(lambda language: remember(language=language))
        self.theme = Choice(
            {"system": _("As the system"), "light": _("Light"), "dark": _("Dark")}, preferences.theme
        )
        self.theme.on_chosen(lambda theme: remember(theme=theme))
        return card(
            heading(_("Appearance")),
            row((field(_("Language"), self.language), 1), (field(_("Theme"), self.theme), 1), None),
        )

    def _letterhead(self) -> QWidget:
        names = {"depot": _("Depot"), "reviewer": _("Reviewer"), "approver": _("Approver")}
        self.letterhead = {
            key: QLineEdit(getattr(self.session.preferences.letterhead, key), maxLength=80) for key in names
        }
        for edit in self.letterhead.values():
            edit.textEdited.connect(self._letterhead_edited)
        return card(
            heading(_("Names on reports")),
            row(*((field(names[key], edit), 1) for key, edit in self.letterhead.items())),
        )

    def _letterhead_edited(self) -> None:
        texts = {key: edit.text().strip() for key, edit in self.letterhead.items()}
        self.session.remember(letterhead=replace(self.session.preferences.letterhead, **texts))

    def _limits(self) -> QWidget:
        self.limit_set = Choice(
            {name: limit_set_label(name) for name in BUILT_IN}, self.session.preferences.limit_set
        )
        self.limit_set.on_chosen(lambda name: self.session.remember(limit_set=name))
        note = _(
            "The paper's criteria resemble limits for new oil, and flag most oil that is fit for service."
        )
        return card(heading(_("Oil limits")), row((self.limit_set, 1), (muted(note, wrap=True), 2)))

    def _about(self) -> QWidget:
        folder = self.session.folder
        show = button(
            _("Open the folder"), lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder)), kind="link"
        )
        where = muted(_("Settings and the log are in {folder}").format(folder=folder), wrap=True)
        return card(heading(f"TractionDiag {__version__}"), row((where, 1), show))
