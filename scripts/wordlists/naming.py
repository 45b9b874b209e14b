"""Which words name people, from census and Faker name lists set against WordNet."""

import importlib
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import faker.providers.person
import names

from sottovoce.language.lexicon import Naming
from sottovoce.language.tokens import tokenize

# The share of running text taken by a name that 1% of people bear, from unambiguous surnames.
_TEXT_SHARE_PER_PERCENT = 5e-5
_PERSON, _STATE = "18", "26"  # WordNet's lexicographer files
# Among the world's most common surnames, but also dictionary words, and scarce in the 1990 census.
_WORLD_SURNAMES = (
    "ali begum chen costa das han kaur khan li lin ma mori park rao roy sato shah silva tan wu yang"
)
_ENDINGS = [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("men", "man")]
_ENDINGS += [(ending, base) for ending in ("ed", "ing") for base in ("", "e")]


@dataclass
class Dictionary:
    ordinary: set[str] = field(default_factory=set)
    people: set[str] = field(default_factory=set)
    eponyms: set[str] = field(default_factory=set)
    comparatives: set[str] = field(default_factory=set)

    def has(self, word: str) -> bool:
        return any(
            word.endswith(end) and word.removesuffix(end) + base in self.ordinary for end, base in _ENDINGS
        )


def read_wordnet(folder: Path) -> Dictionary:
    dictionary = Dictionary()
    for part in ("noun", "verb", "adj", "adv"):
        dictionary.ordinary.update(
            line.split()[0] for line in (folder / f"{part}.exc").read_text().splitlines()
        )
        for line in (folder / f"data.{part}").read_text().splitlines():
            if line.startswith(" "):
                continue
            fields = line.split("|")[0].split()
            is_person = fields[1] == _PERSON and "@i" in fields
            for lemma in fields[4 : 4 + 2 * int(fields[3], 16) : 2]:
                words = tokenize(lemma.split("(")[0])
                if len(words) == 1:
                    (dictionary.people if is_person else dictionary.ordinary).add(words[0])
                    if part == "adj":
                        dictionary.comparatives.add(words[0].removesuffix("e") + "er")
                elif fields[1] == _STATE and lemma[0].isupper() and len(words) == 2:
                    dictionary.eponyms.add(words[0])
    return dictionary


def _census(*files: str) -> dict[str, float]:
    """Each name's share of the population in percent, most common first."""
    shares: dict[str, float] = {}
    for file in files:
        for line in Path(names.FILES[file]).read_text().splitlines():
            name, percent = line.lower().split()[:2]
            shares[name] = shares.get(name, 0) + float(percent) / len(files)
    return shares


def _faker_names(kind: str) -> Iterator[str]:
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
        for attribute, listed in vars(provider).items():
            if kind in attribute and "name" in attribute and isinstance(listed, list | tuple | dict):
                spellings = (tokenize(name) for name in listed if isinstance(name, str))
                yield from (words[0] for words in spellings if len(words) == 1)


def classify(frequencies: dict[str, float], wordnet: Path) -> dict[str, Naming]:
    dictionary = read_wordnet(wordnet)
    surnames, given = _census("last"), _census("first:male", "first:female")
    surname_rank = {name: rank for rank, name in enumerate(surnames)}
    all_given = {*given, *_faker_names("first")}
    listed = {*surnames, *all_given, *_faker_names("last"), *dictionary.people}

    def naming_of(word: str) -> Naming:
        rank = surname_rank.get(word, len(surnames))
        as_given = given.get(word, 0) * _TEXT_SHARE_PER_PERCENT / frequencies[word]
        as_surname = surnames.get(word, 0) * _TEXT_SHARE_PER_PERCENT / frequencies[word]
        if word in dictionary.eponyms and rank >= 2000 and as_given < 0.02:
            return Naming.POSSIBLE
        if not dictionary.has(word):
            # Long name lists hold many abbreviations (app, bio) and comparatives (wider).
            is_doubtful = (len(word) <= 3 or word in dictionary.comparatives) and rank >= 10_000
            if word not in listed or (is_doubtful and word not in given):
                return Naming.POSSIBLE
            return Naming.ONLY | (Naming.GIVEN if word in all_given else 0)
        if as_given >= 0.05:
            return Naming.COMMON | Naming.GIVEN
        if rank < 100 or (rank < 5000 and as_surname >= 0.1) or word in _WORLD_SURNAMES.split():
            return Naming.COMMON
        return Naming.POSSIBLE if rank < 10_000 or word in dictionary.people else Naming(0)

    return {word: naming_of(word) for word in frequencies}
