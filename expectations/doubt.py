"""The rows of a table for which its last pass does not vouch."""

from collections.abc import Iterator
from functools import lru_cache

import polars as pl

from claimbase.cache import batches
from claimbase.plumbing.disk import sha256_once
from claimbase.plumbing.hashes import are_repeated, are_shared
from claimbase.schema.columns import Table
from claimbase.schema.tables import TABLES
from claimbase.stages.store import Staging
from claimbase.warehouse.validation import Validation
from expectations.suite import Frames, Suite


class Excerpt(Frames):
    """Some rows of each table."""

    def __init__(self, staging: Staging, validated: Table, positions: dict[str, pl.Series]) -> None:
        super().__init__({})
        self._staging, self._validated, self._positions = staging, validated, positions

    def scan(self, table: Table) -> pl.LazyFrame:
        return pl.LazyFrame([self.column(table, name) for name in table.schema])

    def column(self, table: Table, name: str) -> pl.Series:
        if (table.name, name) not in self._columns:
            names = None if table is self._validated else [name]  # its suite asks for nearly all
            found = self._staging.rows_at(table, self._positions[table.name].to_numpy(), names)
            self._columns |= {(table.name, column.name): column for column in found}
        return self._columns[table.name, name]

    def height(self, table: Table) -> int:
        return len(self._positions[table.name])

    def batches(self, table: Table, *columns: str | pl.Expr) -> Iterator[pl.DataFrame]:
        names = {name for c in columns for name in ([c] if isinstance(c, str) else c.meta.root_names())}
        yield pl.DataFrame([self.column(table, name) for name in names]).select(*columns)


def rows_in_doubt(staging: Staging, suite: Suite, passed: Validation, whole: Frames) -> Excerpt | None:
    """With the rows that they refer to. None if the whole table had better be validated.

    A row is in doubt if it is new, if a row that it refers to has changed or gone, or if it has a new row's
    unique values.
    """
    table, references = suite.table, {c.name: TABLES[c.references] for c in suite.table.columns if c.references}
    if max(map(whole.height, [table, *references.values()])) <= batches.part_rows():
        return None
    is_known, has_lost = {}, {}
    for source in {table, *references.values()}:
        now, before = sha256_once(staging.path(source)), passed.sha256.get(source.name)
        if (found := _known_rows(staging, source, now, before)) is None:
            return None
        is_known[source], has_lost[source] = found
    doubt = is_new = ~is_known[table]
    for name, other in references.items():
        if has_lost[other]:
            known, named = whole.column(other, other.key).filter(is_known[other]), whole.column(table, name)
            doubt = doubt | (named.is_not_null() & ~are_shared(named.hash(), known.hash()))
    for names in filter(None, (expect.unique for expect in suite.expectations)):
        values = pl.DataFrame([whole.column(table, name) for name in names]).hash_rows()
        doubt = doubt | values.is_in(values.filter(is_new).implode())
    if doubt.sum() > batches.BATCH_ROWS:
        return None
    positions = {table.name: doubt.arg_true()}
    for other in set(references.values()):
        named = pl.concat(whole.column(table, name).filter(doubt) for name in references if references[name] is other)
        positions[other.name] = whole.column(other, other.key).is_in(named.implode()).arg_true()
    return Excerpt(staging, table, positions)


@lru_cache(maxsize=len(TABLES))
def _known_rows(
    staging: Staging, table: Table, _sha256: str | None, before: str | None
) -> tuple[pl.Series, bool] | None:
    """Which rows the file of the hash `before` had too, and whether it had others. Several suites ask the same."""
    if (earlier := staging.ledger.earlier_hashes(before)) is None:
        return None
    hashes = staging.row_hashes(table)
    is_known = are_shared(hashes, earlier) & ~are_repeated(hashes)
    return is_known, is_known.sum() < len(earlier)
