"""Units under their trainset and car."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from tractiondiag_core.findings import worst
from tractiondiag_core.history.standing import Status
from tractiondiag_core.i18n import _
from tractiondiag_core.oil.sample import serial_key
from tractiondiag_gui.widgets.chart_view import verdict_icon
from tractiondiag_gui.widgets.controls import as_hint

_MOST_UNITS = 1500  # more would stall the window, and are found by searching
_SERIAL = Qt.ItemDataRole.UserRole


class FleetTree(QTreeWidget):
    unit_picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.items_by_serial: dict[str, QTreeWidgetItem] = {}
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setIconSize(QSize(15, 15))
        self.currentItemChanged.connect(self._announce)

    def display(self, statuses: Sequence[Status]) -> None:
        groups: dict[tuple[int, str], list[Status]] = {}
        for status in statuses[:_MOST_UNITS]:
            groups.setdefault(_group(status), []).append(status)
        with QSignalBlocker(self):
            self.clear()
            self.items_by_serial = {}
            self.addTopLevelItems([self._branch(name, members) for (_order, name), members in sorted(groups.items())])
            if (unshown := len(statuses) - _MOST_UNITS) > 0:
                self.addTopLevelItem(QTreeWidgetItem([_("… and {count} more.").format(count=unshown)]))
            self.expandAll()

    def pick(self, serial: str) -> None:
        with QSignalBlocker(self):
            if item := self.items_by_serial.get(serial_key(serial)):
                self.setCurrentItem(item)

    def _branch(self, name: str, members: list[Status]) -> QTreeWidgetItem:
        branch = QTreeWidgetItem([name])
        branch.setIcon(0, verdict_icon(worst(status.verdict for status in members)))
        cars: dict[str, QTreeWidgetItem] = {"": branch}
        for status in sorted(members, key=lambda status: status.component.place.car):
            serial, car = status.component.serial, status.component.place.car
            if car not in cars:
                cars[car] = QTreeWidgetItem(branch, [_("Car {car}").format(car=car)])
            leaf = self.items_by_serial[serial_key(serial)] = QTreeWidgetItem(cars[car], [serial])
            leaf.setIcon(0, verdict_icon(status.verdict))
            leaf.setToolTip(0, as_hint(f"{status.component.kind.label} · {status.verdict.label}"))
            leaf.setData(0, _SERIAL, serial)
        return branch

    def _announce(self, item: QTreeWidgetItem | None) -> None:
        if item and (serial := item.data(0, _SERIAL)):
            self.unit_picked.emit(serial)


def _group(status: Status) -> tuple[int, str]:
    component = status.component
    if component.is_retired:
        return 2, _("Out of service")
    return (0, component.place.trainset) if component.place.trainset else (1, _("On no trainset"))
