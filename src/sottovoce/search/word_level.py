"""Noisy copies of a query, made word by word with any mechanism."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sottovoce.core.checks import valid_epsilon
from sottovoce.core.types import Probe
from sottovoce.language.vectors import UNKNOWN, load_vectors
from sottovoce.mechanisms.base import Mechanism
from sottovoce.privacy.receipt import Receipt
from sottovoce.search.method import ADDRESS_AND_TIME, REPEATS, Method, Plan, valid_probes
from sottovoce.search.query import Words

_UNKNOWN_WORDS = "Numbers and words outside the vocabulary were replaced by unrelated words."


class WordLevel(Method):
    def __init__(
        self,
        name: str,
        mechanism: type[Mechanism],
        parameters: Mapping[str, Any],
        *,
        epsilon: float = 10.0,
        probes: int = 20,
        vectors: Path | None = None,
    ) -> None:
        self.name, self.epsilon, self.copies = name, valid_epsilon(epsilon), valid_probes(probes)
        self.vectors = load_vectors(vectors)
        self.mechanism = mechanism(self.vectors, **parameters)
        self.settings = {
            "epsilon": self.epsilon,
            "probes": self.copies,
            "vectors": self.vectors.fingerprint,
            **parameters,
        }

    def plans(self, queries: Sequence[Words], rng: np.random.Generator) -> list[Plan]:
        ids = self.vectors.ids(word for query in queries for word in query)
        drawn = self.mechanism.sample(np.repeat(ids, self.copies), self.epsilon, rng).reshape(-1, self.copies)
        vocabulary, plans, start = self.vectors.words, [], 0
        for query in queries:
            rows = slice(start, start := start + len(query))
            probes = tuple(
                Probe(tuple(" ".join([vocabulary[word] for word in copy]).split()))
                for copy in drawn[rows].T.tolist()
            )
            notes = (_UNKNOWN_WORDS,) if UNKNOWN in ids[rows] else ()
            plans.append(Plan(probes, self._receipt(len(query)), notes))
        return plans

    def _receipt(self, words: int) -> Receipt:
        promise = self.mechanism.promise
        return Receipt(
            method=self.name,
            guarantee=promise.guarantee,
            unit="word",
            epsilon=self.epsilon,
            draws=words * self.copies,
            summary=f"Each word is replaced at random in each probe, and the costs add up. {promise.summary}",
            unprotected=(
                *promise.unprotected,
                "The number of words in the query.",
                "A word is often replaced by itself or a close relative, "
                "and comparing the probes with one another can give away the query.",
                REPEATS,
                ADDRESS_AND_TIME,
            ),
            parameters=self.settings,
        )
