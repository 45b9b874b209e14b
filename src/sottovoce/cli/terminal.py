"""Putting untrusted text on a terminal."""

import re

from rich.console import Console

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return " ".join(_CONTROLS.sub(" ", text).split())


def console() -> Console:
    """A console that reads no markup in the text it is given."""
    return Console(markup=False, highlight=False, emoji=False)
