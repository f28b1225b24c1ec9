import duckdb
import polars as pl
import pytest

from claimbase.home import Home
from claimbase.schema.tables import PUBLISHED
from claimbase.warehouse.database import load_tables
from tests.helpers import build_tables, write_jsonl


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("home")).create()
    write_jsonl(home.inbox / "a.jsonl", {"abstract": "It gains 5%.", "title": "One"}, "We prove a theorem.")
    return build_tables(home)


@pytest.fixture
def ask(tables, tmp_path):
    """Runs a query on one claim with these changes, or on one for each of a list, ten characters apart."""

    def ask(query, claim=(), abstract=()):
        claims = claim if isinstance(claim, list) else [dict(claim)]
        places = [{"claim_id": f"c{n}", "raw_start": 10 * n, "raw_end": 10 * n + 4} for n in range(len(claims))]
        changes = {"claims": list(map(dict.__or__, places, claims)), "abstracts": [dict(abstract)]}
        for table in PUBLISHED:
            rows = [row | new for row in tables[table.name].to_dicts() for new in changes.get(table.name, [{}])]
            pl.DataFrame(rows, table.schema).write_parquet(tmp_path / f"{table.name}.parquet")
        with duckdb.connect() as connection:
            load_tables(connection, tmp_path)
            return connection.execute(query).fetchall()

    return ask
