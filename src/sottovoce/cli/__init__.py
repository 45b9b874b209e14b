"""The sottovoce command."""
