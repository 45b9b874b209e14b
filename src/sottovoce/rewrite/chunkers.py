"""Cutting a row of words into chunks, by a public list of phrases."""

from collections.abc import Iterable

import numpy as np

from sottovoce.language.tokens import STOP_WORDS
from sottovoce.language.vectors import UNKNOWN, WordVectors
from sottovoce.rewrite.words import Words, joins_phrase

LONGEST_PHRASE = 4


class Chunker:
    """Left to right, longest first, and never across punctuation. With no phrases, each word is a chunk."""

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._phrases = frozenset(phrases)
        self._first_words = {phrase.partition(" ")[0] for phrase in self._phrases}

    def bounds(self, words: Words) -> list[int]:
        """The first word of each chunk, and last the number of words."""
        if not self._phrases:
            return list(range(len(words) + 1))
        return self.cut(words.plain, list(map(joins_phrase, words.gaps())))

    def cut(self, plain: list[str], joined: list[bool]) -> list[int]:
        """`joined` says of each word whether it may share a chunk with the one before."""
        bounds = [0]
        while (start := bounds[-1]) < len(plain):
            bounds.append(self._end_of_chunk(plain, joined, start))
        return bounds

    def _end_of_chunk(self, plain: list[str], joined: list[bool], start: int) -> int:
        if plain[start] in self._first_words:
            for end in range(min(start + LONGEST_PHRASE, len(plain)), start + 1, -1):
                if " ".join(plain[start:end]) in self._phrases and all(joined[start + 1 : end]):
                    return end
        return start + 1


def with_phrases(vectors: WordVectors, phrases: Iterable[str]) -> WordVectors:
    """Adds each phrase that has no vector yet as the mean of its content words, if they are all known."""
    added, rows = [], []
    for phrase in phrases:
        own, *parts = vectors.ids(
            [phrase, *(word for word in phrase.split() if word not in STOP_WORDS)]
        ).tolist()
        if own == UNKNOWN and UNKNOWN not in parts:
            added.append(phrase)
            rows.append(vectors.matrix[parts].mean(axis=0))
    return WordVectors([*vectors.words, *added], np.vstack([vectors.matrix, *rows])) if added else vectors
