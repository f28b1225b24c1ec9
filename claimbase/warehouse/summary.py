"""A release in a few counts, for the terminal and the report."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection


@dataclass(frozen=True, slots=True)
class Summary:
    papers: int
    papers_with_claims: int
    papers_with_versions: int
    papers_with_revisions: int
    primary_claims: int
    gains: int
    copies: int
    skipped: dict[str, int]
    """By reason."""
    kinds: dict[str, int]
    corrections: dict[str, int]
    """By status."""
    stale: list[tuple[int, str]]
    """The line and the detail of each stale correction."""
    retracted: int = 0
    checked: int = 0


def summarize(connection: DuckDBPyConnection) -> Summary:
    def count(what: str, source: str) -> int:
        return int(connection.execute(f"SELECT count({what}) FROM {source}").fetchall()[0][0])

    def counts(column: str, source: str) -> dict[str, int]:
        query = f"SELECT {column}, count(*) FROM {source} GROUP BY ALL ORDER BY 2 DESC, 1"
        return dict(connection.execute(query).fetchall())

    stale = "SELECT line, detail FROM corrections WHERE status = 'stale' ORDER BY line"
    return Summary(
        papers=count("*", "abstracts WHERE is_primary"),
        papers_with_claims=count("DISTINCT paper_id", "claims WHERE is_primary"),
        papers_with_versions=count("DISTINCT paper_id", "links"),
        papers_with_revisions=count("DISTINCT paper_id", "revisions"),
        primary_claims=count("*", "claims WHERE is_primary"),
        gains=count("*", "gains"),
        copies=count("*", "records WHERE outcome = 'copy'"),
        skipped=counts("reason", "records WHERE outcome = 'skipped'"),
        kinds=counts("kind", "claims"),
        corrections=counts("status", "corrections"),
        stale=connection.execute(stale).fetchall(),
        retracted=count("*", "abstracts WHERE is_primary AND retracted"),
        checked=count("*", "claims WHERE is_primary AND checked"),
    )
