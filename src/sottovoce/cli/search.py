"""sottovoce search"""

import json
import sys
from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer

from sottovoce.cli import options
from sottovoce.cli.answer import print_answer
from sottovoce.client import Client
from sottovoce.files.lines import open_text
from sottovoce.search.query import MAX_CHARACTERS, query_words
from sottovoce.search.registry import DEFAULT_METHOD


class Ranker(StrEnum):
    cascade = "cascade"
    lexical = "lexical"


class Fusion(StrEnum):
    ranks = "ranks"
    scores = "scores"


def search(
    words: Annotated[
        list[str],
        typer.Argument(metavar="QUERY", help="The query, or - to keep it out of the shell's history."),
    ],
    engine: Annotated[str, typer.Option(metavar="SPEC", help="An index folder.")],
    method: options.MethodName = DEFAULT_METHOD,
    epsilon: options.Epsilon = None,
    probes: options.Probes = None,
    vectors: options.Vectors = None,
    param: options.Parameters = None,
    depth: Annotated[int, typer.Option(help="Hits to ask for with each probe.")] = 100,
    top: Annotated[int, typer.Option(help="Results to show.")] = 10,
    ranker: Annotated[Ranker, typer.Option(help="lexical needs no model.")] = Ranker.cascade,
    profile: Annotated[
        bool, typer.Option("--profile", help="Keep this query's words in your local profile.")
    ] = False,
    personalise: Annotated[
        Fusion | None, typer.Option(help="Also rank by your profile, fusing ranks or scores.")
    ] = None,
    cap: Annotated[float | None, typer.Option(help="Refuse if the ledger's total would pass this.")] = None,
    seed: options.Seed = None,
    retry: Annotated[
        bool, typer.Option("--retry", help="After a miss, send the right bucket. No guarantee.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the probes and send nothing.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Search privately."""
    query = _ask() if words == ["-"] else " ".join(words)
    plain = query_words(query)
    with Client(
        engine,
        method=method,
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
    ) as client:
        answer = client.search(query, top=top, dry_run=dry_run, retry=retry)
    if as_json:
        print(json.dumps(answer.to_dict()))
    else:
        print_answer(answer, plain)
    for note in answer.notes:
        print(f"Note: {note}", file=sys.stderr)


def _ask() -> str:
    if not sys.stdin.isatty():
        with open_text("-") as piped:
            lines = islice(piped.lines, MAX_CHARACTERS + 1)
            return "".join(line[: MAX_CHARACTERS + 1] for _, line in lines)
    print("Query: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline()
