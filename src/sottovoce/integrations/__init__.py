"""Private search inside other programs."""
