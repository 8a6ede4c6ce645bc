"""The strip in which a page shows progress, errors and confirmations."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar

from tractiondiag_core.errors import UserError
from tractiondiag_core.i18n import _
from tractiondiag_core.progress import Progress
from tractiondiag_gui.tasks import TaskRunner
from tractiondiag_gui.widgets.controls import Panel, as_caption, button, label, row, set_tone

T = TypeVar("T")
Offer = tuple[str, Callable[[], object]]  # a button's caption and action

_PATIENCE_MS = 200  # quicker work ends before a progress bar could be read


class Activity(Panel):
    def __init__(self) -> None:
        super().__init__("notice")
        self.runner = TaskRunner(self)
        self._offer: Callable[[], object] = self.hide
        self._message = label(wrap=True)
        self._message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setFixedWidth(220)
        self._offer_button = button("", self._accept_offer, kind="link")
        self._cancel = button(_("Cancel"), self.runner.cancel, kind="link")
        self._close = button(_("Dismiss"), self.hide, kind="link")
        controls = (self._bar, self._offer_button, self._cancel, self._close)
        self.setLayout(row((self._message, 1), *controls, spacing=12, margins=(14, 6)))
        self._reveal = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._reveal.timeout.connect(self.show)
        self.runner.progressed.connect(lambda share: self._bar.setValue(round(share * 1000)))
        self.runner.ended.connect(self._reveal.stop)
        self.runner.ended.connect(self.hide)
        self.runner.failed.connect(self.show_error)
        self.hide()

    @property
    def message(self) -> str:
        return "" if self.isHidden() else self._message.text()

    def run(self, title: str, work: Callable[[Progress], T], on_done: Callable[[T], object]) -> None:
        self.hide()
        self._set(title, "", is_running=True)
        self._bar.reset()
        self._reveal.start()
        self.runner.start(work, on_done)

    def show_error(self, error: UserError) -> None:
        self._say(str(error), "act")

    def confirm(self, message: str, offer: Offer | None = None) -> None:
        """Say that something was done, with a button for what may follow, such as Undo."""
        self._say(message, "normal", offer)

    def ask(self, question: str, offer: Offer) -> None:
        self._say(question, "watch", offer)

    def _say(self, message: str, tone: str, offer: Offer | None = None) -> None:
        self._set(message, tone)
        if offer:
            caption, self._offer = offer
            self._offer_button.setText(as_caption(caption))
            self._offer_button.show()
        self.show()

    def _accept_offer(self) -> None:
        self.hide()
        self._offer()

    def _set(self, message: str, tone: str, is_running: bool = False) -> None:
        self._message.setText(message)
        set_tone(self, tone)
        self._bar.setVisible(is_running)
        self._cancel.setVisible(is_running)
        self._close.setVisible(not is_running)
        self._offer_button.hide()
