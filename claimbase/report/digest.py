"""The digest: one screen of Markdown on what is new in a release, or since a day."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date

from duckdb import DuckDBPyConnection

from claimbase.plumbing.errors import ClaimbaseError
from claimbase.plumbing.markdown import as_text
from claimbase.report.watches import Row, paper_link, watch_lines
from claimbase.warehouse.manifest import Manifest
from claimbase.warehouse.past import Past

DIGEST_NAME = "digest.md"
LEAST_CONFIDENCE = 0.7
_MOST_LINES, _MOST_BOARDS = 5, 2
_FEWEST_RIVALS = 2
"""To lead a board of fewer other papers says little."""
_BOUNDS = {"up_to": "up to ", "at_most": "at most ", "at_least": "at least ", "approx": "about "}
_SIGNS = {"percent": "%", "points": " points", "multiplier": "×"}
_CAVEAT = "These are the abstracts' own claims, as a model read them. Read the abstract before you quote one."

_IS_SURE = "(row_confidence >= {least} OR checked)"
_IS_TOUCHED = "paper_id IN (SELECT paper_id FROM touched)"
_IS_NEW = "paper_id NOT IN (SELECT paper_id FROM texts_then)"
_OF_TEXTS = "abstract_id, paper_id, is_primary, status, retracted"
_COUNTS = f"""SELECT (SELECT count(*) FROM abstracts WHERE is_primary) AS papers, count(*) FILTER ({_IS_NEW}) AS new,
    count(*) FILTER ({_IS_NEW} AND n_claims > 0) AS with_claims,
    count(*) FILTER (NOT {_IS_NEW} AND abstract_id NOT IN (SELECT abstract_id FROM texts_then)) AS revised,
    count(*) FILTER (status IS DISTINCT FROM p.former AND p.former_id IS NOT NULL AND accepted IS NOT NULL) AS decided
    FROM papers LEFT JOIN (
        SELECT paper_id AS former_id, min(status) AS former FROM texts_then WHERE is_primary GROUP BY ALL
    ) p ON paper_id = p.former_id WHERE {_IS_TOUCHED}"""
_IN_PERCENT = """CASE WHEN family IN ('quality', 'error') AND kind IN ('percent', 'points')
    THEN CASE source WHEN 'pair' THEN points ELSE value END END"""
_GAINS = f"""SELECT *, coalesce(subject, method) AS who, coalesce(factor, {_IN_PERCENT}) AS size FROM improvements
    WHERE {_IS_TOUCHED} AND {_IS_NEW} AND {_IS_SURE} AND retracted IS NOT TRUE
        AND size IS NOT NULL AND who IS NOT NULL AND baseline IS NOT NULL AND metric IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY paper_id, factor IS NULL ORDER BY size DESC, claim_id) = 1
    ORDER BY size DESC, claim_id"""
_FIRSTS = f"FROM rankings WHERE rank = 1 AND owner = 'own' AND {_IS_SURE} AND {_IS_TOUCHED}"
_RIVALS = """SELECT abstract_id FROM claims
    WHERE coalesce(benchmark_keys[1], context_benchmark_keys[1]) IN (SELECT benchmark_key FROM firsts)"""
_LEADS = f"""SELECT r.*, coalesce(r.subject, r.method) AS who, b.best, b.rivals
    FROM firsts r JOIN (
        SELECT board, arg_min(score, rank) AS best, count(DISTINCT paper_id) AS rivals, list(claim_id) AS claims
        FROM {{rankings_then}} GROUP BY ALL
    ) b USING (board)
    WHERE rivals >= {_FEWEST_RIVALS} AND who IS NOT NULL AND NOT list_contains(b.claims, r.claim_id)
        AND CASE r.better WHEN 'higher' THEN r.score > b.best ELSE r.score < b.best END
    QUALIFY row_number() OVER (PARTITION BY board ORDER BY r.claim_id) = 1"""
_LEADERS = f"""SELECT paper_id, who, backbone, title, url, doi,
        list(struct_pack(board, bound, score, best, rivals) ORDER BY rivals DESC, board) AS leads
    FROM ({_LEADS}) GROUP BY ALL ORDER BY max(rivals) DESC, paper_id, who, backbone"""
_REVISED = """SELECT r.*, a.url, a.doi FROM revisions r
    JOIN abstracts a USING (abstract_id) JOIN claims c USING (claim_id)
    WHERE r.other_abstract_id IN (SELECT abstract_id FROM texts_then WHERE is_primary)
        AND (c.confidence >= {least} OR c.checked) AND a.retracted IS NOT TRUE
    ORDER BY abs(r.value - r.other_value) / greatest(abs(r.value), abs(r.other_value), 1e-9) DESC, claim_id"""
_RETRACTED = f"""FROM papers
    WHERE retracted AND {_IS_TOUCHED} AND paper_id NOT IN (SELECT paper_id FROM texts_then WHERE retracted)
    ORDER BY paper_id NOT IN (SELECT paper_id FROM texts_then), n_claims DESC, title, paper_id"""

logger = logging.getLogger(__name__)


def digest(
    connection: DuckDBPyConnection,
    manifest: Manifest,
    watches: Mapping[str, str],
    warnings: Sequence[str] = (),
    since: date | None = None,
) -> str:
    """Without `since`, of what this release has brought. The connection must not be able to reach other files."""
    past = Past.before(connection, since or manifest.id)
    texts = past.asked(f"SELECT {_OF_TEXTS} FROM abstracts", among="SELECT abstract_id FROM touched")
    shared = f"WITH touched AS ({past.touched}), texts_then AS ({texts}), firsts AS ({_FIRSTS}) "
    parts = {"least": LEAST_CONFIDENCE, "rankings_then": past.asked("FROM rankings", among=_RIVALS)}

    def rows(query: str) -> list[Row]:
        result = connection.execute((shared + query).format(**parts))
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    gains = rows(_GAINS)
    blocks = [
        [f"# New since {since}" if since else f"# New in {manifest.id}"],
        [_overview(rows(_COUNTS)[0], manifest)],
        *([f"**Warning:** {as_text(warning)}"] for warning in warnings),
        *_section("Largest gains in speed, memory and cost", [row for row in gains if row["factor"]], _gain),
        *_section("Largest gains in quality", [row for row in gains if not row["factor"]], _gain),
        *_section("New leaders", rows(_LEADERS), _leader),
        *_section("Changed numbers", rows(_REVISED), _revision),
        *_section("Retracted or withdrawn", rows(_RETRACTED), paper_link, most=4 * _MOST_LINES),
    ]
    for name, query in watches.items():
        try:
            lines = list(watch_lines(connection, past, query))
        except ClaimbaseError as error:
            logger.warning("The watch %r in claimbase.toml fails: %s", name, error)
            lines = [f"**Warning:** This watch fails: {as_text(str(error))}"]
        blocks += [[f"## Watch: {as_text(name)}"], lines]
    return "\n\n".join("\n".join(block) for block in [*blocks, [_CAVEAT]]) + "\n"


def _overview(counts: Row, manifest: Manifest) -> str:
    new = f"**{counts['new']:,} new paper{'s' * (counts['new'] != 1)}**"
    new += f", {counts['with_claims']:,} with claims" if counts["new"] else ""
    changes = {"a new version": counts["revised"], "a new decision": counts["decided"]}
    others = "".join(f" {n:,} {'has' if n == 1 else 'have'} {what}." for what, n in changes.items() if n)
    sample = ", all invented" if manifest.is_sample else ""
    return f"{new}.{others} The dataset now has {counts['papers']:,}{sample}."


def _section(title: str, rows: list[Row], line: Callable[[Row], str], most: int = _MOST_LINES) -> Iterator[list[str]]:
    if rows:
        yield [f"## {title}" + (f" ({most} of {len(rows):,})" if len(rows) > most else "")]
        yield [f"- {line(row)}" for row in rows[:most]]


def _gain(row: Row) -> str:
    if row["source"] == "pair":
        link = f", against {_figure(row['reference_value'])}{_unit(row)} for"
    elif row["source"] == "relative_level":
        link = " of that of"
    else:
        link = " lower than" if row["direction"] == "down" else " over"
    gain = f"{_number(row)}{link} {row['baseline']}{_measured(row)}"
    return f"**{as_text(row['who'])}**: {as_text(gain)}. {paper_link(row)}"


def _leader(row: Row) -> str:
    leads = [
        f"{_BOUNDS.get(lead['bound'], '')}{_figure(lead['score'])} on {lead['board']}, "
        f"where the best of {lead['rivals']:,} papers had {_figure(lead['best'])}"
        for lead in row["leads"][:_MOST_BOARDS]
    ]
    leads += [f"and {more} more"] if (more := len(row["leads"]) - len(leads)) else []
    backbone = f" with {as_text(row['backbone'])}" if row["backbone"] else ""
    return f"**{as_text(row['who'])}**{backbone}: {as_text('; '.join(leads))}. {paper_link(row)}"


def _revision(row: Row) -> str:
    former = {**row, **{name: row[f"other_{name}"] for name in ("value", "value_high", "uncertainty", "bound")}}
    return f"{as_text(f'{_number(former)} is now {_number(row)}{_measured(row)}')}. {paper_link(row)}"


def _measured(row: Row) -> str:
    what = " on ".join(filter(None, [row["metric"], row["benchmark"]]))
    return f" ({what})" if what else ""


def _number(row: Row) -> str:
    ends = "–".join(_figure(row[end]) for end in ("value", "value_high") if row[end] is not None)
    spread = f" ± {_figure(row['uncertainty'])}" if row["uncertainty"] else ""
    return f"{_BOUNDS.get('up_to' if row.get('best_case') else row['bound'], '')}{ends}{spread}{_unit(row)}"


def _unit(row: Row) -> str:
    return _SIGNS.get(row["kind"], f" {row['unit']}" if row["unit"] else "")


def _figure(value: float) -> str:
    return f"{value:,.6g}" if abs(value) < 1e6 else f"{value:,.0f}"
