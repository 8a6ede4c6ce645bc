"""A serial number, completed from those that are known."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit


class SerialEdit(QLineEdit):
    entered = Signal(str)  # by the user, typed or picked

    def __init__(self) -> None:
        super().__init__(maxLength=80)
        self._serials = QStringListModel(self)
        completer = QCompleter(self._serials, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        completer.activated.connect(self.entered)
        self.textEdited.connect(self.entered)

    def offer(self, serials: Sequence[str]) -> None:
        self._serials.setStringList(serials)
