"""What a sentence says about a number: a small model reads it, and code holds the reading to its constraints."""
