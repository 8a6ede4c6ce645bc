"""A date, typed or picked from a calendar."""

import datetime

from PySide6.QtCore import QDate, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QDateEdit

_SEPARATORS = frozenset("-/.年月")


class DateField(QDateEdit):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setCalendarPopup(True)
        self.setDisplayFormat("yyyy-MM-dd")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setDateRange(QDate(1900, 1, 1), QDate(2199, 12, 31))
        self.set_value(datetime.date.today())
        self.dateChanged.connect(self.edited)

    def value(self) -> datetime.date:
        return datetime.date(self.date().year(), self.date().month(), self.date().day())

    def set_value(self, date: datetime.date) -> None:
        with QSignalBlocker(self):
            self.setDate(QDate(date.year, date.month, date.day))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left to Qt, a whole year moves on to the month, and the dash after it moves on again."""
        line = self.lineEdit()
        if event.text() in _SEPARATORS:
            if not line.hasSelectedText() and self.currentSection() != self.Section.DaySection:
                self.focusNextPrevChild(True)
            return
        if event.text().isdigit() and line.selectedText() == line.text():
            self.setSelectedSection(self.Section.YearSection)
        super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past the date must not change it
