"""A diagnosis with all that its report shows, so that it can be reprinted after the recording has gone."""

from msgspec import Struct

from tractiondiag_core.charts.trace import Sketch
from tractiondiag_core.findings import Verdict
from tractiondiag_core.signals.bearing import wording as bearing_wording
from tractiondiag_core.signals.bearing.diagnosis import BearingDiagnosis
from tractiondiag_core.signals.notices import Notice

SignalDiagnosis = BearingDiagnosis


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

    @property
    def verdict(self) -> Verdict:
        return self.diagnosis.verdict


SPECTRUM, ENVELOPE = "spectrum", "envelope"


def finding(diagnosis: SignalDiagnosis) -> str:
    return bearing_wording.finding(diagnosis)


def next_step(diagnosis: SignalDiagnosis) -> str:
    return bearing_wording.next_step(diagnosis)
