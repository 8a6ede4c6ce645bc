"""Diagnosing what a recording holds: its drive, and each of its bearings."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from msgspec import structs

from tractiondiag_core import __version__
from tractiondiag_core.charts.trace import Sketch, Trace, sketch
from tractiondiag_core.errors import BadValue
from tractiondiag_core.i18n import _
from tractiondiag_core.progress import Progress, part, unwatched
from tractiondiag_core.signals import spectra
from tractiondiag_core.signals.drive.diagnose import diagnose_drive
from tractiondiag_core.signals.drive.diagnosis import DriveDiagnosis, DriveTraces, Unchecked
from tractiondiag_core.signals.model.signal_model import VIBRATION, Observation, SignalModel
from tractiondiag_core.signals.recording import Channel
from tractiondiag_core.signals.result import (
    DRIVE,
    ENVELOPE,
    PATH_AFTER,
    PATH_BEFORE,
    SCORE,
    SPECTRUM,
    SignalResult,
    Source,
)
from tractiondiag_core.signals.roles import CURRENT_ROLES, DRIVE_ROLES, Role, is_phase_current
from tractiondiag_core.signals.statistics import statistics_of
from tractiondiag_core.workflows.recordings import OpenRecording, Setup, trace_of, within

ModelFinder = Callable[[str, bool], SignalModel | None]  # for a job, and whether the recording is simulated

MOST_DIAGNOSED_CHANNELS = 32
_DETAIL_CYCLES = 4


def no_model(job: str, is_simulated: bool) -> None:
    """The physical diagnosis stands alone."""


def observations(opened: OpenRecording, setup: Setup) -> list[Observation]:
    """The drive, if the recording has currents, and then each vibration channel."""
    by_role = _channels_by_role(opened, setup)
    is_simulated, speed = opened.recording.is_simulated, _shaft_speed(by_role[Role.SPEED])
    rpm = setup.rpm or (_mean_rpm(speed) if speed and by_role[Role.VIBRATION] else None) or opened.recording.rpm
    orders = setup.bearing.orders if setup.bearing else None
    drive = {role.value: by_role[role][0] for role in DRIVE_ROLES if by_role[role]}
    found = [Observation(drive, None, None, is_simulated)] if any(by_role[role] for role in CURRENT_ROLES) else []
    return found + [Observation({VIBRATION: each}, rpm, orders, is_simulated) for each in by_role[Role.VIBRATION]]


def diagnose_recording(
    opened: OpenRecording, setup: Setup, progress: Progress = unwatched, model_for: ModelFinder = no_model
) -> list[SignalResult]:
    found, results = observations(opened, setup), []
    for done, seen in enumerate(found):
        step, is_bearing = part(progress, done / len(found), (done + 1) / len(found)), VIBRATION in seen.channels
        physics = part(step, 0, 0.7)
        result = (
            _bearing_result(opened, setup, seen, physics)
            if is_bearing
            else _drive_result(opened, seen.channels, physics)
        )
        if model := model_for("bearing" if is_bearing else "drive", seen.is_simulated):
            opinion, scores = model.opinion(seen, part(step, 0.7, 1))
            plots = {**result.plots, SCORE: sketch(SCORE, "", scores, points=4000)} if scores else result.plots
            result = structs.replace(result, opinion=opinion, plots=plots)
        results.append(result)
    return results


def _channels_by_role(opened: OpenRecording, setup: Setup) -> dict[Role, list[Channel]]:
    channels = [within(channel, setup.span_s) for channel in opened.at_rate(setup.rate_hz).channels]
    by_role = {role: [each for each in channels if setup.roles.get(each.name) is role] for role in Role}
    _check(by_role)
    return by_role


def _check(by_role: Mapping[Role, list[Channel]]) -> None:
    if len(by_role[Role.VIBRATION]) > MOST_DIAGNOSED_CHANNELS:
        message = _("At most {most} vibration channels are diagnosed at once. Say which to use.")
        raise BadValue(message.format(most=MOST_DIAGNOSED_CHANNELS))
    if doubled := [role for role in DRIVE_ROLES if len(by_role[role]) > 1]:
        raise BadValue(_("More than one channel is taken for {role}. Say which to use.").format(role=doubled[0].value))


def _bearing_result(opened: OpenRecording, setup: Setup, seen: Observation, progress: Progress) -> SignalResult:
    from tractiondiag_core.signals.bearing.diagnose import diagnose_bearing  # scipy would slow the start

    channel, speed = seen.channels[VIBRATION], _shaft_speed(_channels_by_role(opened, setup)[Role.SPEED])
    diagnosis, envelope = diagnose_bearing(channel, seen.rpm, seen.orders, speed, progress)
    plots: dict[str, Sketch] = {}
    if envelope:
        plots[ENVELOPE] = sketch(channel.name, "dB", Trace(envelope.levels_db, 0, envelope.step_hz), points=4000)
    if channel.rate_hz and len(channel.values) >= spectra.SHORTEST:
        spectrum = spectra.spectrum(channel.values, channel.rate_hz)
        plots[SPECTRUM] = sketch(channel.name, "dB", Trace(spectrum.levels_db, 0, spectrum.step_hz))
    bearing = setup.bearing.name if setup.bearing else ""
    return SignalResult(
        __version__, _source(opened, channel), channel.name, diagnosis, (_waveform(channel),), plots, bearing
    )


def _shaft_speed(speeds: list[Channel]) -> Channel | None:
    """The train's speed shows how the shaft's varies, but only the shaft's own says what it is."""
    return min(speeds, key=lambda speed: _mean_rpm(speed) is None, default=None)


