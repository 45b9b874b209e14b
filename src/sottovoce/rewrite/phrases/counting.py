"""Counting the 1- to 4-grams of a corpus in bounded memory."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from sottovoce.core.types import Ints
from sottovoce.language.lexicon import english
from sottovoce.language.tokens import tokenize
from sottovoce.rewrite.chunkers import LONGEST_PHRASE

WORD_BITS = 16
"""Four word ids fit one 64-bit key. The id 0 is a break, or a word too rare to be in a phrase."""
_WORDS_AT_ONCE = 2_000_000
_MOST_KEYS = 6_000_000
_BREAK = re.compile(r"[^\w\s'’-]|\s-+\s|--|\n\s*\n")


def runs_of_words(text: str) -> Iterator[list[str]]:
    """The stretches between punctuation marks."""
    return filter(None, map(tokenize, _BREAK.split(text)))


class Ngrams:
    """For each length, sorted keys and their counts. A table that outgrows its limit loses its rarest."""

    def __init__(self, texts: Iterable[str], most_keys: int = _MOST_KEYS) -> None:
        self.vocabulary = ["", *english().most_common(2**WORD_BITS - 1)]
        self.total = 0
        self.keys: dict[int, Ints] = {n: np.empty(0, np.uint64) for n in range(1, LONGEST_PHRASE + 1)}
        self.counts: dict[int, Ints] = {n: np.empty(0, np.int64) for n in self.keys}
        self._most_keys = most_keys
        ids, waiting = {word: place for place, word in enumerate(self.vocabulary)}, []
        for text in texts:
            for run in runs_of_words(text):
                waiting += [ids.get(word, 0) for word in run]
                waiting.append(0)
                self.total += len(run)
            if len(waiting) >= min(_WORDS_AT_ONCE, most_keys):
                self._add(waiting)
                waiting = []
        self._add(waiting)

    def _add(self, waiting: list[int]) -> None:
        ids: Ints = np.array(waiting, np.uint64)
        keys, whole = ids, ids > 0
        for n in self.keys:
            if n > 1:
                keys, whole = keys[:-1] << WORD_BITS | ids[n - 1 :], whole[:-1] & (ids[n - 1 :] > 0)
            self._merge(n, *np.unique(keys[whole], return_counts=True))

    def _merge(self, n: int, keys: Ints, counts: Ints) -> None:
        keys, counts = np.concatenate([self.keys[n], keys]), np.concatenate([self.counts[n], counts])
        if not len(keys):
            return
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        keys, counts = keys[firsts], np.add.reduceat(counts[order], firsts)
        if n > 1 and len(keys) > self._most_keys:
            kept = counts > np.median(counts)
            keys, counts = keys[kept], counts[kept]
        self.keys[n], self.counts[n] = keys.astype(np.uint64), counts

    def count_of(self, keys: Ints, n: int) -> Ints:
        if not len(self.keys[n]):
            return np.zeros(len(keys), np.int64)
        places = np.searchsorted(self.keys[n], keys).clip(max=len(self.keys[n]) - 1)
        return np.where(self.keys[n][places] == keys, self.counts[n][places], 0)

    def spelled(self, keys: Ints, n: int) -> list[list[str]]:
        columns = [part_of(keys, n, place, place + 1).tolist() for place in range(n)]
        return [[self.vocabulary[word] for word in row] for row in zip(*columns, strict=True)]


def part_of(keys: Ints, n: int, start: int, end: int) -> Ints:
    """The keys of the words from `start` up to `end` of each n-gram."""
    return np.asarray(keys >> (WORD_BITS * (n - end)) & (2 ** (WORD_BITS * (end - start)) - 1))
