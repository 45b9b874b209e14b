"""Which of the user's own words a plan gives away."""

from collections.abc import Iterable

from sottovoce.language.tokens import STOP_WORDS, stems, terms
from sottovoce.search.query import Words


def own_words_sent(query: Words, sent: Iterable[str]) -> list[str]:
    """The query's content words that appear in the probes, in any form."""
    seen = set(terms(" ".join(sent)))
    words = [word for word in dict.fromkeys(query) if word not in STOP_WORDS]
    return [word for word, stem in zip(words, stems(words), strict=True) if stem in seen]
