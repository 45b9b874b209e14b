"""Rebuilds the built-in phrase lists from WordNet's definitions and examples."""

import json
import tempfile
from pathlib import Path

from sottovoce.language.wordnet import load_wordnet
from sottovoce.rewrite.phrases.learning import learn_phrases
from sottovoce.rewrite.phrases.lists import BUILT_IN

with tempfile.TemporaryDirectory() as scratch:
    corpus = Path(scratch) / "glosses.jsonl"
    with corpus.open("w") as file:
        for synset in load_wordnet().all_synsets():
            print(json.dumps({"text": "; ".join([synset.definition(), *synset.examples()])}), file=file)
    lists = learn_phrases([corpus], BUILT_IN, min_count=3)
BUILT_IN.chmod(0o755)
for path in BUILT_IN.iterdir():
    path.chmod(0o644)
print({chunker: len(phrases) for chunker, phrases in lists.items()})
