"""How far the currents have turned at each moment, through changes of speed and through faults."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tractiondiag_core.signals.drive.sampling import Phasors, Reals, block_means, running_median
from tractiondiag_core.signals.quality import BLOCK
from tractiondiag_core.signals.recording import Samples

AXES = np.exp(2j * np.pi / 3 * np.arange(3))  # of the three phases, in the plane of the current vector
SEGMENT = 1 << 14
SEGMENTS = 16
RESOLVED_CYCLES = 16  # in a segment
PROMINENCE = 30  # of the fundamental's power over the spectrum's median; noise stays under half of it
TRACKED_CYCLES = 6  # in each window that follows the frequency


def space_vector(currents: Samples) -> NDArray[np.complex64]:
    """The Clarke transform, which keeps the amplitude."""
    a, b, c = currents
    return np.asarray((2 * a - b - c) / 3 + 1j * 3**-0.5 * (b - c), np.complex64)


def usual_period(currents: Samples) -> float | None:
    """Samples in a cycle of the strongest tone, if there is one."""
    count = currents.shape[1]
    length = min(count, SEGMENT)
    starts = np.linspace(0, count - length, min(SEGMENTS, 2 * count // length - 1)).astype(int)
    segments = sliding_window_view(currents, length, axis=1)[:, starts].astype(float)
    known = np.isfinite(segments)
    segments[~known] = 0
    means = segments.sum(axis=(1, 2), keepdims=True) / known.sum(axis=(1, 2), keepdims=True).clip(min=1)
    power = _power(np.where(known, segments - means, 0), 2 * length).sum(axis=0)
    peak = int(power.argmax())
    if peak < 2 * RESOLVED_CYCLES and count > SEGMENT:
        period = usual_period(np.array([block_means(current, 8) for current in currents]))
        return period and 8 * period
    return 2 * length / max(peak, 1) if power[peak] > PROMINENCE * np.median(power) else None


def turns_of(currents: Samples, period: float) -> tuple[Reals, bool]:
    """The rising count of cycles at each sample, and whether the phases follow in the order a, c, b."""
    currents = np.nan_to_num(currents)
    turns = np.cumsum(_frequencies(currents, period))
    vector = space_vector(currents)
    forwards, backwards = (np.abs(_demodulated(each, turns)[1]).sum() for each in (vector, vector.conj()))
    is_reversed = bool(backwards > forwards)
    for _ in range(2):
        marks, phasors = _demodulated(vector.conj() if is_reversed else vector, turns)
        lead = np.unwrap(np.angle(phasors)) / (2 * np.pi)
        turns = turns + _extrapolated(turns, marks, lead)
    return np.maximum.accumulate(turns), is_reversed


def _power(segments: Reals, length: int) -> Reals:
    """Summed over the phases, which makes it blind to their order."""
    return np.asarray((np.abs(np.fft.rfft(segments * np.hanning(segments.shape[-1]), length)) ** 2).sum(axis=0))


def _frequencies(currents: Samples, period: float) -> Reals:
    """Cycles per sample, along the ridge of the spectrogram."""
    count = currents.shape[1]
    length = min(round(TRACKED_CYCLES * period), count)
    hop, padded = length // 3, 1 << (2 * length).bit_length()
    windows = sliding_window_view(currents, length, axis=1)[:, ::hop]
    batch = BLOCK // padded + 1
    peaks = []
    for start in range(0, windows.shape[1], batch):
        some = windows[:, start : start + batch].astype(float)
        some -= np.average(some, axis=2, weights=np.hanning(length), keepdims=True)
        peaks.append(_power(some, padded)[:, 1:].argmax(axis=1) + 1)
    ridge = running_median(np.concatenate(peaks) / padded, 3)
    return np.interp(np.arange(count), length / 2 + hop * np.arange(len(ridge)), ridge)


def _demodulated(vector: NDArray[np.complex64], turns: Reals) -> tuple[Reals, Phasors]:
    """The forward-turning part, every half turn. A mean over one whole turn drops offsets and harmonics."""
    angles = (turns - np.floor(turns)).astype(np.float32) * np.float32(2 * np.pi)
    steps = np.gradient(turns).astype(np.float32)
    total = np.cumsum(vector * steps * (np.cos(angles) - 1j * np.sin(angles)), dtype=complex)
    marks = np.linspace(turns[0], turns[-1] - 1, max(int(2 * (turns[-1] - turns[0])), 2))
    return marks + 0.5, np.interp(marks + 1, turns, total) - np.interp(marks, turns, total)


def _extrapolated(at: Reals, marks: Reals, values: Reals) -> Reals:
    ends = 2 * values[[0, -1]] - np.interp([marks[0] + 1, marks[-1] - 1], marks, values)
    return np.interp(at, np.r_[marks[0] - 1, marks, marks[-1] + 1], np.r_[ends[0], values, ends[1]])
