"""From a vibration channel to a verdict on the bearing."""

import numpy as np

from tractiondiag_core.findings import Verdict
from tractiondiag_core.progress import Progress, unwatched
from tractiondiag_core.signals.bearing.diagnosis import (
    BearingDiagnosis,
    BearingFault,
    EnvelopeSpectrum,
    Evidence,
    Line,
    Severity,
)
from tractiondiag_core.signals.bearing.geometry import Orders
from tractiondiag_core.signals.levels import levels_of
from tractiondiag_core.signals.quality import Flaw, FlawKind, sensor_flaws
from tractiondiag_core.signals.recording import Channel


def diagnose_bearing(
    channel: Channel,
    rpm: float | None,
    orders: Orders | None,
    speed: Channel | None = None,
    progress: Progress = unwatched,
) -> tuple[BearingDiagnosis, EnvelopeSpectrum | None]:
    flaws = sensor_flaws(channel) if channel.rate_hz else (Flaw(FlawKind.NO_RATE, channel.name, 0.0),)
    levels = levels_of(channel.values, channel.rate_hz, channel.unit)
    none = BearingFault.NONE
    if flaws or not (channel.rate_hz and rpm and orders):
        return BearingDiagnosis(Verdict.NOT_JUDGED, none, None, flaws, levels, rpm, orders, (), None, 0.0, 0), None
    values = channel.values[-(1 << 20) :]
    phases = np.exp(1j * np.angle(np.fft.rfft(values)))
    envelope = np.abs(np.fft.ifft(phases, len(values))) ** 2
    step = channel.rate_hz / len(values)
    power = np.abs(np.fft.rfft(envelope - envelope.mean()))[: int(orders.bpfi * rpm / 15 / step)] ** 2
    db = (10 * np.log10(power / np.median(power) + 1e-3)).astype(np.float32)
    hz = np.arange(len(db)) * step
    evidence = []
    for fault, order in zip(
        list(BearingFault)[1:5], (orders.bpfo, orders.bpfi, 2 * orders.bsf, orders.ftf), strict=True
    ):
        nominal = order * rpm / 60
        peaks = [
            int(np.argmax(np.where(abs(hz - k * nominal) < 0.02 * k * nominal + step, db, -99))) for k in (1, 2, 3)
        ]
        lines = tuple(Line(at * step, float(db[at]), k, 0) for k, at in enumerate(peaks, 1))
        evidence.append(Evidence(fault, nominal, lines[0].frequency_hz, float(db[peaks].mean()), 12.0, lines))
    best = max(evidence, key=lambda item: item.margin_db)
    found = best.margin_db > 0
    verdict, fault, severity = (Verdict.ACT, best.fault, Severity.MODERATE) if found else (Verdict.NORMAL, none, None)
    impacts, days = (best.frequency_hz, 7) if found else (None, 180)
    diagnosis = BearingDiagnosis(
        verdict, fault, severity, (), levels, rpm, orders, tuple(evidence), impacts, 1 / step, days
    )
    return diagnosis, EnvelopeSpectrum(step, db)
