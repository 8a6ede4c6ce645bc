import datetime

import pytest
from PySide6.QtCore import Qt

from tractiondiag_gui.widgets.date_field import DateField


@pytest.mark.parametrize("selects_all", [False, True])
@pytest.mark.parametrize("before", ["2027-01-02", "2024-02-29", "2025-12-31"])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2026-12-20", "2026-12-20"),
        ("20260131", "2026-01-31"),
        ("2026/1/5", "2026-01-05"),
        ("2026.2.3", "2026-02-03"),
        ("2025-10-01", "2025-10-01"),
    ],
)
def test_a_date_is_taken_as_it_is_typed(qtbot, before, selects_all, typed, meant):
    qtbot.addWidget(field := DateField())
    field.set_value(datetime.date.fromisoformat(before))
    with qtbot.waitActive(field):
        field.show()
        field.activateWindow()
    field.clearFocus()
    field.setFocus(Qt.FocusReason.TabFocusReason)
    if selects_all:
        qtbot.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(field, typed)
    assert str(field.value()) == meant
