"""The portable zip, the Linux archive, and checksums."""

import hashlib
import tarfile
import zipfile
from pathlib import Path

# The program keeps its data in a folder of this name, if there is one beside it.
DATA_FOLDER = "TractionDiag data"
_DATA_NOTE = (
    "TractionDiag keeps its records and settings in this folder. Keep it when you replace the program.\r\n"
    "TractionDiag 的记录和设置保存在此文件夹中。更换程序时请保留此文件夹。\r\n"
)


def write_portable_zip(folder: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder.parent))
        # Some unpackers drop an empty folder.
        archive.writestr(f"{folder.name}/{DATA_FOLDER}/README.txt", _DATA_NOTE.encode("utf-8-sig"))


def write_tar(folder: Path, target: Path) -> None:
    with tarfile.open(target, "w:gz", compresslevel=6) as archive:
        archive.add(folder, folder.name, filter=_ownerless)


def _ownerless(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def write_checksum(path: Path) -> None:
    """In the form that `sha256sum --check` reads."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    path.with_name(f"{path.name}.sha256").write_bytes(f"{digest}  {path.name}\n".encode())
