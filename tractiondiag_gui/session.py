"""The state that pages share. It outlives them: a change of language or theme builds them anew."""

from pathlib import Path

from PySide6.QtCore import QLocale, QObject, QTimer, Signal

from tractiondiag_core.i18n import Language
from tractiondiag_core.oil.limits import LimitSet, built_in_limits
from tractiondiag_core.workflows.oil_file import DiagnosedFile
from tractiondiag_gui.preferences import load_preferences, save_preferences

_RECENT_FILES = 8
_SAVE_DELAY_MS = 400


class Session(QObject):
    look_changed = Signal()
    limits_changed = Signal()

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._preferences_path = folder / "preferences.json"
        self.preferences = load_preferences(self._preferences_path)
        self.oil_file: DiagnosedFile | None = None
        self._save_timer = QTimer(self, singleShot=True, interval=_SAVE_DELAY_MS)
        self._save_timer.timeout.connect(self.save_now)

    @property
    def language(self) -> Language:
        system_is_chinese = QLocale.system().uiLanguages()[0].startswith("zh")
        return self.preferences.language or (Language.CHINESE if system_is_chinese else Language.ENGLISH)

    @property
    def limit_set(self) -> LimitSet:
        return built_in_limits(self.preferences.limit_set)

    def remember(self, **changes: object) -> None:
        """Change preferences, and write them out once typing pauses."""
        for name, value in changes.items():
            setattr(self.preferences, name, value)
        self._save_timer.start()
        if changes.keys() & {"language", "theme"}:
            self.look_changed.emit()
        if "limit_set" in changes:
            self.limits_changed.emit()

    def remember_file(self, path: Path) -> None:
        names = dict.fromkeys([str(path.absolute()), *self.preferences.recent_files])
        self.remember(recent_files=list(names)[:_RECENT_FILES])

    def save_now(self) -> None:
        self._save_timer.stop()
        save_preferences(self._preferences_path, self.preferences)
