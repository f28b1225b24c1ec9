"""Releases: their files, queries on them, and comparing, rolling back and removing them."""

# Left alone, DuckDB downloads an extension whenever a query names one.
OFFLINE: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}
