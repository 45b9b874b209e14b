"""Users' files: the only place that knows encodings, separators and archives."""
