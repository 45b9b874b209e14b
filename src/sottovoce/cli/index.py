"""sottovoce index"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from sottovoce import client


def index(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="SOURCE...", help="Folders of text, JSONL, CSV, TSV or BEIR collections."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put the index.")],
) -> None:
    """Build an embedded search index."""
    count = client.index(sources, out)
    logging.getLogger("sottovoce").info("Indexed %s document%s in %s.", f"{count:,}", "s" * (count != 1), out)
