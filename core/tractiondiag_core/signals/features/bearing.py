"""The level of a vibration, the shape of its spectrum, and how regularly it is struck."""

from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from tractiondiag_core.signals.bearing.geometry import Orders
from tractiondiag_core.signals.features.columns import TINY, Batch, Columns, Floats, centred, variance_and_kurtosis

Number = TypeVar("Number", bound=np.inexact)

# Shares of half the rate. Above the last, a recorder's anti-aliasing filter shapes the spectrum.
BAND_EDGES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8)
ENVELOPE_BANDS = ((0.1, 0.8), (0.1, 0.45), (0.45, 0.8))
FAINTEST_SHARE = 1e-5
HARMONICS = 3
SPEED_TOLERANCE = 0.02


def bearing_columns(batch: Batch, rate_hz: float, rpm: float | None, orders: Orders | None) -> Columns:
    rows = centred(batch["vibration"].astype(np.float64))
    variances, kurtoses = variance_and_kurtosis(rows)
    rms = np.sqrt(variances + TINY)
    rows /= rms[:, None]
    columns = {"log_rms": np.log10(rms), "log_kurtosis": np.log10(np.maximum(kurtoses, 1))} | _band_shares(rows)
    if rpm is None or orders is None:
        return columns
    turns = abs(rpm) / 60 * rows.shape[1] / rate_hz
    spectrum = fft.rfft(rows)
    envelopes = np.stack([_envelope_spectrum(_band(spectrum, *band), rows.shape[1]) for band in ENVELOPE_BANDS])
    places = {"outer": orders.bpfo, "inner": orders.bpfi, "roller": 2 * orders.bsf}
    return columns | {f"{place}_impacts": _impacts(envelopes, order * turns) for place, order in places.items()}


def _band(spectrum: NDArray[Number], low: float, high: float) -> NDArray[Number]:
    return spectrum[:, round(low * spectrum.shape[1]) : round(high * spectrum.shape[1])]


def _power(rows: Floats) -> Floats:
    return np.asarray(np.abs(fft.rfft(rows * np.hanning(rows.shape[1]))) ** 2)


def _band_shares(rows: Floats) -> Columns:
    power = _power(rows)
    energies = np.array([_band(power, *band).sum(axis=1) for band in pairwise(BAND_EDGES)])
    shares = np.log10(energies / (energies.sum(axis=0) + TINY) + FAINTEST_SHARE)
    return {f"log_band_{number}": share for number, share in enumerate(shares, 1)}


def _envelope_spectrum(band: NDArray[np.complex128], length: int) -> Floats:
    """The band is whitened, so that a quiet resonance counts as much as a loud tone."""
    return _power(centred(np.abs(fft.ifft(band / (np.abs(band) + TINY), length)) ** 2))


def _impacts(envelopes: Floats, per_window: float) -> Floats:
    """How far the first harmonics stand above the noise beside them, in the band that shows them best."""
    lines = [_prominence(envelopes, harmonic * per_window) for harmonic in range(1, HARMONICS + 1)]
    return np.asarray(np.mean(lines, axis=0).max(axis=0))


def _prominence(envelopes: Floats, line: float) -> Floats:
    """Zero for a line beyond the spectrum."""
    if not line < envelopes.shape[-1] - 1:
        return np.zeros(envelopes.shape[:-1])
    peak = envelopes[..., round(line * (1 - SPEED_TOLERANCE)) : round(line * (1 + SPEED_TOLERANCE)) + 1].max(axis=-1)
    noise = np.median(envelopes[..., max(round(line) - 20, 0) : round(line) + 21], axis=-1)
    return np.asarray(np.log10(1 + peak / (noise + TINY)))
