"""How strongly the words of an n-gram attract one another."""

import numpy as np

from sottovoce.core.types import Floats, Ints
from sottovoce.rewrite.phrases.counting import Ngrams, part_of


def pmi(ngrams: Ngrams, keys: Ints, n: int) -> Floats:
    """Pointwise mutual information in bits (Church and Hanks 1990)."""
    return np.asarray(np.log2(ngrams.count_of(keys, n) / _expected(ngrams, keys, n)))


def t_score(ngrams: Ngrams, keys: Ints, n: int) -> Floats:
    """Church et al. 1991."""
    observed = ngrams.count_of(keys, n)
    return np.asarray((observed - _expected(ngrams, keys, n)) / np.sqrt(observed))


def log_likelihood_ratio(ngrams: Ngrams, keys: Ints, n: int) -> Floats:
    """Dunning 1993, for the left part against the right. Negative where they repel each other."""
    from scipy.special import rel_entr

    both, total, cut = ngrams.count_of(keys, n).astype(float), ngrams.total, min(2, n - 1)
    # Pruning can leave a part with a lower count than the whole.
    left = np.maximum(ngrams.count_of(part_of(keys, n, 0, cut), cut), both)
    right = np.maximum(ngrams.count_of(part_of(keys, n, cut, n), n - cut), both)
    observed = np.array([both, left - both, right - both, total - left - right + both]).clip(0)
    expected = np.array([a * b / total for a in (left, total - left) for b in (right, total - right)])
    return np.asarray(2 * rel_entr(observed, expected).sum(axis=0) * np.sign(both - expected[0]))


def _expected(ngrams: Ngrams, keys: Ints, n: int) -> Floats:
    shares = [ngrams.count_of(part_of(keys, n, place, place + 1), 1) / ngrams.total for place in range(n)]
    return np.asarray(ngrams.total * np.prod(shares, axis=0))
