"""Asks a query of the dataset as it was before some release, by way of the current one and its history.

The past has today's readings and corrections, so neither an upgrade nor a correction makes a row look new.
"""

import re
from dataclasses import dataclass
from datetime import date

from duckdb import DuckDBPyConnection

from claimbase.warehouse.views import VIEWS

_THEN = "SELECT abstract_id FROM state_then"
_TABLES = {
    "abstracts": """SELECT a.* REPLACE (h.is_primary AS is_primary, h.status AS status, h.retracted AS retracted)
        FROM abstracts a JOIN state_then h USING (abstract_id)""",
    "claims": "SELECT c.* REPLACE (h.is_primary AS is_primary) FROM claims c JOIN state_then h USING (abstract_id)",
    "records": f"FROM records WHERE abstract_id IN ({_THEN}) OR abstract_id IS NULL",
    "links": f"FROM links WHERE abstract_id IN ({_THEN}) AND other_abstract_id IN ({_THEN})",
    "claim_matches": "FROM claim_matches WHERE claim_id IN (SELECT claim_id FROM claims WHERE is_primary)"
    " AND other_claim_id IN (SELECT claim_id FROM claims)",
}


@dataclass(frozen=True, slots=True)
class Past:
    step: int
    """The first of the history that it lacks."""

    @classmethod
    def before(cls, connection: DuckDBPyConnection, point: str | date) -> "Past":
        """Before the release of this id, or before this day."""
        is_later = "day >= ?" if isinstance(point, date) else "release = ?"
        query = f"SELECT coalesce(min(step) FILTER ({is_later}), max(step) + 1, 0) FROM history"
        return cls(connection.execute(query, [point]).fetchall()[0][0])

    @property
    def touched(self) -> str:
        """A query for the `abstract_id` and `paper_id` of all texts of the papers that have come or changed since."""
        since = f"abstract_id IN (SELECT abstract_id FROM history WHERE step >= {self.step})" if self.step else "true"
        papers = f"SELECT paper_id FROM abstracts WHERE {since}"
        return f"SELECT abstract_id, paper_id FROM abstracts WHERE paper_id IN ({papers})"

    def asked(self, query: str, among: str = "") -> str:
        """A subquery, in which the names of tables and views stand for what they held then.

        `among` is a query for the ids of the only abstracts that matter.
        """
        state = f"""FROM history WHERE step < {self.step} {among and f"AND abstract_id IN ({among})"}
            QUALIFY step = max(step) OVER (PARTITION BY abstract_id)"""
        parts = list[tuple[str, str]]()
        for name, sql in reversed([*_TABLES.items(), *((view.name, view.query) for view in VIEWS)]):
            if re.search(rf"(?i)\b{name}\b", " ".join([query, *(later for _, later in parts)])):  # parsing takes time
                parts.insert(0, (name, sql))
        named = "".join(f", {name} AS NOT MATERIALIZED ({sql}\n)" for name, sql in parts)
        return f"(WITH state_then AS ({state}){named} FROM ({query}\n))"
