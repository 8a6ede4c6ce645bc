"""The example fleet's own workspace."""

import datetime
from contextlib import suppress
from pathlib import Path

from tractiondiag_core.files import replacing
from tractiondiag_core.history.database import UnusableWorkspace
from tractiondiag_core.history.intake import OnDifference, apply_intake
from tractiondiag_core.history.intake_plan import plan_intake
from tractiondiag_core.history.records import fingerprint
from tractiondiag_core.history.workspace import EXAMPLE_SETTING, Action, Workspace
from tractiondiag_core.i18n import _
from tractiondiag_core.oil.limits import built_in_limits
from tractiondiag_core.progress import Progress, unwatched
from tractiondiag_core.simulate.fleet import example_fleet


def open_example_workspace(path: Path, today: datetime.date, progress: Progress = unwatched) -> Workspace:
    """Made on first use, and again if it has become unusable: nothing real is in it."""
    with suppress(UnusableWorkspace):
        (workspace := Workspace(path, create=False)).verify()
        return workspace
    tests, events = example_fleet(today)
    with replacing(path) as temporary, Workspace(temporary).changing(Action.IMPORT, _("Example data")) as pen:
        pen.set_setting(EXAMPLE_SETTING, "yes")
        for event in events:
            pen.put(fingerprint(event), event)
        apply_intake(pen, plan_intake(pen, tests, unwatched), built_in_limits(), OnDifference.ADD, progress)
    return Workspace(path)
