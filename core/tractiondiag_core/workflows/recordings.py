"""Opening a recording, and diagnosing what is in it."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tractiondiag_core import __version__
from tractiondiag_core.charts.trace import Sketch, Trace, sketch
from tractiondiag_core.errors import BadValue
from tractiondiag_core.formats.recordings import read_recording
from tractiondiag_core.i18n import _, listed
from tractiondiag_core.progress import Progress, part, unwatched
from tractiondiag_core.signals import spectra
from tractiondiag_core.signals.bearing_types import Bearing
from tractiondiag_core.signals.recording import Channel, Recording
from tractiondiag_core.signals.result import ENVELOPE, SPECTRUM, SignalResult, Source
from tractiondiag_core.signals.roles import Role
from tractiondiag_core.signals.timebase import evened, with_rate

MOST_DIAGNOSED_CHANNELS = 32


@dataclass(frozen=True)
class Setup:
    """What the user says about a recording. Where he says nothing, the file speaks."""

    roles: Mapping[str, Role] = field(default_factory=dict)
    rate_hz: float | None = None
    rpm: float | None = None
    bearing: Bearing | None = None
    span_s: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class OpenRecording:
    path: Path
    recording: Recording  # evenly sampled
    date: datetime.date

    def at_rate(self, rate_hz: float | None) -> Recording:
        return with_rate(self.recording, rate_hz) if rate_hz else self.recording

    def channel_named(self, name: str) -> Channel:
        """By its name, or else by its number from 1."""
        channels = self.recording.channels
        by_name = {str(number): each for number, each in enumerate(channels, start=1)}
        by_name |= {each.name.casefold(): each for each in channels} | {each.name: each for each in channels}
        if channel := by_name.get(name) or by_name.get(name.casefold()):
            return channel
        names = listed((each.name for each in channels), at_most=12)
        raise BadValue(_("There is no channel “{name}”. The channels are {names}.").format(name=name, names=names))


def open_recording(path: Path, progress: Progress = unwatched) -> OpenRecording:
    recording = evened(read_recording(path, progress))
    return OpenRecording(path, recording, recording.date or datetime.date.fromtimestamp(path.stat().st_mtime))


def trace_of(channel: Channel, progress: Progress = unwatched) -> Trace:
    """Over seconds, or over sample numbers while the rate is unknown."""
    return Trace(channel.values, channel.start_s, 1 / (channel.rate_hz or 1), progress)


def within(channel: Channel, span_s: tuple[float, float] | None) -> Channel:
    if span_s is None:
        return channel
    rate = channel.rate_hz or 1
    first, last = (min(max(round((end - channel.start_s) * rate), 0), len(channel.values) - 1) for end in span_s)
    return replace(channel, values=channel.values[first : last + 1], start_s=channel.start_s + first / rate)


def diagnose_recording(opened: OpenRecording, setup: Setup, progress: Progress = unwatched) -> list[SignalResult]:
    """A result for each vibration channel, in file order."""
    channels = [within(channel, setup.span_s) for channel in opened.at_rate(setup.rate_hz).channels]
    vibrations = [channel for channel in channels if setup.roles.get(channel.name) is Role.VIBRATION]
    if len(vibrations) > MOST_DIAGNOSED_CHANNELS:
        message = _("At most {most} vibration channels are diagnosed at once. Say which to use.")
        raise BadValue(message.format(most=MOST_DIAGNOSED_CHANNELS))
    speed = next((channel for channel in channels if setup.roles.get(channel.name) is Role.SPEED), None)
    return [
        _bearing_result(
            opened, setup, channel, speed, part(progress, done / len(vibrations), (done + 1) / len(vibrations))
        )
        for done, channel in enumerate(vibrations)
    ]


def _bearing_result(
    opened: OpenRecording, setup: Setup, channel: Channel, speed: Channel | None, progress: Progress
) -> SignalResult:
    from tractiondiag_core.signals.bearing.diagnose import diagnose_bearing  # scipy would slow the start

    rpm = setup.rpm or (_mean_rpm(speed) if speed else None) or opened.recording.rpm
    diagnosis, envelope = diagnose_bearing(
        channel, rpm, setup.bearing.orders if setup.bearing else None, speed, progress
    )
    plots: dict[str, Sketch] = {}
    if envelope:
        plots[ENVELOPE] = sketch(channel.name, "dB", Trace(envelope.levels_db, 0, envelope.step_hz), points=4000)
    if channel.rate_hz and len(channel.values) >= spectra.SHORTEST:
        spectrum = spectra.spectrum(channel.values, channel.rate_hz)
        plots[SPECTRUM] = sketch(channel.name, "dB", Trace(spectrum.levels_db, 0, spectrum.step_hz))
    waveform = sketch(channel.name, channel.unit, trace_of(channel))
    bearing = setup.bearing.name if setup.bearing else ""
    return SignalResult(__version__, _source(opened, channel), channel.name, diagnosis, (waveform,), plots, bearing)


def _mean_rpm(speed: Channel) -> float | None:
    """Only from a channel that says it is in revolutions a minute."""
    if not any(word in f"{speed.name} {speed.unit}".casefold() for word in ("rpm", "r/min", "1/min")):
        return None
    known = speed.values[np.isfinite(speed.values)]
    return abs(float(known.mean(dtype=float))) or None if known.size else None


def _source(opened: OpenRecording, channel: Channel) -> Source:
    span = (channel.start_s, channel.start_s + channel.duration_s) if channel.duration_s else None
    return Source(opened.path.name, channel.rate_hz, span, opened.recording.notices, opened.recording.is_simulated)
