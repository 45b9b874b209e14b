"""Penn Treebank parts of speech, from TextBlob's Pattern tagger (De Smedt and Daelemans 2012)."""

import threading
from collections.abc import Callable, Sequence
from functools import cache

from sottovoce.core.extras import require

Tagger = Callable[[Sequence[str]], list[str]]

PENN_TAGS = frozenset(
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "  # noqa: SIM905
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB".split()
)

_loading = threading.Lock()


@cache
def load_tagger() -> Tagger:
    """A function that gives one tag for each word."""
    require("methods", "textblob")
    from textblob.en import parser

    def tag(words: Sequence[str]) -> list[str]:
        return [tag for _, tag in parser.find_tags(list(words))]

    # The tagger reads its lexicon on first use, and another thread must not see it half read.
    with _loading:
        tag(["warm", "up"])
    return tag
