"""Search without telling the engine your query, and measure whether that worked.

The names below are the public interface. Everything in the subpackages may change between releases.
"""

from sottovoce.client import Answer, Client, index, obfuscate
from sottovoce.core.errors import BudgetError, EngineError, InputError, SottovoceError
from sottovoce.core.types import Hit
from sottovoce.privacy.receipt import Receipt
from sottovoce.search.method import Plan

__all__ = [
    "Answer",
    "BudgetError",
    "Client",
    "EngineError",
    "Hit",
    "InputError",
    "Plan",
    "Receipt",
    "SottovoceError",
    "index",
    "obfuscate",
]
