"""What rewritten documents still give away, and what they are still good for."""
