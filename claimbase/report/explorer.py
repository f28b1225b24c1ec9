"""The rows that the report holds, by column. They are those of whole papers, in their primary versions."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl
import pyarrow
from duckdb import DuckDBPyConnection

from claimbase.report.citations import CITED, bibtex, plain_title
from claimbase.report.estimates import METAFOR_COLUMNS, for_metafor
from claimbase.report.subset import WHOLE, Subset
from claimbase.schema.tables import CLAIMS, METADATA
from claimbase.text.places import PlacedText, Span

MOST_CLAIMS = 30_000
"""With their abstracts about 40 MB, which a browser opens in a second or two."""

_OF_PAPER = ["paper_id", "abstract_id", "record_id", *(column.name for column in METADATA), "source_id", "retracted"]
_OF_CLAIM = [name for name in CLAIMS.schema if name not in (*_OF_PAPER, "is_primary")]
_SHOWN = """CREATE TEMP TABLE shown AS SELECT abstract_id, paper_id, record_id
    FROM (
        SELECT abstract_id, count(*) AS n, bool_or(checked) AS checked FROM claims WHERE is_primary AND {} GROUP BY 1
    ) JOIN abstracts USING (abstract_id)
    QUALIFY sum(n) OVER (ORDER BY checked DESC, coalesce(year, year(date)) DESC, date DESC, abstract_id) <= ?"""
_IS_SHOWN = "SEMI JOIN shown USING (abstract_id)"
_CLAIMS = f"""SELECT c.*, g.claim_id IS NOT NULL AS is_gain, g.factor, k.reason AS correction
    FROM claims c {_IS_SHOWN} LEFT JOIN (SELECT claim_id, factor FROM gains) g USING (claim_id) LEFT JOIN (
        SELECT applied_to AS claim_id, string_agg(DISTINCT reason, '; ' ORDER BY reason) AS reason
        FROM corrections WHERE action <> 'confirm' GROUP BY ALL
    ) k USING (claim_id)
    ORDER BY checked DESC, coalesce(row_confidence, confidence) DESC, claim_id"""
_PAPERS = f"""SELECT {CITED}, a.abstract_id, a.record_id, a.date::VARCHAR AS date, a.area, a.text, r.source_id
    FROM abstracts a {_IS_SHOWN} JOIN (SELECT record_id, source_id FROM records) r USING (record_id)
    ORDER BY a.paper_id"""
_VERSIONS = """SELECT paper_id, abstract_id, title, venue, year, date::VARCHAR AS date, status, url, doi
    FROM abstracts SEMI JOIN shown USING (paper_id) WHERE NOT is_primary ORDER BY year, date, abstract_id"""
_VIEWS = {
    "improvements": "source, factor, points, baseline, baseline_keys, reference_claim_id",
    "comparisons": "reference_claim_id, reference_subject, difference, ratio, favourable",
    "rankings": "board, rank, score, better, benchmark_key, board_rows",
    "effects": "estimate, ci_low, ci_high, endpoint, statistic, ci_level, kind, bound",
    "revisions": "other_abstract_id, other_value, other_value_high, other_uncertainty, other_bound, other_sentence",
    "inconsistencies": "test, stated, expected",
}
"""What each view adds to a claim."""
_SOURCES = {"rankings": "(SELECT *, count(*) OVER (PARTITION BY board) AS board_rows FROM rankings)"}
_MARKUP = re.compile(r"[${}]|\\(?=%)|\\[,!]")


def explorer_data(connection: DuckDBPyConnection, subset: Subset = WHOLE) -> dict[str, Any]:
    """The surest claims come first. `paper`, `claim` and `reference` are positions in the other lists."""
    connection.execute(_SHOWN.format(subset.condition), [MOST_CLAIMS])
    claims, papers = _frame(connection, _CLAIMS), _frame(connection, _PAPERS)
    spans = dict(_spans(connection, claims))
    places = dict.fromkeys(["claim_id", "reference_claim_id"], pl.Enum(claims["claim_id"]))
    places["paper_id"] = pl.Enum(papers["paper_id"])

    def linked(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            pl.col(name).cast(among).to_physical().alias(name.partition("_")[0])
            for name, among in places.items()
            if name in rows.columns
        ).drop(places, strict=False)

    tables = {"versions": linked(_frame(connection, _VERSIONS))}
    for name, columns in _VIEWS.items():
        source = f"{_SOURCES.get(name, name)} {_IS_SHOWN}"
        tables[name] = linked(_frame(connection, f"SELECT claim_id, {columns} FROM {source} ORDER BY ALL"))
    scaled = list(map(for_metafor, tables["effects"].iter_rows(named=True)))
    schema = dict.fromkeys(METAFOR_COLUMNS, pl.Float64) | {"measure": pl.String}
    tables["effects"] = tables["effects"].hstack(pl.DataFrame(scaled, schema, orient="row"))
    tables["claims"] = claims.select(*_OF_CLAIM, "is_gain", "factor", "correction").with_columns(
        linked(claims.select("paper_id")).to_series(),
        span=pl.Series(pyarrow.array([spans[key] for key in claims["claim_id"]], pyarrow.list_(pyarrow.int32()))),
    )
    plain = pl.Series([title and plain_title(title) for title in papers["title"]], dtype=pl.String)
    tables["papers"] = papers.select(*_OF_PAPER, plain_title=pl.when(plain != pl.col("title")).then(plain))
    texts = {
        "text": papers["text"].to_list(),
        "authors": papers["authors"].to_list(),
        "bibtex": list(map(bibtex, papers.drop("text").iter_rows(named=True))),
    }
    return {name: _packed(rows) for name, rows in tables.items()} | {"texts": texts}


def _frame(connection: DuckDBPyConnection, query: str) -> pl.DataFrame:
    return pl.DataFrame(connection.sql(query).to_arrow_table())


def _packed(rows: pl.DataFrame) -> dict[str, Any]:
    """A column that repeats itself is a list of its values and a position in that list for each row."""

    def packed(column: pl.Series) -> Any:
        if column.dtype.is_integer() or len(values := column.unique(maintain_order=True)) > 0.8 * len(column):
            return column.to_list()
        codes = column.to_frame().join(
            values.to_frame().with_row_index("code"), column.name, nulls_equal=True, maintain_order="left"
        )
        return {"values": values.to_list(), "codes": codes["code"].to_list()}

    return {column.name: packed(column) for column in rows}


def _places(number: str, sentence: str) -> Iterator[int]:
    """Not those within a longer number, as that of 5% in 15%."""
    at = -1
    while (at := sentence.find(number, at + 1)) >= 0:
        if not (number[:1].isdigit() and sentence[:at].removesuffix(".")[-1:].isdigit()):
            yield at


def _spans(connection: DuckDBPyConnection, claims: pl.DataFrame) -> Iterator[tuple[str, Span]]:
    """Where each number stands in its sentence. The raw text is consulted only where searching cannot tell."""
    unclear: dict[str, list[tuple[str, int, int]]] = {}
    columns = claims.select("claim_id", "record_id", "raw_start", "raw_end", "raw_text", "sentence")
    for claim_id, record_id, raw_start, raw_end, raw_text, sentence in columns.iter_rows():
        bare = raw_text if raw_text in sentence else _MARKUP.sub("", raw_text).replace("\\times", "×")
        if len(starts := list(_places(bare, sentence))) == 1:
            yield claim_id, (starts[0], starts[0] + len(bare))
        else:
            unclear.setdefault(record_id, []).append((claim_id, raw_start, raw_end))
    connection.register("unclear", pl.DataFrame({"record_id": list(unclear)}, {"record_id": pl.String}).to_arrow())
    texts = connection.execute("SELECT record_id, raw_text FROM records SEMI JOIN unclear USING (record_id)")
    for record_id, raw_text in texts.fetchall():
        text = PlacedText(raw_text)
        yield from ((claim_id, text.sentence_around(*span)[1]) for claim_id, *span in unclear[record_id])
