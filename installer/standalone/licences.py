"""The licences of everything bundled. It runs in the Python that is being frozen."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_NOT_TEXT = {".py", ".pyc", ".pyi"}
_INTRODUCTION = """\
TractionDiag is distributed with the software below. Each folder here holds one part's licence texts.
本程序随附下列第三方软件，各自的许可证文本见本目录下的同名文件夹。

Qt, PySide6, npTDMS and libsndfile (with soundfile) are used unchanged under the LGPL. They are separate files in
_internal, which you may replace. Their makers publish the source code of these versions.

"""


class Component(NamedTuple):
    name: str
    version: str
    licence: str
    texts: dict[str, Path]


def write(folder: Path, components: Iterable[Component]) -> None:
    lines = []
    for name, version, licence, texts in sorted(components, key=lambda component: component.name.lower()):
        for title, source in texts.items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name / title)
        lines.append(f"{name} {version}".strip() + f": {licence or 'see its folder'}\n")
    (folder / "README.txt").write_text(_INTRODUCTION + "".join(lines), encoding="utf-8")


def bundled(sources: set[Path], assets: Path) -> Iterator[Component]:
    """The components that these files come from."""
    yield from python_packages(sources, metadata.distributions())
    yield from _conda_packages(sources)
    yield from _debian_packages(sources)
    base = Path(sys.base_prefix)
    places = (base / "LICENSE.txt", base / "LICENSE_PYTHON.txt", Path(json.__file__).parents[1] / "LICENSE.txt")
    yield Component("Python", sys.version.split()[0], "PSF-2.0", _named(place for place in places if place.is_file()))
    qt_version = metadata.version("PySide6-Essentials")
    yield Component("Qt", qt_version, "LGPL-3.0", _named([assets / "LGPL-3.txt", assets / "GPL-3.txt"]))
    font_texts = _named([assets / "wqy-microhei-copyright.txt", assets / "Apache-2.0.txt"])
    yield Component("WenQuanYi Micro Hei", "", "Apache-2.0", font_texts)


def python_packages(sources: set[Path], distributions: Iterable[metadata.Distribution]) -> Iterator[Component]:
    for distribution in distributions:
        files = {file: Path(str(file.locate())) for file in distribution.files or ()}
        if distribution.name == "tractiondiag" or sources.isdisjoint(files.values()):
            continue
        texts = {
            re.sub(r"^.*?\.dist-info-(licenses-)?", "", "-".join(file.parts)): path
            for file, path in files.items()
            if _LICENCE_FILE.search(str(file)) and file.suffix not in _NOT_TEXT and path.is_file()
        }
        # Some wheels state their terms, or those of their fonts, only in their description.
        texts |= _named(path for path in files.values() if path.name == "METADATA")
        yield Component(distribution.name, distribution.version, _licence_name(distribution), texts)


def _licence_name(distribution: metadata.Distribution) -> str:
    def field(name: str) -> list[str]:
        return distribution.metadata.get_all(name) or []

    one_liners = [text for text in field("License") if "\n" not in text]
    classified = [text.split(" :: ")[-1] for text in field("Classifier") if text.startswith("License ::")]
    return ", ".join(field("License-Expression") or one_liners or classified)


def _conda_packages(sources: set[Path]) -> Iterator[Component]:
    """The libraries of a Python from conda-forge, whose licence texts stay in its package cache."""
    base = Path(sys.base_prefix)
    for path in base.glob("conda-meta/*.json"):
        record = json.loads(path.read_text(encoding="utf-8"))
        if record["name"] != "python" and any(base / file in sources for file in record["files"] if ".dll" in file):
            texts = Path(record.get("extracted_package_dir", base), "info", "licenses").rglob("*")
            yield Component(record["name"], record["version"], record["license"], _named(filter(Path.is_file, texts)))


def _debian_packages(sources: set[Path]) -> Iterator[Component]:
    patterns = [f"*/{path.parent.name}/{path.name}" for path in sources if path.match("*-linux-gnu/*.so*")]
    if patterns and shutil.which("dpkg-query"):
        owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
        for name in {line.split(":")[0] for line in owners.splitlines()}:
            if (text := Path("/usr/share/doc", name, "copyright")).is_file():
                yield Component(name, "", "", {"copyright.txt": text})


def _named(paths: Iterable[Path]) -> dict[str, Path]:
    return {path.name: path for path in paths}
