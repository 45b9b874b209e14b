"""A public pool of queries that a method may send."""

from pathlib import Path

from sottovoce.core.errors import InputError
from sottovoce.files.queries import read_queries
from sottovoce.language.tokens import tokenize
from sottovoce.search.query import Words


def read_public_queries(path: Path) -> list[Words]:
    """The file's distinct queries in plain form, in order."""
    distinct = dict.fromkeys(tuple(tokenize(query.text)) for query in read_queries(path))
    distinct.pop((), None)
    if not distinct:
        raise InputError(f"{path} holds no query with a word in it. Name a file of public queries.")
    return list(distinct)
