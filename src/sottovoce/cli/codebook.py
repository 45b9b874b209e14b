"""sottovoce codebook"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sottovoce.core.errors import InputError
from sottovoce.files.lines import open_text
from sottovoce.language.tokens import tokenize
from sottovoce.search.codebook import save_codebook
from sottovoce.search.domains import build_codebook


def codebook(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE...", help="A public corpus, as for `index`.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The codebook to write.")],
    language: Annotated[str, typer.Option(help="The corpus's language, for stemming.")] = "english",
    leave_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Words that must never be sent.")
    ] = None,
) -> None:
    """Build a codebook for a domain or a language."""
    if out.exists():
        raise InputError(f"{out} already exists. A codebook in use must not change, so choose a new name.")
    left_out: list[str] = []
    if leave_out:
        with open_text(leave_out) as file:
            left_out = [word for _, line in file.lines for word in tokenize(line)]
    made = build_codebook(sources, "-".join(tokenize(out.stem)) or "unnamed", language.lower(), left_out)
    save_codebook(made, out)
    print(
        f"Wrote {(made.probe >= 0).sum():,} words in {made.size:,} buckets. "
        f"Use it with --param codebook={out}. Share it widely, or it makes you recognisable.",
        file=sys.stderr,
    )
