"""From the channels to the diagnosis."""

from collections.abc import Mapping

import numpy as np

from tractiondiag_core.findings import Verdict
from tractiondiag_core.progress import Progress, unwatched
from tractiondiag_core.signals.drive.cycles import cycles_of
from tractiondiag_core.signals.drive.diagnosis import CURRENTS, DriveDiagnosis, DriveTraces, Unchecked
from tractiondiag_core.signals.drive.rotation import usual_period
from tractiondiag_core.signals.drive.sampling import Grid
from tractiondiag_core.signals.drive.switches import open_switches
from tractiondiag_core.signals.drive.traces import traces_of
from tractiondiag_core.signals.quality import Flaw, FlawKind
from tractiondiag_core.signals.recording import Channel


def diagnose_drive(
    channels: Mapping[str, Channel], progress: Progress = unwatched
) -> tuple[DriveDiagnosis, DriveTraces | None]:
    measured = [channels[role] for role in CURRENTS if role in channels]
    if len(measured) < 2:
        return DriveDiagnosis(Verdict.NOT_JUDGED, (), (), (Unchecked.ONE_CURRENT,), None, 0), None
    if flaws := tuple(Flaw(FlawKind.NO_RATE, each.name, 0.0) for each in measured if not each.rate_hz):
        return DriveDiagnosis(Verdict.NOT_JUDGED, (), flaws, (), None, 0), None
    grid = Grid.shared_by(measured)
    if not (period := usual_period(grid.sample(measured))):
        return DriveDiagnosis(Verdict.NOT_JUDGED, (), (), (Unchecked.NO_CURRENT,), None, 0), None
    factor = max(int(period / 64), 1)
    grid = grid.coarser(factor)
    rows = grid.sample(measured)
    if len(rows) == 2:
        rows = np.insert(rows, [role in channels for role in CURRENTS].index(False), -rows.sum(axis=0), axis=0)
    cycles = cycles_of(rows, grid, period / factor)
    found = tuple(open_switches(cycles))
    verdict, hz = Verdict.ACT if found else Verdict.NORMAL, float(1 / np.median(cycles.periods_s))
    traces = traces_of(cycles, len(measured) == 3, None, found[0].onset_s if found else None)
    return DriveDiagnosis(verdict, found, (), (Unchecked.NO_DC_VOLTAGES,), hz, 0 if found else 180), traces
