"""BM25 over a pool (Robertson and Zaragoza 2009), with term weights from public frequencies.

The pool's own statistics would mislead: it is full of the probes' words, the key among them.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sottovoce.core.types import Floats
from sottovoce.language.bm25 import saturated
from sottovoce.language.lexicon import english
from sottovoce.language.tokens import STOP_WORDS, stems, terms
from sottovoce.search.query import Words

_PASSAGE_WORDS = 100


def term_weights(query: Words) -> dict[str, float]:
    """For each stem of the query, -ln of the chance that a passage of ordinary English holds it."""
    words = [word for word in query if word not in STOP_WORDS]
    weights: dict[str, float] = {}
    for word, stem in zip(words, stems(words), strict=True):
        expected = _PASSAGE_WORDS * 10 ** (-english().family_rarity_of(word) / 100)
        weights[stem] = weights.get(stem, 0.0) - math.log(-math.expm1(-expected))
    return weights


def bm25(counts: Floats, lengths: Floats, weights: Sequence[float]) -> Floats:
    """Scores from a documents-by-terms table of counts."""
    return np.asarray(saturated(counts, lengths[:, None], float(lengths.mean())) @ np.asarray(weights))


def lexical_scores(query: Words, texts: Sequence[str]) -> Floats:
    weights = term_weights(query)
    counts, lengths = np.zeros((len(texts), len(weights))), np.zeros(len(texts))
    for row, text in enumerate(texts):
        found = terms(text)
        matched = Counter(filter(weights.__contains__, found))
        counts[row], lengths[row] = [matched[term] for term in weights], len(found)
    return bm25(counts, lengths, list(weights.values()))
