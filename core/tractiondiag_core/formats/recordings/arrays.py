"""NumPy's npy and npz. Pickled content is never loaded."""

import datetime
import json
import math
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from tractiondiag_core.formats.grid import Unreadable
from tractiondiag_core.formats.recordings import refusals
from tractiondiag_core.formats.recordings.columns import Numbers
from tractiondiag_core.formats.recordings.variables import recording_of
from tractiondiag_core.formats.recordings.writing import DESCRIPTION
from tractiondiag_core.i18n import _
from tractiondiag_core.progress import Progress, tracked
from tractiondiag_core.signals.notices import Notice, NoticeKind
from tractiondiag_core.signals.recording import Channel, Recording


def read(path: Path, progress: Progress) -> Recording:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return recording_of(_fields("", _array(file, path.stat().st_size, 0)))
        arrays = _archived(file, progress)
    if DESCRIPTION in arrays:
        return _described(json.loads(arrays[DESCRIPTION].item()), arrays)
    return recording_of({key: value for name, array in arrays.items() for key, value in _fields(name, array).items()})


def _archived(file: IO[bytes], progress: Progress) -> dict[str, Numbers]:
    arrays: dict[str, Numbers] = {}
    with zipfile.ZipFile(file) as archive:
        for member in tracked(archive.infolist(), progress, every=1):
            with archive.open(member) as content:
                count = sum(array.size for array in arrays.values())
                arrays[member.filename.removesuffix(".npy")] = _array(content, member.file_size, count)
    return arrays


def _array(file: IO[bytes], size: int, count_so_far: int) -> Numbers:
    file.seek(0)
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _order, dtype = read_header(file)
    if dtype.hasobject:
        raise Unreadable(_("The file holds pickled Python objects, which are not supported. Save plain arrays."))
    refusals.check_count(count_so_far + math.prod(shape) * math.ceil(dtype.itemsize / 8))
    if file.tell() + math.prod(shape) * dtype.itemsize > size:
        raise refusals.truncated()
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _fields(name: str, array: Numbers) -> dict[str, Any]:
    if not array.dtype.names:
        return {name: array}
    fields = {field: array[field] for field in array.dtype.names}
    return {name: fields} if name else fields


def _described(description: dict[str, Any], arrays: dict[str, Numbers]) -> Recording:
    """A recording as `write_recording` saves it."""
    channels = tuple(
        Channel(values=arrays[f"values_{number}"].astype(np.float32), times_s=arrays.get(f"times_{number}"), **channel)
        for number, channel in enumerate(description["channels"])
    )
    date = description["date"] and datetime.date.fromisoformat(description["date"])
    notices = tuple(Notice(NoticeKind(kind), tuple(facts)) for kind, facts in description["notices"])
    return Recording(channels, description["rpm"], date, notices, description["is_simulated"])
