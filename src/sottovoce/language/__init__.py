"""Tokens, public frequencies, word vectors and sentence encoders."""
