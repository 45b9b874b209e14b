"""BM25's weight for a term's count (Robertson and Zaragoza 2009)."""

import numpy as np

from sottovoce.core.types import Floats

_K1, _B = 1.2, 0.75


def saturated(counts: Floats, lengths: Floats, mean_length: float) -> Floats:
    return np.asarray(counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * lengths / max(mean_length, 1.0))))
