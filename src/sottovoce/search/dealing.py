"""Dealing a vocabulary into buckets and probes."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from sottovoce.core.types import Ints
from sottovoce.language.lexicon import RARE_SALIENCE, Lexicon
from sottovoce.language.tokens import STOP_WORDS

PROBES = 20
# Buckets, words in each, and how many of those get a probe to themselves. Common words are keys so often
# that one would dominate a bucket of rare words and be guessed, so they share buckets with their like.
_TIERS = ((50, 40, 0), (150, 20, 0), (800, 260, 4))

Family = list[str]
"""Words that share a stem, commonest first."""


def _shuffled(family: Family) -> bytes:
    return hashlib.sha256(family[0].encode()).digest()


def word_families(shares: Mapping[str, float], stem: Callable[[list[str]], list[str]]) -> list[Family]:
    """The content words grouped by stem, commonest family first."""
    words = sorted(
        (word for word in shares if word not in STOP_WORDS and len(word) > 1), key=lambda w: (-shares[w], w)
    )
    families = defaultdict(list)
    for word, root in zip(words, stem(words), strict=True):
        families[root].append(word)
    return sorted(
        families.values(), key=lambda family: (-sum(shares[word] for word in family), _shuffled(family))
    )


def make_lexicon(
    shares: Mapping[str, float],
    families: Sequence[Family],
    naming: Mapping[str, int],
    salience: Mapping[str, int],
) -> Lexicon:
    words = sorted(shares)
    together = {word: total for each in families for total in [sum(shares[w] for w in each)] for word in each}
    own, family = (
        np.round(-100 * np.log10([table.get(word, shares[word]) for word in words])).astype(np.int16)
        for table in (shares, together)
    )
    traits = np.array([(naming[word], salience.get(word, RARE_SALIENCE)) for word in words], np.uint8)
    return Lexicon(words, own, family, *traits.T.copy())


def deal(families: Sequence[Family], words: Sequence[str]) -> tuple[Ints, Ints]:
    """Each word's bucket and probe, or -1. A tier's buckets each get one of every run of like frequency."""
    place = {word: at for at, word in enumerate(words)}
    bucket, probe = np.full(len(words), -1, np.int16), np.full(len(words), -1, np.int8)
    first = dealt = 0
    for most_buckets, most_words, alone in _TIERS:
        count = min(most_buckets, (len(families) - dealt) // PROBES)
        for layer in range(min(most_words, (len(families) - dealt) // count) if count else 0):
            # Back and forth over the probes, so that each expects about as many hits.
            lap, step = divmod(layer - alone, PROBES - alone)
            number = layer if layer < alone else alone + step if lap % 2 == 0 else PROBES - 1 - step
            for home, family in enumerate(sorted(families[dealt : dealt + count], key=_shuffled), first):
                bucket[[place[word] for word in family]] = home
                probe[place[family[0]]] = number
            dealt += count
        first += count
    return bucket, probe
