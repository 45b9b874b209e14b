"""What every search back end offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from sottovoce.core.types import Hit, Probe


class Engine(ABC):
    """An untrusted search engine. It is given probes and nothing else."""

    @abstractmethod
    def fetch(self, probes: Sequence[Probe], depth: int) -> list[list[Hit]]:
        """The best `depth` hits of every probe, in the probes' order."""

    def close(self) -> None:  # noqa: B027
        """Release connections and files, if there are any."""
