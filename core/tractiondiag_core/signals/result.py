"""A diagnosis with all that its report shows, so that it can be reprinted after the recording has gone."""

from msgspec import Struct

from tractiondiag_core.charts.trace import Sketch
from tractiondiag_core.findings import Verdict
from tractiondiag_core.i18n import _
from tractiondiag_core.signals.bearing import wording as bearing_wording
from tractiondiag_core.signals.bearing.diagnosis import BearingDiagnosis
from tractiondiag_core.signals.drive import wording as drive_wording
from tractiondiag_core.signals.drive.diagnosis import DriveDiagnosis
from tractiondiag_core.signals.notices import Notice

SignalDiagnosis = BearingDiagnosis | DriveDiagnosis

DRIVE = ""  # the subject of a drive's result, which rests on several channels
SPECTRUM, ENVELOPE, PATH_BEFORE, PATH_AFTER = "spectrum", "envelope", "path_before", "path_after"


class Source(Struct, frozen=True):
    file_name: str
    rate_hz: float | None
    span_s: tuple[float, float] | None  # the part that was diagnosed; unknown without a rate
    notices: tuple[Notice, ...]
    is_simulated: bool


class SignalResult(Struct, frozen=True, omit_defaults=True):
    program_version: str
    source: Source
    subject: str  # the channel that was diagnosed
    diagnosis: SignalDiagnosis
    waveforms: tuple[Sketch, ...]
    plots: dict[str, Sketch]  # further traces, by what they are
    bearing: str = ""
    details: tuple[Sketch, ...] = ()  # the waveforms around a fault's onset

    @property
    def subject_label(self) -> str:
        return self.subject or _("Drive")

    @property
    def verdict(self) -> Verdict:
        return self.diagnosis.verdict


def finding(diagnosis: SignalDiagnosis) -> str:
    return (
        drive_wording.finding(diagnosis)
        if isinstance(diagnosis, DriveDiagnosis)
        else bearing_wording.finding(diagnosis)
    )


def next_step(diagnosis: SignalDiagnosis) -> str:
    return (
        drive_wording.next_step(diagnosis)
        if isinstance(diagnosis, DriveDiagnosis)
        else bearing_wording.next_step(diagnosis)
    )
