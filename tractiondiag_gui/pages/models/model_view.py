"""One model: how good it is, what it learnt, and the engineer's comparison of methods."""

from typing import NamedTuple

from PySide6.QtWidgets import QTabWidget, QWidget

from tractiondiag_core.i18n import _
from tractiondiag_core.oil.model.depot_model import DepotModel
from tractiondiag_core.reports import model_report
from tractiondiag_core.reports.content import Section, Text
from tractiondiag_core.workflows.models import Shelved
from tractiondiag_gui.widgets.controls import Item, column, inset, label, muted, row
from tractiondiag_gui.widgets.result_view import ResultView

SUMMARY, ASSOCIATIONS, REPAIR, COMPARISON = range(4)


class OpenModel(NamedTuple):
    shelved: Shelved
    model: DepotModel
    associations: list[Section]


class ModelView(QWidget):
    def __init__(self, buttons: tuple[Item, ...], compare_button: QWidget) -> None:
        super().__init__()
        self._name, self._facts = label("", 18, strong=True), muted(size=13, wrap=True)
        self._opened: OpenModel | None = None
        self._comparison: tuple[Section, ...] = ()
        self.views = [ResultView() for _tab in range(4)]
        self.tabs = QTabWidget()
        titles = (_("How good it is"), _("Faults that go together"), _("Repair level"))
        for title, view in zip(titles, self.views, strict=False):
            self.tabs.addTab(inset(view), title)
        self.tabs.addTab(inset(row(compare_button, None), (self.views[COMPARISON], 1)), _("Compare methods"))
        self.tabs.currentChanged.connect(self._fill_tab)
        self.setLayout(column(row(self._name, (self._facts, 1), *buttons, spacing=10), (self.tabs, 1), spacing=0))

    def display(self, opened: OpenModel, comparison: tuple[Section, ...]) -> None:
        self._opened, self._comparison, card = opened, comparison, opened.model.card
        self._name.setText(card.name)
        facts = (
            card.source,
            _("Example data") if card.is_example else "",
            _("In use") if opened.shelved.is_in_use else _("Not in use"),
        )
        self._facts.setText(" · ".join(filter(None, facts)))
        self._fill_tab()

    def _fill_tab(self) -> None:
        """Only the tab in view, since each has many rows."""
        if self._opened is None:
            return
        card, tab = self._opened.model.card, self.tabs.currentIndex()
        invitation = _(
            "Repeats the paper's experiments on this model's records: six methods side by side, and sweeps of k and m. "
            "It takes a minute or more, and its tables and plots then join the report."
        )
        sections = {
            SUMMARY: model_report.evaluation_sections(card),
            ASSOCIATIONS: self._opened.associations,
            REPAIR: model_report.repair_sections(card),
            COMPARISON: self._comparison or [Section(_("For the engineer"), (Text(invitation),))],
        }
        self.views[tab].display(model_report.model_banner(card) if tab == SUMMARY else None, sections[tab])
