"""Rewriting documents under a privacy budget: chunk, score, share out the budget, replace."""

from sottovoce.rewrite.rewriter import Chunk, Rewriter, Rewritten
from sottovoce.rewrite.settings import Settings

__all__ = ["Chunk", "Rewriter", "Rewritten", "Settings"]
