"""Word-level mechanisms. They work on arrays of word ids and know nothing of text."""
