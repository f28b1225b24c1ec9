"""Read-only SQL on a release."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from os import PathLike, fspath
from typing import Any

import duckdb

from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.warehouse import OFFLINE
from claimbase.warehouse.releases import DamagedReleaseError, Release, demand_current, named_release
from claimbase.warehouse.upgrade import later_tables, upgrade_connection

_NO_WRITING = "`claimbase sql` only reads the current release: it changes nothing and opens no other file."


@contextmanager
def connect(home: Home, release: Release | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection that can neither change the release nor reach other files. SQL errors become `ClaimbaseError`.

    The release is by default the current one.
    """
    release = release or demand_current(home)
    try:
        with _open(release, OFFLINE) as connection:
            upgrade_connection(connection, release.manifest)
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            yield connection
    except duckdb.Error as error:
        is_refusal = isinstance(error, duckdb.PermissionException) or "read-only" in str(error)
        raise ClaimbaseError(f"{error}\n{_NO_WRITING}" if is_refusal else str(error)) from error


def open_dataset(home_or_release: str | PathLike[str] | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only DuckDB connection to a release, with today's tables, views and columns.

    Give a home for its current release, a release's folder, or the id of a release in the usual home, which is
    $CLAIMBASE_HOME or else ./claimbase-data. Without an argument, it is the current release of that home.
    """
    release = named_release(Home.at(), "current" if home_or_release is None else fspath(home_or_release))
    connection = _open(release, {})  # with settings, it would bar the user's own connections to the file
    for setting, value in OFFLINE.items():
        connection.execute(f"SET {setting} = {value}")
    upgrade_connection(connection, release.manifest)
    return connection


def rows_of(connection: duckdb.DuckDBPyConnection, query: str) -> tuple[list[str], Iterator[tuple[object, ...]]]:
    """The names of the result's columns, and its rows as they come."""
    result = connection.execute(query)
    if result is None or not result.description:  # the query held only comments
        return [], iter(())
    return [column[0] for column in result.description], chain.from_iterable(iter(lambda: result.fetchmany(2048), []))


def _open(release: Release, config: dict[str, Any]) -> duckdb.DuckDBPyConnection:
    try:
        return duckdb.connect(release.database, read_only=True, config=config)
    except (duckdb.IOException, duckdb.ConnectionException):
        # A client with write access locks out all others, as does one of this process with other settings.
        # The Parquet files hold the same rows.
        from claimbase.warehouse.database import load_tables  # brings in Polars, which other queries do without

        connection = duckdb.connect(config=OFFLINE)
        try:
            load_tables(connection, release.folder, later_tables(release.manifest))
        except (OSError, ValueError) as error:
            raise DamagedReleaseError(f"The release {release.id} is damaged: {error}") from error
        connection.execute("BEGIN TRANSACTION READ ONLY")
        return connection
