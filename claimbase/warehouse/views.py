"""The views of a release. They use only SQL that DuckDB 1.0 knows."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimbase.tables import ABSTRACTS, CLAIMS, METADATA, Column


@dataclass(frozen=True, slots=True)
class View:
    name: str
    description: str
    source: str
    columns: Sequence[tuple[Column, str]]
    """Each with the expression that gives it."""

    @property
    def query(self) -> str:
        selected = ", ".join(f'{expression} AS "{column.name}"' for column, expression in self.columns)
        return f"SELECT {selected} FROM {self.source}"


def _taken(alias: str, columns: Sequence[Column]) -> list[tuple[Column, str]]:
    return [(column, f'{alias}."{column.name}"') for column in columns]


# A track, such as "Long" or "Findings", is the status of a paper in the proceedings.
_ACCEPTED = (
    Column("accepted", "BOOLEAN", "From status: false if rejected or withdrawn, null where the decision is unknown."),
    r"""CASE
        WHEN regexp_matches(a.status, 'reject|withdr[ae]w|declin|retract|not accept', 'i') THEN false
        WHEN regexp_matches(a.status, 'submi|review|pending|invite|not publ|un(?:publ|accept)', 'i') THEN NULL
        WHEN regexp_matches(a.status, '\b(?:accept(?:ed)?|published|camera.ready|poster|oral|spotlight|highlight|talk'
            || '|top.\d+|long|short|main|findings|technical|industry|workshop|demo(?:nstration)?s?)\b', 'i') THEN true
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
        "abstracts a LEFT JOIN (SELECT abstract_id, count(*) AS n FROM claims GROUP BY ALL) c USING (abstract_id)"
        " WHERE a.is_primary",
        [
            *_taken("a", ABSTRACTS.columns),
            _ACCEPTED,
            (Column("n_claims", "BIGINT", "How many claims the paper's primary text has."), "coalesce(c.n, 0)"),
        ],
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
)
