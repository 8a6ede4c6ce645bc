"""The part of an axis that is in view, and the part that is selected. Linked plots share one."""

from PySide6.QtCore import QObject, Signal


class Zoom(QObject):
    moved = Signal()
    selected = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.extent = self.view = (0.0, 1.0)
        self.selection: tuple[float, float] | None = None
        self._narrowest = 1.0

    def reset(self, low: float, high: float, step: float) -> None:
        self.extent, self._narrowest = (low, high), min(8 * step, high - low)
        self.selection = None
        self.show_all()

    def show_all(self) -> None:
        self.show(*self.extent)

    def show(self, low: float, high: float) -> None:
        first, last = self.extent
        width = min(max(high - low, self._narrowest), last - first)
        low = min(max(low, first), last - width)
        self.view = (low, low + width)
        self.moved.emit()

    def scale(self, factor: float, around: float | None = None) -> None:
        low, high = self.view
        fixed = (low + high) / 2 if around is None else around
        factor = max(factor, self._narrowest / (high - low))
        self.show(fixed - (fixed - low) * factor, fixed + (high - fixed) * factor)

    def shift(self, by: float) -> None:
        self.show(self.view[0] + by, self.view[1] + by)

    def select(self, ends: tuple[float, float] | None) -> None:
        first, last = self.extent
        span = ends and (max(min(ends), first), min(max(ends), last))
        self.selection = span if span and span[1] > span[0] else None
        self.moved.emit()
        self.selected.emit()
