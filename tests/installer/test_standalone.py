"""What can be known about the standalone program without building it."""

import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from PIL import Image

from installer.run import CONSTRAINTS
from installer.standalone import archives, assets, contents, freezing, licences, linux, nsis, project, tools, windows
from installer.standalone.__main__ import main
from tractiondiag_core import __version__
from tractiondiag_resources import FOLDER

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's own programs")


@pytest.fixture
def frozen(tmp_path):
    folder = tmp_path / "检修 100% $hop" / "TractionDiag"
    (folder / "_internal" / "fonts").mkdir(parents=True)
    (folder / "_internal" / "fonts" / "a$b.ttc").write_bytes(b"font")
    (folder / "tractiondiag").write_bytes(b"program")
    (folder / "tractiondiag").chmod(0o755)
    return folder


def test_the_version_is_the_programs_and_windows_gets_four_numbers():
    assert project.version() == __version__
    assert [project.four_numbers(text) for text in ("0.1.0", "1.2rc3", "2.0.1.dev4")] == [
        (0, 1, 0, 0),
        (1, 2, 0, 0),
        (2, 0, 1, 0),
    ]


def test_every_library_is_pinned():
    pinned = {line.split("==")[0] for line in CONSTRAINTS.read_text().splitlines()}
    needed = {re.match(r"[\w-]+", line)[0].lower() for line in metadata.requires("tractiondiag")}
    assert needed - pinned == set()


def test_the_icon_has_a_picture_of_each_size():
    icon = Image.open(io.BytesIO(assets.windows_icon()))
    assert icon.info["sizes"] == {(size, size) for size in assets.ICON_SIZES}
    small = icon.ico.getimage((16, 16))
    assert small.size == (16, 16)
    assert len(small.getcolors()) > 2


def test_a_missing_font_is_named_and_can_be_supplied_by_hand(tmp_path):
    sources = {"font.ttc": tmp_path / "system" / "font.ttc"}
    with pytest.raises(tools.BuildError, match=r"(?s)install fonts-wqy-microhei.*font\.ttc"):
        assets.gather(tmp_path, sources)
    (tmp_path / "font.ttc").write_bytes(b"font")
    assets.gather(tmp_path, sources)
    assert (tmp_path / "icon.ico").is_file()


@on_linux
def test_a_build_names_all_missing_programs_at_once(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(windows.platform, "machine", lambda: "x86_64")
    assert main(["windows"]) == 1
    message = capsys.readouterr().err
    assert all(words in message for words in ("install nsis", "micromamba", "Wine 10", "install xvfb"))


def test_a_failed_step_shows_its_output():
    with pytest.raises(tools.BuildError, match=r"(?s)no room\n.*status 3"):
        tools.run(sys.executable, "-c", "print('no room'); raise SystemExit(3)")


@on_linux
def test_the_check_runs_where_no_python_can_be_found():
    assert freezing.run_without_python("/bin/sh", "-c", "command -v python3 python || echo none") == "none\n"


def test_a_check_that_writes_no_report_has_not_passed(tmp_path):
    report = tmp_path / "check.txt"
    report.write_text("Passed, the last time")
    with pytest.raises(tools.BuildError, match="no report"):
        freezing.check(Path("window"), Path("command line"), report, lambda *command: "")


@pytest.mark.parametrize(
    ("path", "is_needed"),
    [
        (r"PySide6\opengl32sw.dll", False),
        (r"PySide6\translations\qtbase_de.qm", False),
        (r"PySide6\translations\qtbase_zh_CN.qm", True),
        (r"PySide6\plugins\platforms\qwindows.dll", True),
        (r"PySide6\plugins\platforms\qoffscreen.dll", True),
        (r"PySide6\plugins\iconengines\qsvgicon.dll", True),
        ("PySide6/Qt/plugins/platforms/libqxcb.so", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6/Qt/plugins/imageformats/libqsvg.so", True),
        ("PySide6/Qt/plugins/platforminputcontexts/libibusplatforminputcontextplugin.so", True),
        ("sklearn/tree/tests/data.npz", False),
    ],
)
def test_only_unused_files_are_left_out(path, is_needed):
    assert contents.is_needed(path) == is_needed


def test_no_resource_is_left_out():
    paths = [str(path.relative_to(FOLDER.parent)) for path in FOLDER.rglob("*")]
    assert [path for path in paths if not contents.is_needed(path)] == []


def test_licences_are_those_of_the_bundled_packages(tmp_path):
    distributions = [metadata.distribution(name) for name in ("polib", "pytest")]
    bundled = {Path(distributions[0].locate_file("polib.py"))}
    licences.write(tmp_path, licences.python_packages(bundled, distributions))
    assert {path.name for path in tmp_path.iterdir()} == {"README.txt", "polib"}
    assert f"polib {distributions[0].version}: MIT" in (tmp_path / "README.txt").read_text(encoding="utf-8")
    assert "Permission is hereby granted" in (tmp_path / "polib" / "LICENSE").read_text(encoding="utf-8")


def test_uninstalling_names_each_file_and_removes_folders_only_when_empty(frozen):
    assert nsis.removal_script(frozen).splitlines() == [
        r'Delete "$INSTDIR\tractiondiag"',
        r'Delete "$INSTDIR\_internal\fonts\a$$b.ttc"',
        r'RMDir "$INSTDIR\_internal\fonts"',
        r'RMDir "$INSTDIR\_internal"',
    ]


def test_only_the_portable_zip_has_a_data_folder(frozen, tmp_path):
    archives.write_portable_zip(frozen, tmp_path / "portable.zip")
    with zipfile.ZipFile(tmp_path / "portable.zip") as archive:
        archive.extractall(tmp_path / "stick")
    assert (tmp_path / "stick" / "TractionDiag" / "tractiondiag").read_bytes() == b"program"
    assert (tmp_path / "stick" / "TractionDiag" / "TractionDiag data").is_dir()
    assert not (frozen / "TractionDiag data").exists()


@on_linux
def test_the_linux_archive_keeps_programs_runnable_and_its_checksum_holds(frozen, tmp_path):
    linux.add_desktop_entry(frozen)
    archives.write_tar(frozen, tmp_path / "linux.tar.gz")
    archives.write_checksum(tmp_path / "linux.tar.gz")
    with tarfile.open(tmp_path / "linux.tar.gz") as archive:
        runnable = {member.name for member in archive if member.isfile() and member.mode & 0o111}
    assert runnable == {"TractionDiag/tractiondiag", "TractionDiag/add-to-menu.sh"}
    verdict = tools.run(shutil.which("sha256sum"), "--check", "linux.tar.gz.sha256", folder=tmp_path)
    assert verdict.startswith("linux.tar.gz")


@on_linux
def test_the_menu_entry_points_at_the_folder_whatever_its_name(frozen, tmp_path):
    linux.add_desktop_entry(frozen)
    subprocess.run([frozen / "add-to-menu.sh"], env=os.environ | {"XDG_DATA_HOME": str(tmp_path)}, check=True)
    lines = (tmp_path / "applications" / "tractiondiag.desktop").read_text(encoding="utf-8").splitlines()
    assert [line for line in lines if line.startswith(("Exec", "Icon"))] == [
        rf'Exec="{tmp_path}/检修 100%% \\$hop/TractionDiag/tractiondiag" %f',
        f"Icon={frozen}/tractiondiag.svg",
    ]
