"""A codebook for a domain or a language, from a public corpus."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import Stemmer

from sottovoce.core.errors import InputError
from sottovoce.core.progress import track
from sottovoce.files.documents import read_documents
from sottovoce.language.lexicon import Lexicon, Naming, english
from sottovoce.language.tokens import tokenize
from sottovoce.language.unsendable import is_unsendable
from sottovoce.search.codebook import Codebook, assemble
from sottovoce.search.dealing import deal, make_lexicon, word_families

_FEWEST_DOCUMENTS = 2
_FEWEST_STEMS = 2_000
_LONGEST_WORD = 40


def build_codebook(sources: list[Path], name: str, language: str, left_out: Iterable[str] = ()) -> Codebook:
    """For English, the corpus and ordinary English count half each, so that everyday words stay keys."""
    if language not in Stemmer.algorithms():
        raise InputError(
            f"There is no stemmer for {language!r}. Choose from: {', '.join(Stemmer.algorithms())}."
        )
    stem, general = Stemmer.Stemmer(language).stemWords, english()
    shares = _corpus_shares(sources)
    if len(set(stem(list(shares)))) < _FEWEST_STEMS:
        raise InputError(
            f"A codebook needs {_FEWEST_STEMS:,} distinct words in two or more documents. Add text."
        )
    if language == "english":
        everyday = dict(zip(general.words, (10 ** (-general.rarity / 100)).tolist(), strict=True))
        shares = {
            word: (shares.get(word, 0) + everyday.get(word, 0)) / 2 for word in shares.keys() | everyday
        }
    banned = set(stem(list(left_out)))
    shares = {
        word: share
        for (word, share), root in zip(shares.items(), stem(list(shares)), strict=True)
        if root not in banned
    }
    families = word_families(shares, stem)
    naming = {word: _naming(word, general, language) for word in shares}
    salience = {word: general.salience_of(word) for word in shares} if language == "english" else {}
    lexicon = make_lexicon(shares, families, naming, salience)
    return assemble(name, lexicon, *deal(families, lexicon))


def _corpus_shares(sources: list[Path]) -> dict[str, float]:
    counts: Counter[str] = Counter()
    documents: Counter[str] = Counter()
    for document in track(read_documents(sources), "Counting words"):
        words = tokenize(document.content)
        counts.update(words)
        documents.update(set(words))
    total = counts.total()
    return {
        word: count / total
        for word, count in counts.items()
        if documents[word] >= _FEWEST_DOCUMENTS
        and len(word) <= _LONGEST_WORD
        and not any(map(str.isnumeric, word))
        and not is_unsendable(word)
    }


def _naming(word: str, general: Lexicon, language: str) -> int:
    """In another language, a listed name may be an ordinary word, so it is a last resort."""
    naming = general.naming_of(word)
    if language == "english" or Naming.ONLY not in naming:
        return int(naming)
    return int(naming & ~Naming.ONLY | Naming.COMMON)
