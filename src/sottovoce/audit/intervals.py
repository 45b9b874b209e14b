"""Bootstrap intervals over queries."""

from collections.abc import Sequence

import numpy as np

from sottovoce.core.types import Floats

_RESAMPLES = 1000


def resampled_means(values: Floats, stream: int = 0) -> Floats:
    """The same stream and length give the same resamples, so two calls are paired."""
    rng = np.random.default_rng(stream)
    return np.array([values[rng.integers(len(values), size=len(values))].mean() for _ in range(_RESAMPLES)])


def central(resamples: Floats) -> list[float]:
    """The central 95%."""
    return [float(bound) for bound in np.percentile(resamples, [2.5, 97.5])]


def mean_ratio(pairs: Sequence[tuple[Floats, Floats]]) -> tuple[float | None, list[float] | None]:
    """The mean over groups of one mean divided by another, and its interval. None if a divisor is zero."""
    if not all(below.any() for _, below in pairs):
        return None, None
    resamples = [
        resampled_means(above, group) / resampled_means(below, group).clip(1e-12)
        for group, (above, below) in enumerate(pairs)
    ]
    return float(np.mean([above.mean() / below.mean() for above, below in pairs])), central(
        np.mean(resamples, axis=0)
    )
