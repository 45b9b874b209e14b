"""Errors, folders, atomic writes and the types that every layer shares."""
