import re

import polib
import pytest
from PySide6.QtCore import QPoint, Qt

from tests.gui.user import dialog
from tractiondiag_core.i18n import Language, _
from tractiondiag_gui.main_window import PAGES
from tractiondiag_resources import FOLDER


@pytest.mark.parametrize("language", Language)
def test_f1_opens_the_chapter_of_the_page_in_view(qtbot, window, show, language):
    window.session.remember(language=language)
    qtbot.wait(1)
    show("fleet")
    with qtbot.waitActive(window):
        window.activateWindow()
    qtbot.keyClick(window, Qt.Key.Key_F1)
    text = dialog(qtbot, window).text
    assert text.cursorForPosition(QPoint(30, 20)).block().text() == _("Fleet")
    assert all(f"\n{_(page.title)}\n" in text.toPlainText() for page in PAGES.values())


@pytest.mark.parametrize(("language", "side"), [("en", "msgid"), ("zh", "msgstr")])
def test_the_manual_names_real_captions_and_pictures(language, side):
    folder = FOLDER / "manual" / language
    manual = (folder / "manual.md").read_text(encoding="utf-8")
    captions = {getattr(entry, side) for entry in polib.pofile(FOLDER / "locale" / "zh.po")}
    assert set(re.findall(r"\*\*(.+?)\*\*", manual)) <= captions
    assert set(re.findall(r"\((\w+\.png)\)", manual)) == {path.name for path in folder.glob("*.png")}
