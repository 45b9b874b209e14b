"""What every search back end offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sottovoce.core.types import Hit, Probe
from sottovoce.engines.capabilities import Capabilities


@dataclass(frozen=True)
class Fetched:
    pages: list[list[Hit]]
    """The hits of each probe, in the probes' order."""
    sent: list[str]
    """The searches that reached the engine, as it read them."""
    warnings: list[str] = field(default_factory=list)


class Engine(ABC):
    """An untrusted search engine. It is given probes and nothing else."""

    name = "the engine"
    """For messages, so never with a key or a password in it."""
    capabilities = Capabilities()
    exposes: tuple[str, ...] = ()
    """What this engine learns besides the probes, for the receipt."""

    @abstractmethod
    def fetch(self, probes: Sequence[Probe], depth: int) -> list[list[Hit]]:
        """The best `depth` hits of every probe, in the probes' order."""

    def gather(self, probes: Sequence[Probe], depth: int, finished_one: Callable[[], None]) -> Fetched:
        """Fetch probes that are already written out. An engine that can fail in part says what failed."""
        return Fetched(self.fetch(probes, depth), [self.capabilities.spell(probe) for probe in probes])

    def close(self) -> None:  # noqa: B027
        """Release connections and files, if there are any."""
