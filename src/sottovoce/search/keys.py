"""Choosing the one word that decides a query's bucket. It comes before the noise, so any rule is sound."""

from sottovoce.language.names import find_names, may_be_a_name
from sottovoce.search.codebook import Codebook
from sottovoce.search.query import Words


def choose_key(query: Words, codebook: Codebook, *, names: bool = False) -> str | None:
    """The rarest codebook word. Unless `names` is set, a name is no key and a likely one is a last resort."""
    lexicon = codebook.lexicon
    is_name = [False] * len(query) if names else find_names(query, lexicon)
    candidates = [
        (names or not may_be_a_name(query, place, lexicon), lexicon.family_rarity_of(word), word)
        for place, word in enumerate(query)
        if not is_name[place] and codebook.bucket_of(word) is not None
    ]
    return max(candidates)[-1] if candidates else None
