"""The options that `search`, `serve` and `mcp` share, declared once."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import partial, wraps
from typing import Annotated, Any

import typer

from sottovoce.cli import options
from sottovoce.client import Client
from sottovoce.core.config import SECRET_OPTIONS
from sottovoce.core.errors import InputError
from sottovoce.engines.registry import SPECS

OpenClient = Callable[[], Client]
Top = Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="Results to show.")]


class Ranker(StrEnum):
    cascade = "cascade"
    lexical = "lexical"


class Fusion(StrEnum):
    ranks = "ranks"
    scores = "scores"


def _open_client(
    *,
    engine: Annotated[str | None, typer.Option(metavar="SPEC", help=f"Where to search: {SPECS}.")] = None,
    engine_option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An option of the engine. Repeatable.")
    ] = None,
    proxy: Annotated[
        str | None,
        typer.Option(metavar="URL", help="An HTTP or SOCKS proxy; Tor is socks5h://127.0.0.1:9050."),
    ] = None,
    method: Annotated[
        str | None, typer.Option(help="How to hide the query (usually buckets); see `sottovoce methods`.")
    ] = None,
    level: options.LevelName = None,
    epsilon: options.Epsilon = None,
    probes: options.Probes = None,
    vectors: options.Vectors = None,
    param: options.Parameters = None,
    depth: Annotated[
        int | None, typer.Option(help="Hits to ask for with each probe (100; 20 on SearXNG and Brave).")
    ] = None,
    ranker: Annotated[Ranker, typer.Option(help="lexical needs no model.")] = Ranker.cascade,
    profile: Annotated[
        bool, typer.Option("--profile", help="Keep the words of queries and clicks in your local profile.")
    ] = False,
    personalise: Annotated[
        Fusion | None, typer.Option(help="Also rank by your profile, fusing ranks or scores.")
    ] = None,
    cap: Annotated[float | None, typer.Option(help="Refuse if the ledger's total would pass this.")] = None,
    seed: options.Seed = None,
) -> Client:
    return Client(
        engine,
        method=method,
        level=level,
        epsilon=epsilon,
        probes=probes,
        vectors=vectors,
        parameters=options.named_values(param),
        depth=depth,
        ranker=ranker.value,
        profile=profile,
        personalise=personalise.value if personalise else None,
        cap=cap,
        seed=seed,
        proxy=proxy,
        engine_options=_engine_options(engine_option),
    )


def _engine_options(assignments: list[str] | None) -> dict[str, object]:
    if not all("=" in assignment for assignment in assignments or ()):
        raise InputError("--engine-option takes NAME=VALUE, such as --engine-option timeout=30.")
    values = options.named_values(assignments)
    if any(name in values for name in SECRET_OPTIONS):
        raise InputError(
            "Other users can read a command line. Put keys in the environment or the config file."
        )
    return values


def with_client_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options to a command. Its first argument becomes a function that opens the client."""
    shared = inspect.signature(_open_client).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        chosen = {name: given.pop(name) for name in shared}
        command(partial(_open_client, **chosen), **given)

    parameters = [*shared.values(), *(each.replace(kind=each.KEYWORD_ONLY) for each in own)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
