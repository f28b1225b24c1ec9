"""Writes a run's events over connections that stay open.

Dagster opens and closes an SQLite file for each event, which takes half the time of a run that has nothing to do.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

import dagster as dg
import sqlalchemy


@contextmanager
def connections_kept(instance: dg.DagsterInstance) -> Iterator[None]:
    """Another kind of storage, which a user may have set up, is left as it is."""
    storage: Any = instance.event_log_storage
    create = storage.run_connection

    @cache
    def engine_of(shard: str) -> sqlalchemy.Engine:
        with create(shard):
            engine = sqlalchemy.create_engine(storage.conn_string_for_shard(shard), connect_args={"timeout": 30})
        # With Dagster's write-ahead log, a power cut can then cost the last events, but does no damage.
        sqlalchemy.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = 1"))
        cleanup.callback(engine.dispose)
        return engine

    def connect(run_id: str) -> Any:
        return engine_of(run_id).begin()

    with ExitStack() as cleanup:
        if hasattr(storage, "conn_string_for_shard"):
            for name, method in {"run_connection": connect, "index_connection": partial(connect, "index")}.items():
                setattr(storage, name, method)
                cleanup.callback(delattr, storage, name)
        yield
