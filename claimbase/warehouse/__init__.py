"""Releases: the gate before them, their DuckDB file, and queries on it."""

# Left alone, DuckDB downloads an extension whenever a query names one.
OFFLINE: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}
