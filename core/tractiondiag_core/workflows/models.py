"""The models that belong to a workspace, in a folder beside it, and which of them is in use."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from tractiondiag_core.errors import FileError
from tractiondiag_core.files import file_name, make_folder, move_file
from tractiondiag_core.formats.model_file import SUFFIX
from tractiondiag_core.formats.oil_models import read_depot_model, read_model_card, read_outlook, write_depot_model
from tractiondiag_core.history.standing import Status
from tractiondiag_core.history.workspace import Action, Workspace
from tractiondiag_core.oil.model.card import ModelCard
from tractiondiag_core.oil.model.depot_model import DepotModel
from tractiondiag_core.oil.model.outlook import Outlook

_IN_USE_SETTING = "oil_model"

_log = logging.getLogger(__name__)


class Shelved(NamedTuple):
    path: Path
    card: ModelCard
    is_in_use: bool


def model_folder(workspace: Workspace) -> Path:
    return workspace.path.with_name(f"{workspace.path.stem}-models")


def outlook_path(workspace: Workspace) -> Path:
    return model_folder(workspace) / f"outlook{SUFFIX}"


def shelved_models(workspace: Workspace) -> list[Shelved]:
    """Newest first."""
    in_use, found = path_in_use(workspace), []
    for path in model_folder(workspace).glob(f"oil_*{SUFFIX}"):
        try:
            found.append(Shelved(path, read_model_card(path), path == in_use))
        except FileError as error:
            _log.warning("A model is not listed: %s", error)
    return sorted(found, key=lambda each: each.path.stat().st_mtime_ns, reverse=True)


def shelve(workspace: Workspace, model: DepotModel) -> Path:
    """Keep a model, and put it to use if it has earned that."""
    make_folder(folder := model_folder(workspace))
    names = (folder / f"oil_{file_name(model.card.name)}_{number}{SUFFIX}" for number in count(1))
    write_depot_model(path := next(name for name in names if not name.exists()), model)
    if model.card.beats_trivial and (workspace.is_example or not model.card.is_example):
        use_model(workspace, path)
    return path


def import_model(workspace: Workspace, path: Path) -> Path:
    return shelve(workspace, read_depot_model(path))


def use_model(workspace: Workspace, path: Path | None) -> None:
    with workspace.changing(Action.CORRECT) as pen:
        pen.set_setting(_IN_USE_SETTING, path.name if path else "")


def discard_model(workspace: Workspace, path: Path) -> None:
    """Into a folder of its own, since it may have come from records that are not here to train it again."""
    if path == path_in_use(workspace):
        use_model(workspace, None)
    make_folder(discarded := path.parent / "discarded")
    move_file(path, discarded / f"{path.stem}_{path.stat().st_mtime_ns}{SUFFIX}")


def path_in_use(workspace: Workspace) -> Path | None:
    with workspace.reading() as ledger:
        name = ledger.setting(_IN_USE_SETTING)
    path = model_folder(workspace) / Path(name or "").name
    return path if path.is_file() else None  # a backup restored on another laptop names a model that is not there


def model_in_use(workspace: Workspace) -> DepotModel | None:
    path = path_in_use(workspace)
    return _load(path, path.stat().st_mtime_ns) if path else None


@lru_cache(maxsize=2)
def _load(path: Path, modified: int) -> DepotModel:
    return read_depot_model(path)


def load_outlook(workspace: Workspace) -> Outlook | None:
    return read_outlook(path) if (path := outlook_path(workspace)).exists() else None


def with_outlook(workspace: Workspace, statuses: Sequence[Status]) -> list[Status] | None:
    """The statuses with their coming flags, or `None` where no outlook beats “the same as today”."""
    outlook = load_outlook(workspace)
    if outlook is None or not outlook.card.beats_today:
        return None
    coming = outlook.coming_flags([status.margins for status in statuses])
    return [structs.replace(status, outlook=flags) for status, flags in zip(statuses, coming, strict=True)]
