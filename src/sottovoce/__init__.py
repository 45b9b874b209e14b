"""Search without telling the engine your query, and measure whether that worked.

The names below, and those that the docs show, are the public interface. The rest may change between releases.
"""

from sottovoce.client import Answer, Client, Progress, Setup, index, obfuscate
from sottovoce.core.errors import BudgetError, EngineError, InputError, SottovoceError
from sottovoce.core.types import Hit
from sottovoce.privacy.receipt import Receipt
from sottovoce.rewrite import Rewriter, Rewritten
from sottovoce.search.method import Plan

__all__ = [
    "Answer",
    "BudgetError",
    "Client",
    "EngineError",
    "Hit",
    "InputError",
    "Plan",
    "Progress",
    "Receipt",
    "Rewriter",
    "Rewritten",
    "Setup",
    "SottovoceError",
    "index",
    "obfuscate",
]
