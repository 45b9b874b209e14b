"""The Python interface."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from sottovoce.core.checks import whole_number
from sottovoce.core.errors import InputError
from sottovoce.core.types import Hit
from sottovoce.engines.base import Engine
from sottovoce.engines.registry import open_engine
from sottovoce.language.encoder import Encoder, ModelUnavailableError, default_encoder
from sottovoce.privacy.ledger import Ledger, valid_cap
from sottovoce.privacy.receipt import Receipt
from sottovoce.search.interests import Fusion
from sottovoce.search.method import Plan
from sottovoce.search.planner import Planner
from sottovoce.search.pooling import pool_hits
from sottovoce.search.profile import Profile
from sottovoce.search.query import query_words
from sottovoce.search.ranking import rank
from sottovoce.search.registry import DEFAULT_METHOD, create_method

MAX_DEPTH = 10_000
_PERSONALISED = 100
_NO_MODEL = "The ranking model is not on this machine and could not be fetched, so ranking is lexical only."
_DRY_RUN = "Nothing was sent or charged. A real search makes its own draw, so its probes may differ."

log = logging.getLogger("sottovoce")


@dataclass(frozen=True)
class Answer:
    """`sent` and `receipt` are what the engine could know. The rest is for the user alone."""

    results: list[Hit] = field(repr=False)
    sent: list[str]
    receipt: Receipt
    notes: list[str] = field(repr=False)
    ranker: Literal["cascade", "lexical"] | None
    """How the results were ranked; None for a dry run."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"receipt": self.receipt.to_dict()}


class Client:
    """Searches an engine without telling it the query. One client may serve many threads.

    `engine` is an index folder. `epsilon`, `probes` and `vectors` default to the method's own values, and
    `parameters` holds any others. `depth` is the number of hits asked for each probe. `cap` refuses searches
    once the ledger's total would pass it. A `seed` makes runs repeatable and not private. `profile`
    keeps the words of queries and clicks on this machine, and `personalise` also ranks by them.
    """

    def __init__(
        self,
        engine: str | Path | Engine,
        *,
        method: str = DEFAULT_METHOD,
        epsilon: float | None = None,
        probes: int | None = None,
        vectors: str | Path | None = None,
        parameters: Mapping[str, object] | None = None,
        depth: int = 100,
        ranker: Literal["cascade", "lexical"] = "cascade",
        profile: bool = False,
        personalise: Fusion | None = None,
        cap: float | None = None,
        seed: int | None = None,
    ) -> None:
        if ranker not in ("cascade", "lexical"):
            raise InputError(f"ranker must be cascade or lexical, not {ranker!r}.")
        if personalise not in (None, "ranks", "scores"):
            raise InputError(f"personalise must be ranks or scores, not {personalise!r}.")
        self._profile, self._personalise = Profile() if profile or personalise else None, personalise
        self._ranker, self._cap = ranker, valid_cap(cap)
        self._depth = whole_number("depth", depth, 1, MAX_DEPTH)
        self._engine = open_engine(engine)
        self._planner = _planner(method, parameters, seed, epsilon=epsilon, probes=probes, vectors=vectors)
        self._ledger = Ledger()

    def search(self, query: str, *, top: int = 10, dry_run: bool = False, retry: bool = False) -> Answer:
        """The best `top` results. A dry run sends nothing; a retry after a miss gives up the guarantee."""
        words, top = query_words(query), whole_number("top", top, 1, 1_000_000)
        # Any download comes first, so that it cannot depend on the plan or the results.
        encoder = None if dry_run else self._encoder
        interests = self._profile.read() if self._profile else None
        plan = self._planner.charged_plan(
            words, self._ledger, cap=self._cap, dry_run=dry_run, retry=retry, interests=interests
        )
        notes = list(plan.notes)
        if dry_run:
            return Answer([], plan.sent, plan.receipt, [*notes, _DRY_RUN], None)
        if self._planner.method.sends_query:
            log.warning("The method %s sends your true query to the engine.", plan.receipt.method)
        pool = pool_hits(self._engine.fetch(plan.probes, self._depth))
        if self._ranker == "cascade" and encoder is None:
            notes.append(_NO_MODEL)
        results = rank(words, pool, encoder)
        if interests and self._personalise:
            results = interests.rerank(results[: max(top, _PERSONALISED)], self._personalise)
        if self._profile:
            with self._profile.updating() as updated:
                updated.add_query(words)
        return Answer(results[:top], plan.sent, plan.receipt, notes, "cascade" if encoder else "lexical")

    def record_click(self, result: Hit) -> None:
        """Add a result that the user opened to the profile. No engine is told."""
        if self._profile is None:
            raise InputError("Clicks are recorded only by a client with profile=True or personalise set.")
        with self._profile.updating() as interests:
            interests.add_click(result.content)

    @cached_property
    def _encoder(self) -> Encoder | None:
        try:
            return default_encoder() if self._ranker == "cascade" else None
        except ModelUnavailableError:
            return None

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def obfuscate(
    queries: Iterable[str],
    *,
    method: str = DEFAULT_METHOD,
    epsilon: float | None = None,
    probes: int | None = None,
    vectors: str | Path | None = None,
    parameters: Mapping[str, object] | None = None,
    seed: int | None = None,
) -> Iterator[Plan]:
    """A plan (`sent` and `receipt`) for each query, in order. Draws are fresh, and no ledger is kept."""
    if isinstance(queries, str):
        raise InputError("obfuscate takes a list of queries. Put a single one in a list.")
    planner = _planner(method, parameters, seed, epsilon=epsilon, probes=probes, vectors=vectors)
    return planner.fresh_plans(map(query_words, queries))


def index(sources: str | Path | Iterable[str | Path], out: str | Path) -> int:
    """Build an embedded index in the folder `out`, and return the number of documents in it."""
    from sottovoce.engines.embedded import build_index
    from sottovoce.files.documents import read_documents

    paths = [sources] if isinstance(sources, str | PathLike) else list(sources)
    return build_index(read_documents(paths), Path(out).expanduser())


def _planner(
    method: str, parameters: Mapping[str, object] | None, seed: int | None, **shared: object
) -> Planner:
    given = {**(parameters or {}), **{name: value for name, value in shared.items() if value is not None}}
    return Planner(create_method(method, given), seed)
