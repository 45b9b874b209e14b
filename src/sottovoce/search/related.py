"""A related word to stand in for the key, so that none of the user's own words need be sent."""

from collections.abc import Sequence

import numpy as np

from sottovoce.core.progress import track
from sottovoce.core.types import Floats
from sottovoce.language.encoder import default_encoder
from sottovoce.language.lexicon import Naming
from sottovoce.language.vectors import load_vectors
from sottovoce.search.codebook import Codebook
from sottovoce.search.query import Words

_NEIGHBOURS = 30
_SHARED_START = 3
_WORDS_AT_ONCE = 512


def word_points(words: Sequence[str]) -> Floats:
    """Unit vectors. Nothing is cached, since the words are the user's."""
    return default_encoder().encode(words)


class RelatedKeys:
    """Models are loaded here, so that no download depends on a query."""

    def __init__(self, codebook: Codebook) -> None:
        default_encoder()
        self._codebook, vectors = codebook, load_vectors()
        usable = [
            row
            for row, word in enumerate(vectors.words)
            if codebook.bucket_of(word) is not None and Naming.ONLY not in codebook.lexicon.naming_of(word)
        ]
        self._words, self._matrix = [vectors.words[row] for row in usable], vectors.matrix[usable]

    def replace(self, queries: Sequence[Words], keys: Sequence[str | None]) -> list[str | None]:
        """For each key, the nearest common word whose bucket holds no word of the query."""
        near = self._neighbours(sorted({key for key in keys if key}))
        chosen = []
        for query, key in zip(queries, keys, strict=True):
            own = set(map(self._codebook.bucket_of, query))
            others = (word for word in near.get(key or "", ()) if self._codebook.bucket_of(word) not in own)
            chosen.append(next(others, None))
        return chosen

    def _neighbours(self, keys: list[str]) -> dict[str, list[str]]:
        found, count = {}, min(_NEIGHBOURS, len(self._words))
        starts = range(0, len(keys), _WORDS_AT_ONCE)
        for start in track(starts, "Finding related words", len(starts)):
            part = keys[start : start + _WORDS_AT_ONCE]
            for key, remoteness in zip(part, -word_points(part) @ self._matrix.T, strict=True):
                best = np.argpartition(remoteness, count - 1)[:count]
                words = (self._words[row] for row in best[np.argsort(remoteness[best])])
                # A word that starts like the key is either the key in thin disguise or a mere look-alike.
                found[key] = [word for word in words if word[:_SHARED_START] != key[:_SHARED_START]]
        return found
