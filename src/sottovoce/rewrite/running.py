"""Running a stream of jobs here or on a cluster, and adding up what was released."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from sottovoce.core.cluster import ray_data_map
from sottovoce.core.errors import InputError, SottovoceError
from sottovoce.privacy.receipt import Receipt
from sottovoce.rewrite.rewriter import Batch, Job, Rewriter, Rewritten
from sottovoce.rewrite.settings import Settings

_PART_WORDS = 5000
_PART_LINES = 100_000


def run_jobs(
    rewriter: Rewriter, jobs: Iterable[Job], *, ray: str | None = None, explain: bool = False
) -> Iterator[Rewritten]:
    batches = rewriter.batches(jobs)
    if ray is None:
        results: Iterable[list[Rewritten]] = (rewriter.rewrite_batch(batch, explain) for batch in batches)
    else:
        results = ray_data_map(
            ray, RemoteRewriter(rewriter.settings.with_absolute_paths(), rewriter.receipt, explain), batches
        )
    for result in results:
        yield from result


@dataclass(frozen=True)
class RemoteRewriter:
    """Travels to the workers. It holds no random state, so no two of them can share any."""

    settings: Settings
    receipt: Receipt
    explain: bool = False
    _last: ClassVar[list[Rewriter]] = []

    def __call__(self, batch: Batch) -> list[Rewritten]:
        if not self._last or (self._last[0].settings, self._last[0].receipt) != (self.settings, self.receipt):
            self._last[:] = [Rewriter(self.settings)]
        if self._last[0].receipt != self.receipt:
            raise SottovoceError(
                "A worker has other vectors or phrases than this machine. "
                "Give --vectors a file that is the same on every node."
            )
        return self._last[0].rewrite_batch(batch, self.explain)


def parts_of_one_text(rewriter: Rewriter, read_lines: Callable[[], Iterable[str]]) -> Iterator[Job]:
    """A long text in parts that share its budget by their numbers of words. The lines are read twice.

    The cuts depend on the layout alone, so they keep a public allocation public.
    """
    settings = rewriter.settings
    if settings.per_word:
        yield from (Job(text) for text, _ in _parts(rewriter, read_lines()))
        return
    total = left = sum(map(rewriter.count_words, read_lines()))
    for text, words in _parts(rewriter, read_lines()):
        if (left := left - words) < 0:
            raise InputError("The input grew while it was being read. Try again once it is complete.")
        yield Job(text, settings.epsilon * words / max(total, 1))


def _parts(rewriter: Rewriter, lines: Iterable[str]) -> Iterator[tuple[str, int]]:
    part: list[str] = []
    words = 0
    for line in lines:
        part.append(line)
        words += rewriter.count_words(line)
        if words >= _PART_WORDS or len(part) >= _PART_LINES:
            yield "".join(part), words
            part, words = [], 0
    if part:
        yield "".join(part), words


class Tally:
    """The receipt of a whole run."""

    def __init__(self, rewriter: Rewriter, one_text: bool = False) -> None:
        self._rewriter, self._one_text = rewriter, one_text
        self.texts = self.words = self._longest = 0

    def add(self, rewritten: Rewritten) -> None:
        self.words += rewritten.words
        self.texts = 1 if self._one_text else self.texts + bool(rewritten.words)
        self._longest = self.words if self._one_text else max(self._longest, rewritten.words)

    @property
    def epsilon_per_word(self) -> float:
        settings = self._rewriter.settings
        return settings.epsilon if settings.per_word else settings.epsilon * self.texts / max(self.words, 1)

    def receipt(self, *also_unprotected: str) -> Receipt:
        """Epsilon is the largest of any text. The total holds even if one person wrote them all."""
        receipt = self._rewriter.receipt
        epsilon = receipt.epsilon
        if epsilon is not None and self._rewriter.settings.per_word:
            epsilon *= max(self._longest, 1)
        return replace(
            receipt, epsilon=epsilon, draws=self.texts, unprotected=(*receipt.unprotected, *also_unprotected)
        )
