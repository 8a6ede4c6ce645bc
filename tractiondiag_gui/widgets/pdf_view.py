"""A PDF's pages on the screen and on paper."""

import threading
from functools import lru_cache

import pypdfium2
from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QWidget

from tractiondiag_core.errors import UserError
from tractiondiag_core.i18n import _
from tractiondiag_core.progress import Progress, tracked

_PAGE = QSize(794, 1123)  # A4 in logical pixels
_GAP = 14
_PRINT_WIDTH = 2480  # A4 at 300 dots an inch

_pdfium_lock = threading.Lock()  # pdfium serves one thread at a time


class PdfPages:
    def __init__(self, pdf: bytes) -> None:
        with _pdfium_lock:
            self._document = pypdfium2.PdfDocument(pdf)
            self.count = len(self._document)

    def image(self, index: int, width: int) -> QImage:
        with _pdfium_lock:
            page = self._document[index]
            bitmap = page.render(scale=width / page.get_width(), rev_byteorder=True)
            size = (bitmap.width, bitmap.height, bitmap.stride)
            image = QImage(bytes(bitmap.buffer), *size, QImage.Format.Format_RGB888).copy()
            bitmap.close()
            page.close()
        return image

    def print_on(self, printer: QPrinter, progress: Progress) -> None:
        indices = range(max(printer.fromPage(), 1) - 1, printer.toPage() or self.count)
        painter = QPainter()
        if not painter.begin(printer):
            raise UserError(_("The printer did not accept the report."))
        try:
            for index in tracked(indices, progress, every=1):
                if index != indices.start:
                    printer.newPage()
                image, paper = self.image(index, _PRINT_WIDTH), painter.viewport()
                scale = min(paper.width() / image.width(), paper.height() / image.height())
                painter.drawImage(QRectF(0, 0, image.width() * scale, image.height() * scale), image)
        finally:
            painter.end()


class PdfView(QWidget):
    """All pages in a column. Only those in view are drawn."""

    def __init__(self, pages: PdfPages) -> None:
        super().__init__()
        self._image = lru_cache(maxsize=6)(pages.image)
        self._count = pages.count
        self.setMinimumSize(_PAGE.width(), pages.count * (_PAGE.height() + _GAP))

    def paintEvent(self, event: QPaintEvent) -> None:
        pitch, left = _PAGE.height() + _GAP, (self.width() - _PAGE.width()) // 2
        with QPainter(self) as painter:
            for index in range(event.rect().top() // pitch, min(event.rect().bottom() // pitch + 1, self._count)):
                image = self._image(index, round(_PAGE.width() * self.devicePixelRatioF()))
                painter.drawImage(QRect(left, index * pitch, _PAGE.width(), _PAGE.height()), image)
