"""Scoring words by sensitivity, and sharing a text's budget among them."""
