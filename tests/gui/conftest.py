import gc
import threading

import pytest
from PySide6.QtCore import QEvent

from tests.gui.user import click, settle
from tractiondiag_core.i18n import Language
from tractiondiag_gui.app import start_window
from tractiondiag_gui.dialogs import files


@pytest.fixture
def start(qapp, qtbot, tmp_path):
    """Starts the program, as often as a test likes, on one data folder."""
    windows = []

    def start():
        window = start_window(qapp, tmp_path / "home")
        windows.append(window)
        if window.session.language is not Language.ENGLISH and not window.session.preferences.language:
            window.session.remember(language=Language.ENGLISH)
        qtbot.waitExposed(window)
        qapp.processEvents()
        return window

    (tmp_path / "home").mkdir()
    yield start
    for window in windows:
        window.close()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert threading.active_count() == 1


@pytest.fixture
def window(start):
    return start()


@pytest.fixture
def choose_file(monkeypatch):
    """Answers the next file dialogs with a path."""
    return lambda *paths: monkeypatch.setattr(files, "_answers", lambda *_arguments: list(paths))


@pytest.fixture
def show(qtbot, window):
    def show(name):
        window.session.refresh()
        page = window.show_page(name)
        settle(qtbot, window)
        return page

    return show


@pytest.fixture
def press(qtbot, window):
    def press(parent, caption):
        click(parent, caption)
        settle(qtbot, window)

    return press
