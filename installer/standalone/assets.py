"""The files that no Python package supplies: the font, licence texts and icons."""

import shutil
import struct
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader, QImageWriter

from installer.standalone.project import ROOT
from installer.standalone.tools import BuildError

FROM_DEBIAN = {
    "wqy-microhei.ttc": Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc"),
    "wqy-microhei-copyright.txt": Path("/usr/share/doc/fonts-wqy-microhei/copyright"),
    "Apache-2.0.txt": Path("/usr/share/common-licenses/Apache-2.0"),
    "GPL-3.txt": Path("/usr/share/common-licenses/GPL-3"),
    "LGPL-3.txt": Path("/usr/share/common-licenses/LGPL-3"),
}
ICON = ROOT / "resources" / "tractiondiag_resources" / "icon.svg"
ICON_SIZES = (16, 20, 24, 32, 48, 64, 256)


def gather(folder: Path, sources: Mapping[str, Path] = FROM_DEBIAN) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in sources.items():
        if source.is_file():
            shutil.copyfile(source, folder / name)
    if missing := [f"  {name}, from {sources[name].as_posix()}" for name in sources if not (folder / name).is_file()]:
        advice = (
            "The Chinese font or a licence text is missing. On Debian, install fonts-wqy-microhei. Elsewhere, put "
            f"these files of Debian's packages fonts-wqy-microhei and base-files into {folder}:"
        )
        raise BuildError("\n".join([advice, *missing]))
    (folder / "icon.ico").write_bytes(windows_icon())


def windows_icon() -> bytes:
    """An ICO file is a table of contents followed by its pictures. Each is drawn at its own size, to be sharp."""
    pictures = [_png(size) for size in ICON_SIZES]
    table = struct.pack("<3H", 0, 1, len(pictures))
    offset = len(table) + 16 * len(pictures)
    for size, picture in zip(ICON_SIZES, pictures, strict=True):
        table += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    return table + b"".join(pictures)


def _png(size: int) -> bytes:
    reader, buffer = QImageReader(str(ICON)), QBuffer()
    reader.setScaledSize(QSize(size, size))
    if not QImageWriter(buffer, b"png").write(reader.read()):
        raise BuildError(f"{ICON} could not be drawn: {reader.errorString()}")
    return bytes(buffer.data().data())
