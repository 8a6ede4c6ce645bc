"""The currents cut into cycles, so that nothing after this depends on the rate, the speed or the phase order."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tractiondiag_core.signals.drive.fitness import FEWEST_POINTS
from tractiondiag_core.signals.drive.rotation import AXES, turns_of
from tractiondiag_core.signals.drive.sampling import Flags, Grid, Phasors, Reals
from tractiondiag_core.signals.recording import Samples

POINTS = 64  # in a cycle, where the rate allows
IDLE = 0.05  # of the usual amplitude; below it, the sensors' own offsets and noise take over
COHERENT = 0.3  # the fundamental's least share of a cycle's alternating power


@dataclass(frozen=True, eq=False)
class Cycles:
    times_s: Reals  # cycle, point
    currents: Samples  # phase, cycle, point
    is_reversed: bool  # the phases follow in the order a, c, b

    def __len__(self) -> int:
        return len(self.times_s)

    def where(self, kept: Flags | slice) -> "Cycles":
        return replace(self, times_s=self.times_s[kept], currents=self.currents[:, kept])

    def before(self, time_s: float) -> "Cycles":
        return self.where(slice(int(np.searchsorted(self.times_s[:, -1], time_s))))

    @property
    def axes(self) -> Phasors:
        """Each phase lags the first by the angle of its axis."""
        return np.asarray(AXES.conj() if self.is_reversed else AXES)

    @property
    def starts_s(self) -> Reals:
        return self.times_s[:, 0]

    @property
    def periods_s(self) -> Reals:
        points = self.times_s.shape[1]
        return np.asarray((self.times_s[:, -1] - self.starts_s) * points / (points - 1))

    @cached_property
    def means(self) -> Reals:
        return np.asarray(self.currents.mean(axis=2, dtype=float))

    @cached_property
    def phasors(self) -> Phasors:
        return harmonic(self.currents, 1)

    @cached_property
    def positive(self) -> Phasors:
        return self.axes @ self.phasors / 3

    @cached_property
    def negative(self) -> Phasors:
        return self.axes.conj() @ self.phasors / 3

    @cached_property
    def amplitude(self) -> Reals:
        return np.abs(self.positive)

    @property
    def unbalance(self) -> Phasors:
        return self.negative / self.positive

    @property
    def residual(self) -> Phasors:
        """The fundamental of ia + ib + ic, over the positive sequence."""
        return np.asarray(self.phasors.sum(axis=0) / self.positive)

    @property
    def even_harmonics(self) -> Reals:
        """The size of the second and the fourth, which unequal half-waves bring."""
        second, fourth = self.axes.conj() @ harmonic(self.currents, 2), self.axes @ harmonic(self.currents, 4)
        return np.asarray(np.hypot(np.abs(second), np.abs(fourth)) / 3)


def harmonic(waves: Samples, order: int) -> Phasors:
    """The phasor of each cycle."""
    angles = (2 * np.pi * order * np.arange(waves.shape[-1]) / waves.shape[-1]).astype(np.float32)
    return np.asarray((waves @ np.cos(angles) - 1j * (waves @ np.sin(angles))) * (2 / len(angles)), complex)


def cycles_of(currents: Samples, grid: Grid, period: float) -> Cycles:
    """The whole cycles in which the motor is driven and no sample is missing."""
    turns, is_reversed = turns_of(currents, period)
    points, times_s = int(np.clip(period, 12, POINTS)), grid.times_s
    count = int(turns[-1] - turns[0])
    moments_s = np.interp(turns[0] + np.arange(count * points) / points, turns, times_s).reshape(count, points)
    waves = np.array([np.interp(moments_s, times_s, current).astype(np.float32) for current in currents])
    return _driven(Cycles(moments_s, waves, is_reversed), grid.rate_hz)


def _driven(cycles: Cycles, rate_hz: float) -> Cycles:
    """Where the inverter is off, the tracking follows noise: its cycles are brief, ragged or faint."""
    power = (np.abs(cycles.positive) ** 2 + np.abs(cycles.negative) ** 2) / 2
    is_coherent = power > COHERENT * cycles.currents.var(axis=2).mean(axis=0)
    cycles = cycles.where(is_coherent & (cycles.periods_s * rate_hz > FEWEST_POINTS - 1))
    if not len(cycles):
        return cycles
    usual = np.quantile(cycles.amplitude, 0.97, weights=cycles.periods_s, method="inverted_cdf")
    return cycles.where(cycles.amplitude > IDLE * usual)
