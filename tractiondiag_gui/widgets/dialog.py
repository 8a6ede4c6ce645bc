"""What every dialog has: a size that fits the screen, and a strip for progress and errors."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from tractiondiag_gui.widgets.activity import Activity


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int, height: int = 0) -> None:
        super().__init__(parent)
        self.activity = Activity()
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        room = parent.screen().availableSize()
        self.resize(min(width, room.width() - 20), min(height, room.height() - 60))
        self.finished.connect(self.activity.runner.cancel)