def _mean_rpm(speed: Channel) -> float | None:
    """Only from a channel that says it is in revolutions a minute."""
    is_rpm = any(word in f"{speed.name} {speed.unit}".casefold() for word in ("rpm", "r/min", "1/min"))
    statistics = statistics_of(speed.values) if is_rpm else None
    return abs(statistics.mean) if statistics else None


def _drive_result(opened: OpenRecording, channels: Mapping[str, Channel], progress: Progress) -> SignalResult:
    diagnosis, traces = diagnose_drive(channels, progress)
    read = {each.name for each in channels.values()}
    if unread := tuple(
        each.name for each in opened.recording.channels if is_phase_current(each) and each.name not in read
    ):
        diagnosis = structs.replace(
            diagnosis, unchecked=(*diagnosis.unchecked, Unchecked.OTHER_CURRENTS), unread=unread
        )
    # Findings name sensors by their role, so each plot shows its role where that is not its name.
    named = [
        replace(each, name=role if each.name.casefold() == role else f"{role} ({each.name})")
        for role, each in channels.items()
    ]
    return SignalResult(
        __version__,
        _source(opened, named[0]),
        DRIVE,
        diagnosis,
        tuple(map(_waveform, named)),
        _drive_plots(traces) if traces else {},
        details=_around_onset(diagnosis, named),
    )


def _drive_plots(traces: DriveTraces) -> dict[str, Sketch]:
    plots = {
        name: sketch(name, "", Trace(values, traces.start_s, traces.step_s)) for name, values in traces.series.items()
    }
    for name, path in ((PATH_BEFORE, traces.path_before), (PATH_AFTER, traces.path_after)):
        if path is not None and (points := np.column_stack(path).ravel()).size:
            plots[name] = sketch(name, "", Trace(points, 0, 1), points=len(points))
    return plots


def _around_onset(diagnosis: DriveDiagnosis, channels: list[Channel]) -> tuple[Sketch, ...]:
    """A few cycles, since the waveforms of a whole recording print as solid bands."""
    if not (diagnosis.findings and diagnosis.fundamental_hz):
        return ()
    onset, reach = min(finding.onset_s for finding in diagnosis.findings), _DETAIL_CYCLES / diagnosis.fundamental_hz
    return tuple(_waveform(within(channel, (onset - reach, onset + reach))) for channel in channels)


def _waveform(channel: Channel) -> Sketch:
    return sketch(channel.name, channel.unit, trace_of(channel))


def _source(opened: OpenRecording, channel: Channel) -> Source:
    span = (channel.start_s, channel.start_s + channel.duration_s) if channel.duration_s else None
    return Source(opened.path.name, channel.rate_hz, span, opened.recording.notices, opened.recording.is_simulated)
