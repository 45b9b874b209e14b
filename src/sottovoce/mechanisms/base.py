"""What every word-level mechanism offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from sottovoce.core.types import Ints
from sottovoce.language.vectors import WordVectors
from sottovoce.privacy.receipt import Guarantee


@dataclass(frozen=True)
class Promise:
    """What holds for one draw of one word."""

    guarantee: Guarantee
    summary: str
    unprotected: tuple[str, ...] = ()


class Mechanism(ABC):
    """Replaces words of a public vocabulary at random. Its keyword arguments are its parameters."""

    promise: Promise

    def __init__(self, vectors: WordVectors) -> None:
        self.vectors = vectors

    @abstractmethod
    def sample(self, ids: Ints, epsilon: float, rng: np.random.Generator) -> Ints:
        """An independent replacement for each id of a flat array. An id may be UNKNOWN; no output is."""
