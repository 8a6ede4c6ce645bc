"""A date, typed or picked from a calendar."""

import datetime

from PySide6.QtCore import QDate, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDateEdit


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

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past the date must not change it
