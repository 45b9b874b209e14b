"""Phrase lists, learned from a public corpus."""
