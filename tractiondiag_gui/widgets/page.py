"""What every page has: a title, its actions, a strip for messages, and a body."""

from PySide6.QtWidgets import QLayout, QWidget

from tractiondiag_core.workflows.exports import Export
from tractiondiag_gui.session import Session
from tractiondiag_gui.widgets.activity import Activity
from tractiondiag_gui.widgets.controls import Item, column, label, row


class Page(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.activity = Activity()

    def lay_out(self, title: str, actions: tuple[Item, ...], body: QWidget | QLayout) -> None:
        head = row(label(title, 21, strong=True), None, *actions)
        self.setLayout(column(head, self.activity, (body, 1), spacing=10, margins=(18, 14)))

    def preview(self, export: Export) -> None:
        from tractiondiag_gui.widgets.report_dialog import ReportDialog  # pdfium would slow the start

        ReportDialog(self, self.session, export).open()

    def receive(self, subject: object) -> None:
        """Show what another part of the window has sent here, such as a dropped file."""
        raise NotImplementedError
