"""The views of a release. They use only SQL that DuckDB 1.0 knows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from claimbase.schema.columns import Column, Table
from claimbase.schema.decisions import ACCEPTED, REJECTED, UNDECIDED
from claimbase.schema.tables import ABSTRACTS, CLAIM_MATCHES, CLAIMS, METADATA, PUBLISHED


@dataclass(frozen=True, slots=True)
class View:
    name: str
    description: str
    source: str
    columns: Sequence[tuple[Column, str]]
    """Each with the expression that gives it."""
    preview: tuple[str, ...] = ("title", "raw_text", "metric", "baseline", "benchmark")
    """Those of these columns that it has say most about a row."""

    @property
    def query(self) -> str:
        selected = ",\n    ".join(f'{expression} AS "{column.name}"' for column, expression in self.columns)
        return f"SELECT\n    {selected}\nFROM {self.source}"

    @property
    def reads(self) -> dict[str, "Table | View"]:
        """By the one-letter alias that `source` gives each table or view."""
        known: dict[str, Table | View] = {relation.name: relation for relation in (*PUBLISHED, *VIEWS)}
        return {alias: known[name] for name, alias in re.findall(r"\b(\w+) (\w)\b", self.source) if name in known}


def _taken(alias: str, columns: Sequence[Column]) -> list[tuple[Column, str]]:
    return [(column, f'{alias}."{column.name}"') for column in columns]


def _named(table: Table, names: str) -> list[Column]:
    by_name = {column.name: column for column in table.columns}
    return [by_name[name] for name in names.split()]


def _of_both(primary: str, other: str, columns: Sequence[Column]) -> Iterator[tuple[Column, str]]:
    for column in columns:
        yield from _taken(primary, [column])
        description = f"{column.name} in the other version."
        yield replace(column, name=f"other_{column.name}", description=description), f'{other}."{column.name}"'


_ACCEPTED = (
    Column("accepted", "BOOLEAN", "From status: false if rejected or withdrawn, null where the decision is unknown."),
    f"""CASE
        WHEN regexp_matches(a.status, '{REJECTED}', 'i') THEN false
        WHEN regexp_matches(a.status, '{UNDECIDED}', 'i') THEN NULL
        WHEN regexp_matches(a.status, '{ACCEPTED}', 'i') THEN true
    END""",
)
_FACTOR = (
    Column("factor", "DOUBLE", "How many times better in speed, memory, cost, size or data: 50% less is 2."),
    """CASE
        WHEN c.family NOT IN ('speed', 'memory', 'cost', 'size', 'data') OR c.value <= 0 THEN NULL
        WHEN c.kind = 'multiplier' AND c.value >= 1 THEN c.value
        WHEN c.kind = 'multiplier' AND c.direction = 'down' AND coalesce(c.value_high, c.value) < 1
            THEN 1 / coalesce(c.value_high, c.value)
        WHEN c.kind <> 'percent' OR c.basis = 'absolute' THEN NULL
        WHEN c.direction = 'up' THEN (100 + c.value) / 100
        WHEN c.value < 100 THEN round(100 / (100 - c.value), 6)
    END""",
)
_CLAIM_AND_PAPER = [*_taken("c", CLAIMS.columns), *_taken("a", METADATA), _ACCEPTED]
_PRIMARY_RESULTS = "claims c JOIN abstracts a USING (abstract_id) WHERE c.is_primary AND c.stance = 'result'"

VIEWS = (
    View(
        "papers",
        "One row per paper, those without claims too.",
        "abstracts a LEFT JOIN (SELECT abstract_id, count(*) AS n FROM claims c GROUP BY ALL) c USING (abstract_id)"
        " WHERE a.is_primary",
        [
            *_taken("a", ABSTRACTS.columns),
            _ACCEPTED,
            (Column("n_claims", "BIGINT", "How many claims the paper's primary text has."), "coalesce(c.n, 0)"),
        ],
        preview=("title", "venue", "year", "accepted", "n_claims"),
    ),
    View(
        "gains",
        "One row per change for the better that a paper claims for its own method.",
        f"{_PRIMARY_RESULTS} AND c.role = 'change' AND c.owner = 'own' AND c.favourable",
        [*_CLAIM_AND_PAPER, _FACTOR],
    ),
    View(
        "leaderboard",
        "One row per level that a paper reports on one named benchmark, for its own method or for another.",
        f"{_PRIMARY_RESULTS} AND c.role = 'level' AND c.basis IS DISTINCT FROM 'relative'"
        " AND len(c.benchmark_keys) = 1",  # one number for several benchmarks is their average, and a result on none
        _CLAIM_AND_PAPER,
    ),
    View(
        "revisions",
        "One row per claim whose numbers differ between a paper's primary version and another.",
        "claim_matches m JOIN claims c USING (claim_id) JOIN claims o ON o.claim_id = m.other_claim_id"
        " JOIN abstracts a ON a.abstract_id = c.abstract_id JOIN abstracts b ON b.abstract_id = o.abstract_id"
        " WHERE c.value <> o.value OR c.value_high IS DISTINCT FROM o.value_high"
        " OR c.uncertainty <> o.uncertainty",
        [
            *_taken("c", _named(CLAIMS, "paper_id")),
            *_taken("a", _named(ABSTRACTS, "title")),
            *_taken("c", _named(CLAIMS, "metric benchmark baseline kind unit role family")),
            *_of_both("c", "o", _named(CLAIMS, "value value_high uncertainty bound sentence")),
            *_of_both("a", "b", _named(ABSTRACTS, "venue year date status")),
            *_of_both("c", "o", _named(CLAIMS, "claim_id abstract_id")),
            *_taken("m", _named(CLAIM_MATCHES, "similarity")),
        ],
        preview=("title", "metric", "value", "other_value", "sentence"),
    ),
)
