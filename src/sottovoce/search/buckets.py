"""The default method: spend the budget on one choice of bucket, and send all of that bucket."""

import hmac
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sottovoce.core.checks import valid_epsilon
from sottovoce.core.errors import InputError
from sottovoce.privacy.ledger import Draw, Transaction
from sottovoce.privacy.randomness import KEY_BYTES, lie_probability, randomised_response
from sottovoce.privacy.receipt import Receipt
from sottovoce.search.codebook import default_codebook
from sottovoce.search.keys import choose_key
from sottovoce.search.method import ADDRESS_AND_TIME, Method, Plan, valid_probes
from sottovoce.search.query import Words

MISSED = (
    "The draw picked another bucket than your key word's, so the results will be poor, now and on a repeat. "
    "Asking for a retry sends the right bucket, with no guarantee."
)
KEYLESS = (
    "No word of this query can be a key (names, numbers, stop words and very rare words cannot), "
    "so an unrelated bucket was chosen and the results will be poor."
)
_UNPROTECTED = (
    "One word of your query, the key, is usually sent among the others, and a one-word query is sent whole. "
    "You can deny that it was yours, but it is not secret.",
    "Someone who already has a short list of what you might search for can usually pick the right one.",
    "Searches whose keys share a bucket send the same probes, so repeats show: over several searches "
    "the guarantee holds only between histories with the same pattern of repeats.",
    "Related searches in a row can point to the key word.",
    ADDRESS_AND_TIME,
)


def _odds(epsilon: float) -> str:
    """e^epsilon for a reader, rounded up so that the claim stays true."""
    if epsilon > 25:
        return f"e^{epsilon}"
    scale = 100 if epsilon < 3 else 1
    return f"{math.ceil(math.exp(epsilon) * scale) / scale:,.12g}"


class Buckets(Method):
    name = "buckets"

    def __init__(self, *, epsilon: float = 12.0, probes: int = 20, names: bool = False) -> None:
        self.epsilon, self.names = valid_epsilon(epsilon), names
        self.codebook = default_codebook()
        count = valid_probes(probes)
        self.settings = {
            "epsilon": self.epsilon,
            "probes": count,
            "names": names,
            "codebook": self.codebook.name,
        }
        self.probes_of = lru_cache(self.codebook.size)(lambda bucket: self.codebook.write_out(bucket, count))

    def key_bucket(self, query: Words) -> int | None:
        key = choose_key(query, self.codebook, names=self.names)
        return None if key is None else self.codebook.bucket_of(key)

    def plans(self, queries: Sequence[Words], rng: np.random.Generator) -> list[Plan]:
        plans = []
        for query in queries:
            truth, keyed = self._true_bucket(query, rng.bytes(KEY_BYTES))
            drawn = randomised_response(truth, self.codebook.size, self.epsilon, rng)
            plans.append(self._plan(drawn, truth, keyed, self._receipt(self.epsilon)))
        return plans

    def remembered_plan(self, query: Words, ledger: Transaction, rng: np.random.Generator) -> Plan:
        truth, keyed = self._true_bucket(query, ledger.secret)
        slot = ledger.digest("bucket", self.codebook.checksum, truth)
        # A draw made at a larger epsilon than the one asked for would protect less than the user expects.
        usable = [(draw.epsilon, draw.value) for draw in ledger.recall(slot) if draw.epsilon]
        if usable := [(epsilon, value) for epsilon, value in usable if epsilon <= self.epsilon]:
            epsilon, value = max(usable)
            return self._plan(int(value), truth, keyed, replace(self._receipt(epsilon), replayed=True))
        drawn = randomised_response(truth, self.codebook.size, self.epsilon, rng)
        ledger.remember(slot, Draw(self.epsilon, str(drawn)))
        return self._plan(drawn, truth, keyed, self._receipt(self.epsilon))

    def retry_plan(self, query: Words) -> Plan:
        truth = self.key_bucket(query)
        if truth is None:
            raise InputError("No word of this query can be a key, so a retry cannot help.")
        reason = (
            "A retry sends your key word's bucket without a draw, so the engine can be sure of the bucket."
        )
        return Plan(self.probes_of(truth), self._receipt(self.epsilon).voided(reason))

    def _true_bucket(self, query: Words, secret: bytes) -> tuple[int, bool]:
        bucket = self.key_bucket(query)
        if bucket is not None:
            return bucket, True
        digest = hmac.digest(secret, f"keyless {' '.join(query)}".encode(), "sha256")
        return int.from_bytes(digest) % self.codebook.size, False

    def _plan(self, drawn: int, truth: int, keyed: bool, receipt: Receipt) -> Plan:
        notes = (KEYLESS,) if not keyed else (MISSED,) if drawn != truth else ()
        return Plan(self.probes_of(drawn), receipt, notes)

    def _receipt(self, epsilon: float) -> Receipt:
        size = self.codebook.size
        return Receipt(
            method=self.name,
            guarantee="pure",
            unit="query",
            epsilon=epsilon,
            summary=(
                f"The engine gets one of {size:,} fixed buckets of unrelated words. Every query whose key "
                "word is in that bucket looks exactly the same, and the rest of the query stays on this "
                f"machine. In {100 * lie_probability(size, epsilon):.3g}% of draws another bucket is "
                f"picked, so no query is more than {_odds(epsilon)} times as likely as any other to have "
                "caused these probes."
            ),
            unprotected=_UNPROTECTED,
            parameters={**self.settings, "epsilon": epsilon},
        )
