"""Marked-up text to plain text, with a map back to the raw offsets."""
