"""What people have checked or dropped, as labels for `claimbase train`."""

from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection

from claimbase.schema.tables import READING

_FIELDS = ["raw_start", "raw_end", "raw_text", *(column.name for column in READING)]
_LABEL = f"struct_pack({', '.join(f'c.{name}' for name in _FIELDS)})"
# A drop's span is in the copy that it was made on, so it counts only while that copy is the one kept.
_ABSTRACTS = f"""
    WITH checked AS (
        SELECT abstract_id, list({_LABEL} ORDER BY raw_start) AS claims FROM claims c WHERE checked GROUP BY 1
    ), dropped AS (
        SELECT abstract_id, list([raw_start, raw_end] ORDER BY raw_start) AS spans FROM corrections
        WHERE action = 'drop' AND status <> 'stale' AND raw_start IS NOT NULL AND raw_end IS NOT NULL GROUP BY 1
    )
    SELECT r.source_id, r.raw_text, coalesce(claims, []), coalesce(spans, [])
    FROM checked FULL JOIN dropped USING (abstract_id)
    JOIN abstracts a USING (abstract_id) JOIN records r USING (record_id) ORDER BY a.abstract_id
"""


def checked_labels(connection: DuckDBPyConnection) -> Iterator[dict[str, Any]]:
    """One for each abstract. `not_claims` says that its other numbers have not been looked at."""
    for row in connection.execute(_ABSTRACTS).fetchall():
        yield dict(zip(("id", "abstract", "claims", "not_claims"), row, strict=True))
