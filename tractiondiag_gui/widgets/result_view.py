"""A result on the screen: the same banner and sections as its PDF."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QSizePolicy, QWidget

from tractiondiag_core.charts.marks import VerdictIcon
from tractiondiag_core.i18n import _
from tractiondiag_core.reports.content import Banner, Cell, Column, Figures, Section, Table, Text
from tractiondiag_gui import theme
from tractiondiag_gui.widgets.chart_view import ChartView
from tractiondiag_gui.widgets.controls import (
    Panel,
    as_hint,
    column,
    framed,
    heading,
    label,
    muted,
    row,
    scrolling,
    set_tone,
)

_ALIGNMENTS = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "centre": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}


class Stack(QFrame):
    """A widget for each value shown. A value that stays keeps its widget, so typing stays quick."""

    def __init__(self, make: Callable[[Any], QWidget], spacing: int = 0) -> None:
        super().__init__()
        self._make = make
        self._shown: list[tuple[object, QWidget]] = []
        self._box = column(spacing=spacing)
        self.setLayout(self._box)

    def display(self, values: Sequence[object]) -> list[QWidget]:
        spare, self._shown = self._shown, []
        for position, value in enumerate(values):
            index = next((index for index, (old, _widget) in enumerate(spare) if old == value), None)
            widget = self._make(value) if index is None else spare.pop(index)[1]
            if self._box.indexOf(widget) != position:
                self._box.removeWidget(widget)
                self._box.insertWidget(position, widget)
                widget.show()
            self._shown.append((value, widget))
        for _value, widget in spare:
            self._box.removeWidget(widget)
            widget.hide()
            widget.deleteLater()
        return [widget for _value, widget in self._shown]


class ResultView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.banner: Banner | None = None
        self._banner = Stack(_banner_widget)
        self._sections = Stack(_SectionCard, spacing=10)
        self._basis = muted(size=11, wrap=True)
        content = column(self._banner, self._sections, self._basis, None, spacing=10)
        self.setLayout(column(scrolling(framed(content))))

    def display(self, banner: Banner | None, sections: Sequence[Section], basis: str = "") -> None:
        self.banner = banner
        sections = sorted(sections, key=lambda section: section.is_footnote)
        self._banner.display([banner] if banner else [])
        self._banner.setVisible(banner is not None)
        for section, card in zip(sections, self._sections.display([s.title for s in sections]), strict=True):
            assert isinstance(card, _SectionCard)
            card.display(section)
        self._basis.setText(basis)


class _Row(NamedTuple):
    columns: tuple[Column, ...]
    cells: Sequence[Cell]


class _SectionCard(Panel):
    def __init__(self, title: str) -> None:
        super().__init__("card")
        self._parts = Stack(_part_widget)
        self.setLayout(column(heading(title), self._parts, spacing=4, margins=(16, 12)))

    def display(self, section: Section) -> None:
        parts: list[object] = []
        for block in section.blocks:
            if isinstance(block, Table):
                if any(column.title for column in block.columns):
                    parts.append(
                        _Row(block.columns, [Text(column.title, muted=True) for column in block.columns])
                    )
                parts += (_Row(block.columns, cells) for cells in block.rows)
            else:
                parts.append(block)
        self._parts.display(parts)


def _banner_widget(banner: Banner) -> QWidget:
    word = label(banner.verdict.label, 23, theme.palette().of(banner.verdict), strong=True)
    text = column(
        row(word, None, label(banner.due, 14, strong=True)),
        _selectable(label(banner.finding, 15, wrap=True)),
        column(muted(_("Next step")), _selectable(label(banner.next_step, 14, wrap=True)), spacing=1),
        spacing=6,
    )
    icon = column(ChartView(VerdictIcon(banner.verdict), 34, 34), None)
    frame = framed(row(icon, (text, 1), spacing=14, margins=(16, 12)), "banner")
    set_tone(frame, banner.verdict)
    return frame


def _selectable(widget: QLabel) -> QLabel:
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def _part_widget(part: _Row | Text | Figures) -> QWidget:
    if isinstance(part, Figures):
        return _figures_widget(part)
    if isinstance(part, Text):
        return framed(
            row(_text_widget(part, size=12 if part.muted else theme.FONT_SIZE + part.strong), margins=(0, 5))
        )
    cells = [
        (_cell_widget(cell, spec), round(spec.weight * 10))
        for cell, spec in zip(part.cells, part.columns, strict=True)
    ]
    return framed(row(*cells, spacing=12, margins=(0, 5)), "row")


def _cell_widget(cell: Cell, spec: Column) -> QWidget:
    if isinstance(cell, str):
        cell = Text(cell)
    widget = _text_widget(cell, spec.align) if isinstance(cell, Text) else ChartView(cell, 18)
    policy = widget.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)  # so that the columns of all rows line up
    widget.setSizePolicy(policy)
    return widget


def _text_widget(text: Text, align: str = "left", size: int = theme.FONT_SIZE) -> QWidget:
    colours = theme.palette()
    colour = colours.of(text.verdict) if text.verdict else colours.muted if text.muted else None
    widget = label(text.text, size, colour, text.strong, wrap=True)
    widget.setAlignment(_ALIGNMENTS[align] | Qt.AlignmentFlag.AlignVCenter)
    widget.setToolTip(as_hint(text.hint))
    if text.verdict is None:
        return widget
    return framed(row(ChartView(VerdictIcon(text.verdict), 15, 15), (widget, 1), spacing=6))


def _figures_widget(block: Figures) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(0, 6, 0, 6)
    for index, figure in enumerate(block.figures):
        title = muted(figure.title)
        title.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        view = ChartView(figure.chart, block.height)
        view.setAccessibleName(figure.title)
        grid.addLayout(column(title, view, spacing=0), *divmod(index, block.per_row))
    for index in range(block.per_row):
        grid.setColumnStretch(index, 1)
    return framed(grid)
