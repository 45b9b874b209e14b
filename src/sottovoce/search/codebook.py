"""The public map from words to buckets, and each bucket's probes."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from sottovoce.core.atomic import atomic_file
from sottovoce.core.cache import pack_lines, unpack_lines
from sottovoce.core.errors import InputError
from sottovoce.core.pinned import read_pinned
from sottovoce.core.types import Ints, Probe
from sottovoce.language.lexicon import FACTS, Lexicon, english

_NAME = "english-1"
_SHA256 = "959fbe2f9f419d87697d58f86930e3c8887cdee4c113e761fbf6429ea9c53905"
_VERSION = 1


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
        places = np.flatnonzero((self.bucket == bucket) & (self.probe >= 0))
        places = places[np.argsort(self.lexicon.family_rarity[places], kind="stable")]
        groups = [places[self.probe[places] == number].tolist() for number in np.unique(self.probe[places])]
        while len(groups) > count:
            lightest = min(range(len(groups) - 1), key=lambda at: len(groups[at]) + len(groups[at + 1]))
            groups[lightest : lightest + 2] = [groups[lightest] + groups[lightest + 1]]
        # Spare probes go to the commonest packed words, which are the likeliest keys.
        for place in places.tolist() if len(groups) < count else ():
            group = next(group for group in groups if place in group)
            if len(group) > 1 and len(groups) < count:
                group.remove(place)
                groups.append([place])
        words = self.lexicon.words
        return tuple(
            Probe(tuple(words[place] for place in group), any_word=len(group) > 1) for group in groups
        )


@cache
def default_codebook() -> Codebook:
    with np.load(io.BytesIO(read_pinned(Path(__file__).parent / "data" / f"{_NAME}.npz", _SHA256))) as arrays:
        bucket = arrays["bucket"]
        return Codebook(_NAME, _SHA256, english(), bucket, arrays["probe"], int(bucket.max()) + 1)


def assemble(name: str, lexicon: Lexicon, bucket: Ints, probe: Ints) -> Codebook:
    digest = hashlib.sha256()
    for array in _arrays(lexicon, bucket, probe).values():
        digest.update(array.tobytes())
    return Codebook(name, digest.hexdigest(), lexicon, bucket, probe, int(bucket.max()) + 1)


def _arrays(lexicon: Lexicon, bucket: Ints, probe: Ints) -> dict[str, np.ndarray]:
    facts = {name: getattr(lexicon, name) for name in FACTS}
    return {"words": pack_lines(lexicon.words), **facts, "bucket": bucket, "probe": probe}


def save_codebook(codebook: Codebook, path: Path) -> None:
    arrays = _arrays(codebook.lexicon, codebook.bucket, codebook.probe)
    about = {"version": np.array(_VERSION), "about": pack_lines([codebook.name, codebook.checksum])}
    with atomic_file(path) as file:
        np.savez_compressed(file, allow_pickle=False, **about, **arrays)


def load_codebook(path: Path) -> Codebook:
    if not path.is_file():
        raise InputError(f"There is no codebook at {path}. Make one with `sottovoce codebook`.")
    try:
        with np.load(path) as stored:
            version = int(stored["version"])
            if version == _VERSION:
                name, checksum = unpack_lines(stored["about"])
                lexicon = Lexicon(unpack_lines(stored["words"]), *(stored[fact] for fact in FACTS))
                codebook = assemble(name, lexicon, stored["bucket"], stored["probe"])
                if codebook.checksum == checksum:
                    return codebook
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        version = _VERSION
    if version != _VERSION:
        raise InputError(f"{path} was made by a newer Sottovoce. Upgrade to use it.")
    raise InputError(f"{path} is not a codebook, or is damaged. Copy it again.")
