"""From a vibration channel to a verdict on the bearing."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from scipy import fft

from tractiondiag_core.errors import BadValue
from tractiondiag_core.findings import Verdict
from tractiondiag_core.i18n import _
from tractiondiag_core.progress import Progress, tracked, unwatched
from tractiondiag_core.signals.bearing.choice import best_of_each_place, explanation
from tractiondiag_core.signals.bearing.diagnosis import BearingDiagnosis, BearingFault, EnvelopeSpectrum, Severity
from tractiondiag_core.signals.bearing.envelope import envelopes_of
from tractiondiag_core.signals.bearing.fitness import are_bearable, fastest_order, flaws_of
from tractiondiag_core.signals.bearing.geometry import Orders, check_orders
from tractiondiag_core.signals.bearing.patterns import Shape
from tractiondiag_core.signals.bearing.search import DEEP, Match, Search
from tractiondiag_core.signals.levels import levels_of
from tractiondiag_core.signals.quality import stuck_stretches
from tractiondiag_core.signals.recording import Channel, Samples

STRETCH_S = 12.0  # over a longer time, slip and drift smear the lines by more than the finer resolution gains
STRETCH_TURNS = 60
LONGEST_STRETCH = 1 << 22
MOST_STRETCHES = 12
FASTEST_UNKNOWN_HZ = 600.0  # of impacts, where speed or bearing is not known

CLEAR_DB = 5.0
SEVERE_PEAKEDNESS = 6.0  # of the whole spectrum's envelope; three times that of noise
RETEST_DAYS = {None: 180, Severity.SLIGHT: 30, Severity.MODERATE: 7, Severity.SEVERE: 1}


@dataclass(frozen=True, eq=False)
class _Findings:
    """Of one stretch."""

    places: list[Match]
    any_rate: Match
    best: Match
    step_hz: float
    peakedness: float


def diagnose_bearing(
    channel: Channel,
    rpm: float | None,
    orders: Orders | None,
    speed: Channel | None = None,
    progress: Progress = unwatched,
) -> tuple[BearingDiagnosis, EnvelopeSpectrum | None]:
    """The channel is evenly sampled. `speed` is a recorded speed in any unit, and serves only to check steadiness."""
    if orders:
        check_orders(orders)
    if rpm is not None and not math.isfinite(rpm):
        raise BadValue(_("The speed must be a number."))
    rpm = None if rpm is None else abs(float(rpm))  # the sign is the direction of travel
    progress(0.0)
    flaws = flaws_of(channel, rpm, orders, speed)
    has_values = np.isfinite(channel.values).any()
    levels = levels_of(channel.values, channel.rate_hz, channel.unit) if has_values else None
    unjudged = BearingDiagnosis(
        Verdict.NOT_JUDGED, BearingFault.NONE, None, flaws, levels, rpm, orders, (), None, 0.0, 0
    )
    if not channel.rate_hz or not are_bearable(flaws):
        return unjudged, None
    stretches = _stretches(channel.values, channel.rate_hz, rpm)
    examined = [
        _examined(stretch, channel.rate_hz, rpm, orders, len(stretches))
        for stretch in tracked(stretches, progress, every=1)
    ]
    findings = max(examined, key=lambda findings: findings.best.margin_db)
    analysed_s = min(len(channel.values), sum(map(len, stretches))) / channel.rate_hz
    levels_db = 10 * np.log10(np.maximum(findings.best.ratios, np.float32(0.01)))
    return _judged(replace(unjudged, analysed_s=analysed_s), findings), EnvelopeSpectrum(findings.step_hz, levels_db)


def _stretches(values: Samples, rate_hz: float, rpm: float | None) -> list[Samples]:
    """Spread from the start to the very end, leaving out those that are mostly missing."""
    longest = min(LONGEST_STRETCH, int(rate_hz * max(STRETCH_S, STRETCH_TURNS * 60 / rpm if rpm else 0)))
    count = math.ceil(len(values) / longest)
    length = fft.prev_fast_len(min(longest, len(values)), real=True)
    starts = np.linspace(len(values) - length, 0, min(count, MOST_STRETCHES), dtype=int)
    stretches = [values[start : start + length] for start in starts]
    present = [np.count_nonzero(np.isfinite(_usable(stretch))) for stretch in stretches]
    return [stretch for stretch, count in zip(stretches, present, strict=True) if count >= max(present) / 2]


def _usable(stretch: Samples) -> Samples:
    usable = np.where(np.isfinite(stretch), stretch, np.nan).astype(np.float32, copy=False)
    for start, stop in stuck_stretches(stretch):
        usable[start:stop] = np.nan
    return usable


def _examined(stretch: Samples, rate_hz: float, rpm: float | None, orders: Orders | None, count: int) -> _Findings:
    shaft_hz = rpm / 60 if rpm else None
    fastest_hz = fastest_order(orders) * shaft_hz if orders and shaft_hz else FASTEST_UNKNOWN_HZ
    narrowest_hz = max(3 * fastest_hz if orders and shaft_hz else 0, rate_hz / 64, 500)
    envelopes = envelopes_of(_usable(stretch), rate_hz, min(4.2 * fastest_hz, rate_hz / 2), narrowest_hz)
    search = Search(envelopes, shaft_hz, count)
    places = best_of_each_place(search.places(orders)) if orders and shaft_hz else []
    any_rate = search.any_rate()
    return _Findings(places, any_rate, explanation(places, any_rate), envelopes.step_hz, float(envelopes.peakedness[0]))


def _judged(diagnosis: BearingDiagnosis, findings: _Findings) -> BearingDiagnosis:
    best = findings.best
    shown = findings.places
    if best.margin_db <= 0:
        if not shown:
            return diagnosis
        evidence = tuple(match.evidence for match in shown)
        return replace(diagnosis, verdict=Verdict.NORMAL, evidence=evidence, retest_days=RETEST_DAYS[None])
    severity = _severity(best, findings.peakedness)
    is_placed = best is not findings.any_rate
    return replace(
        diagnosis,
        verdict=Verdict.ACT if is_placed and severity is not Severity.SLIGHT else Verdict.WATCH,
        fault=best.evidence.fault,
        severity=severity,
        evidence=tuple(match.evidence for match in (shown if is_placed else [*shown, best])),
        impacts_hz=best.evidence.frequency_hz,
        retest_days=RETEST_DAYS[severity],
    )


def _severity(match: Match, peakedness: float) -> Severity:
    if match.shape is Shape.BURSTS or match.depth < DEEP or match.margin_db < CLEAR_DB:
        return Severity.SLIGHT
    return Severity.SEVERE if peakedness >= SEVERE_PEAKEDNESS else Severity.MODERATE
