"""Receipts, randomness and the ledger."""
