"""The technician's manual, which has a chapter for each page."""

from collections.abc import Iterator

from PySide6.QtGui import QTextBlock, QTextCursor
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from tractiondiag_core.i18n import _, current_language
from tractiondiag_gui.widgets.controls import column
from tractiondiag_resources import FOLDER


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        folder = FOLDER / "manual" / current_language()
        self.setWindowTitle(_("Manual"))
        self.resize(940, 640)
        self.text = QTextBrowser(openLinks=False)
        self.text.setSearchPaths([str(folder)])
        self.text.document().setDocumentMargin(22)
        self.text.setMarkdown((folder / "manual.md").read_text(encoding="utf-8"))
        for block in self._blocks():
            spaced = block.blockFormat()
            spaced.setTopMargin(28 if spaced.headingLevel() == 2 else 6)
            spaced.setBottomMargin(4 if block.textList() else 10)
            QTextCursor(block).setBlockFormat(spaced)
        self.setLayout(column(self.text))

    def turn_to(self, title: str) -> None:
        chapter = next(each for each in self._blocks() if each.blockFormat().headingLevel() and each.text() == title)
        top = self.text.document().documentLayout().blockBoundingRect(chapter).top()
        self.text.verticalScrollBar().setValue(round(top) - 12)

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.text.document().begin()
        while block.isValid():
            yield block
            block = block.next()
