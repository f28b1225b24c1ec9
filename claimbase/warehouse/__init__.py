"""Releases: the gate before them, their DuckDB file, and queries on it."""
