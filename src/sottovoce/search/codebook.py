"""The public map from words to buckets, and each bucket's probes."""

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from sottovoce.core.pinned import read_pinned
from sottovoce.core.types import Ints, Probe
from sottovoce.language.lexicon import Lexicon, english

_NAME = "english-1"
_SHA256 = "e3dc915796e36859c43359c4f86fcdbe1c6df666a583cae41695c61952520408"


@dataclass(frozen=True, eq=False)
class Codebook:
    """Arrays that run parallel to a lexicon's words, with -1 for "none"."""

    name: str
    checksum: str
    lexicon: Lexicon
    bucket: Ints
    """All forms of a word share a bucket."""
    probe: Ints
    """Which of the bucket's probes holds the word. Only its commonest form is sent."""
    size: int

    def bucket_of(self, word: str) -> int | None:
        place = self.lexicon.find(word)
        return None if place is None or self.bucket[place] < 0 else int(self.bucket[place])

    def write_out(self, bucket: int, count: int) -> tuple[Probe, ...]:
        """All of a bucket's words in their fixed order, as `count` probes or, at most, one a word."""
        places = np.flatnonzero(self.bucket == bucket)
        numbers = self.probe[places]
        groups = [
            [self.lexicon.words[place] for place in places[numbers == number]]
            for number in range(numbers.max() + 1)
        ]
        while len(groups) > count:
            lightest = min(range(len(groups) - 1), key=lambda at: len(groups[at]) + len(groups[at + 1]))
            groups[lightest : lightest + 2] = [groups[lightest] + groups[lightest + 1]]
        while len(groups) < count and len(longest := max(groups, key=len)) > 1:
            at, middle = groups.index(longest), len(longest) // 2
            groups[at : at + 1] = [longest[:middle], longest[middle:]]
        return tuple(Probe(tuple(words), any_word=len(words) > 1) for words in groups)


@cache
def default_codebook() -> Codebook:
    with np.load(io.BytesIO(read_pinned(Path(__file__).parent / "data" / f"{_NAME}.npz", _SHA256))) as arrays:
        bucket = arrays["bucket"]
        return Codebook(_NAME, _SHA256, english(), bucket, arrays["probe"], int(bucket.max()) + 1)
