"""Everything that decides how a text is rewritten."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from sottovoce.core.checks import real_number, valid_epsilon, whole_number
from sottovoce.core.errors import InputError

_LONGEST_FIXED_LENGTH = 100_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    epsilon: float
    """The budget of one text."""
    per_word: bool = False
    """The budget of a text is `epsilon` times the number of words that are replaced."""
    method: str = "exponential"
    chunker: str = "words"
    budget: str = "uniform"
    combine: str = "sum"
    """Whether a chunk takes the sum or the mean of its words' budgets."""
    class_share: float = 0.0
    """The share of the budget spent on noisy sensitivity classes, which then stand in for the scores."""
    keep_stop_words: bool = False
    keep_punctuation: bool = False
    length: int | None = None
    """Cut or pad every text to this many words on one line, so that its layout is protected too."""
    vectors: str | Path | None = None
    phrases: str | Path | None = None
    parameters: Mapping[str, object] = field(default_factory=dict)
    """Those of the mechanism and of the budget's scorer."""
    seed: int | None = None

    def __post_init__(self) -> None:
        valid_epsilon(self.epsilon)
        real_number("The class share", self.class_share, 0, 0.99)
        if self.seed is not None:
            whole_number("seed", self.seed, 0, 2**64 - 1)
        if self.combine not in ("sum", "mean"):
            raise InputError(f"combine must be sum or mean, not {self.combine!r}.")
        if self.class_share and self.budget == "uniform":
            raise InputError("A uniform budget has no classes to pay for. Choose another, or drop the share.")
        if self.length is not None:
            whole_number("length", self.length, 1, _LONGEST_FIXED_LENGTH)
            if self.keep_stop_words or self.keep_punctuation or self.chunker != "words":
                raise InputError(
                    "A fixed length hides the layout, which phrases, stop words and punctuation would show. "
                    "Use the words chunker, and keep neither."
                )

    def with_absolute_paths(self) -> "Settings":
        """For workers, which have working folders of their own."""
        vectors, phrases = (
            path and Path(path).expanduser().resolve() for path in (self.vectors, self.phrases)
        )
        return replace(self, vectors=vectors, phrases=phrases)
