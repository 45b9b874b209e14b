"""Small made-up inputs that many tests share."""

import json

import numpy as np

from sottovoce import Client
from sottovoce.core.types import Hit
from sottovoce.engines.base import Engine
from sottovoce.language.lexicon import english

CERTAIN = 60.0
"""An epsilon at which buckets miss less than once in 10^22 draws."""

DOCUMENTS = [
    {
        "id": "alcohol",
        "title": "Drinking on metformin",
        "text": "Alcohol with metformin can upset the liver.",
    },
    {"id": "dose", "title": "Metformin doses", "text": "The first dose of metformin is taken with a meal."},
    {
        "id": "tremor",
        "title": "Parkinson's disease",
        "text": "A resting tremor is an early sign of Parkinson's.",
    },
    {"id": "hiv", "title": "HIV tests", "text": "An HIV test is reliable six weeks after exposure."},
    {"id": "bread", "title": "Bread", "text": "Knead the dough, and leave it in a warm place to rise."},
    {"id": "cafe", "title": "Café Ménière", "text": "A café that serves crêpes to people with vertigo."},
]


def write_vectors(path, width=16):
    """Random vectors for common words and the documents' words, with a few rows that are no words."""
    words = [
        *english().most_common(1500),
        "metformin",
        "alcohol",
        "tremor",
        "hiv",
        "liver",
        "dose",
        "1987",
        ",",
    ]
    words = list(dict.fromkeys([*words, *" ".join(SUBJECTS.values()).split()]))
    matrix = np.random.default_rng(0).normal(size=(len(words), width))
    rows = (
        f"{word} {' '.join(f'{value:.5f}' for value in row)}\n"
        for word, row in zip(words, matrix, strict=True)
    )
    path.write_text("".join(rows))
    return path


class RecordingEngine(Engine):
    """Notes all that it is given, and answers from DOCUMENTS."""

    def __init__(self):
        self.requests = []

    def fetch(self, probes, depth):
        self.requests.append((tuple(probes), depth))
        hits = [Hit(**entry) for entry in DOCUMENTS]
        return [
            [hit for hit in hits if set(probe.words) & set(hit.content.lower().split())] for probe in probes
        ]

    @property
    def words(self):
        return {word for probes, _ in self.requests for probe in probes for word in probe.words}


def certain_client(engine=None, **options):
    return Client(engine or RecordingEngine(), **{"epsilon": CERTAIN, "ranker": "lexical"} | options)


SUBJECTS = {
    "health": "doctor liver dose tremor nurse hospital fever blood medicine patient alcohol surgery",
    "sport": "football goal stadium referee league player season trophy coach striker match victory",
    "money": "bank loan profit market shares economy budget inflation trade investor currency tax",
    "music": "guitar album singer concert piano melody orchestra drummer song chorus rhythm opera",
    "farming": "wheat tractor harvest barn cattle orchard soil meadow plough sheep barley pasture",
}


def write_corpus(path):
    """300 documents, each made of one subject's words and a number."""
    rng = np.random.default_rng(0)
    texts = [
        " ".join(rng.choice(words.split(), 12)) + " 1987" for words in SUBJECTS.values() for _ in range(60)
    ]
    path.write_text("".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)))
    return path


def made_up_queries(count, seed=0):
    """Distinct queries of two to four words on one subject each."""
    rng, queries = np.random.default_rng(seed), {}
    while len(queries) < count:
        words = rng.choice(list(SUBJECTS.values())).split()
        chosen = rng.choice(words, rng.integers(2, 5), replace=False)
        queries.setdefault(frozenset(chosen), " ".join(chosen))
    return list(queries.values())
