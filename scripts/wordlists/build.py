"""Build the English lexicon and the codebook, and print their checksums.

    pip install -r scripts/wordlists/requirements.txt
    python scripts/wordlists/build.py /usr/share/wordnet

A released codebook never changes: one query sent under two codebooks gives away its key.
"""

import hashlib
import lzma
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import wordfreq
from naming import classify
from unsendable import is_unsendable

from sottovoce.language.tokens import STOP_WORDS, stems, tokenize

PACKAGE = Path(__file__).parents[2] / "src" / "sottovoce"
BUCKETS = 2000
# Rare words have few hits, so several can share a probe.
WORDS_PER_PROBE = [1] * 8 + [2, 2, 3, 4, 5, 6, 8, 10, 12, 12, 14, 14]


def public_frequencies() -> dict[str, float]:
    frequencies: dict[str, float] = defaultdict(float)
    for spelling, share in wordfreq.get_frequency_dict("en", "large").items():
        words = tokenize(spelling)
        if len(words) == 1 and words[0].isascii() and words[0].isalpha() and not is_unsendable(words[0]):
            frequencies[words[0]] += share
    return dict(sorted(frequencies.items()))


def families_of(frequencies: dict[str, float]) -> list[list[str]]:
    """Content words grouped by stem. The commonest family comes first, and its commonest word."""
    words = [word for word in frequencies if word not in STOP_WORDS and len(word) > 1]
    words.sort(key=lambda word: -frequencies[word])
    families = defaultdict(list)
    for word, stem in zip(words, stems(words), strict=True):
        families[stem].append(word)
    return sorted(
        families.values(), key=lambda family: (-sum(map(frequencies.get, family)), shuffled(family))
    )


def shuffled(family: list[str]) -> bytes:
    return hashlib.sha256(f"english-1 {family[0]}".encode()).digest()


def deal(families: list[list[str]], place: dict[str, int]) -> dict[str, np.ndarray]:
    """Give every bucket one family from each run of like frequency. Its commonest word is sent."""
    bucket = np.full(len(place), -1, np.int16)
    probe = np.full(len(place), -1, np.int8)
    for layer, probe_number in enumerate(np.repeat(np.arange(len(WORDS_PER_PROBE)), WORDS_PER_PROBE)):
        run = families[layer * BUCKETS : (layer + 1) * BUCKETS]
        for number, family in zip(range(BUCKETS), sorted(run, key=shuffled), strict=True):
            bucket[[place[word] for word in family]] = number
            probe[place[family[0]]] = probe_number
    return {"bucket": bucket, "probe": probe}


def rarities(shares: list[float]) -> np.ndarray:
    return np.round(-100 * np.log10(shares)).astype(np.int16)


def main(wordnet: Path) -> None:
    frequencies = public_frequencies()
    families = families_of(frequencies)
    family_share = {word: sum(map(frequencies.get, family)) for family in families for word in family}
    naming = classify(frequencies, wordnet)

    words_file = PACKAGE / "language/data/english-words.txt.xz"
    facts_file = PACKAGE / "language/data/english-facts.npz"
    codebook_file = PACKAGE / "search/data/english-1.npz"
    words_file.write_bytes(lzma.compress("\n".join(frequencies).encode(), preset=9))
    np.savez_compressed(
        facts_file,
        rarity=rarities(list(frequencies.values())),
        family_rarity=rarities([family_share.get(word, share) for word, share in frequencies.items()]),
        naming=np.array([naming[word] for word in frequencies], np.uint8),
    )
    np.savez_compressed(
        codebook_file, **deal(families, {word: place for place, word in enumerate(frequencies)})
    )
    for file in (words_file, facts_file, codebook_file):
        print(hashlib.sha256(file.read_bytes()).hexdigest(), file.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
