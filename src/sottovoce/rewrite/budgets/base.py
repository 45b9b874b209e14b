"""What every scorer offers."""

from abc import ABC, abstractmethod

import numpy as np

from sottovoce.core.types import Floats
from sottovoce.rewrite.words import Words


class Scorer(ABC):
    """Its keyword arguments are its parameters."""

    reads_text = True
    """The scores depend on the private text, and so would the noise."""
    low_is_sensitive = False

    @abstractmethod
    def scores(self, words: Words) -> Floats:
        """One score for each position. NaN stands for the most sensitive."""


class Uniform(Scorer):
    reads_text = False

    def scores(self, words: Words) -> Floats:
        return np.ones(len(words))
