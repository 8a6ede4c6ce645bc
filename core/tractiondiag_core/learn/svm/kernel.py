"""The Gaussian kernel on min-max scaled features, for training and for prediction alike."""

from typing import NamedTuple, Self

import numpy as np

from tractiondiag_core.learn.matrices import Floats

FAR_AWAY = 1e100  # the kernel is 0 long before, and the square is still finite
ROUNDING = 1e-12


class Scaling(NamedTuple):
    minima: Floats
    spans: Floats
    """Infinite for a feature that was constant in training: it taught nothing, so it has no say later."""

    @classmethod
    def of(cls, samples: Floats) -> Self:
        minima, spans = samples.min(axis=0), np.ptp(samples, axis=0)
        return cls(minima, np.where(spans > ROUNDING * np.abs(minima), spans, np.inf))

    def apply(self, samples: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.clip((samples - self.minima) / self.spans, -FAR_AWAY, FAR_AWAY))


def gaussian_kernel(rows: Floats, columns: Floats, gamma: float) -> Floats:
    """exp(-gamma |row - column|²), worked out in place because the matrix is the largest thing in memory."""
    kernel = rows @ (2 * gamma * columns.T)
    kernel -= gamma * np.square(rows).sum(axis=1)[:, None]
    kernel -= gamma * np.square(columns).sum(axis=1)
    return np.asarray(np.exp(kernel, out=kernel))


def natural_gamma(samples: Floats) -> float:
    """What scikit-learn calls "scale"."""
    variance = float(samples.var())
    return 1 / (samples.shape[1] * variance) if variance else 1.0
