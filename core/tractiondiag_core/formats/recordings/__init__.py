"""Files of recordings. Each format's module, and with it its library, loads when such a file is first opened."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from tractiondiag_core.errors import FileError
from tractiondiag_core.formats.recordings import refusals
from tractiondiag_core.formats.recordings.labels import made_unique
from tractiondiag_core.formats.recordings.writing import write_recording
from tractiondiag_core.i18n import _
from tractiondiag_core.progress import Progress, unwatched
from tractiondiag_core.signals.recording import Recording

__all__ = ["SUFFIXES", "read_recording", "write_recording"]

_MODULES = {
    ".csv": "text",
    ".tsv": "text",
    ".txt": "text",
    ".asc": "text",
    ".dat": "text",
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".xls": "workbook",
    ".ods": "workbook",
    ".mat": "matlab",
    ".cfg": "comtrade",
    ".cff": "comtrade",
    ".tdms": "tdms",
    ".lvm": "lvm",
    ".uff": "uff",
    ".unv": "uff",
    ".uff58": "uff",
    ".wav": "wav",
    ".npy": "arrays",
    ".npz": "arrays",
}
SUFFIXES: tuple[str, ...] = tuple(_MODULES)


def read_recording(path: Path, progress: Progress = unwatched) -> Recording:
    """The samples as the file has them. A file with an unknown suffix, or none, is read as text."""
    progress(0)
    with refusals.explained(path), np.errstate(all="ignore"):
        refusals.check_has_content(path)
        read = _reader(path)
        with refusals.blaming_the_file():
            recording = read(path, lambda share: progress(min(share, 1)))
    channels = [channel for channel in recording.channels if len(channel.values)]
    if not channels:
        raise FileError(path, _("The file holds no samples."))
    names = made_unique(channel.name or str(number) for number, channel in enumerate(channels, 1))
    named = tuple(replace(channel, name=name) for channel, name in zip(channels, names, strict=True))
    return replace(recording, channels=named)


def _reader(path: Path) -> Callable[[Path, Progress], Recording]:
    suffix = path.suffix.lower()
    if suffix == ".dat" and any(path.with_suffix(other).is_file() for other in (".cfg", ".CFG")):
        suffix = ".cfg"
    read: Callable[[Path, Progress], Recording] = import_module(f"{__name__}.{_MODULES.get(suffix, 'text')}").read
    return read
