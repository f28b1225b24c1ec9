"""Links the versions of a paper: by identifier, by title and by text."""

from collections.abc import Sequence

import polars as pl

from claimbase import ids
from claimbase.dedup.versions.candidates import sharing_a_key, sharing_phrases
from claimbase.dedup.versions.identifiers import SCHEMES, identifiers_of, is_publishers_doi
from claimbase.dedup.versions.papers import join_into_papers
from claimbase.dedup.versions.primary import with_papers
from claimbase.dedup.versions.resemblance import compare, title_key
from claimbase.tables import ABSTRACTS, LINKS

_MOST_VERSIONS = 50
_MOST_TITLES_OF_A_DOI = 3
_MOST_IDS_OF_A_TEXT = 2


def link_versions(
    records: pl.DataFrame, abstracts: pl.DataFrame, prefer: Sequence[str] = ()
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `abstracts` table with its papers, and the `links` table. `prefer` ranks the files, best first."""
    positions = abstracts.select("abstract_id", text=pl.int_range(pl.len()))
    copies = records.drop("raw_text").join(positions, on="abstract_id")
    titles = copies.group_by("abstract_id").agg(pl.col("title").min())
    any_title = pl.col("abstract_id").replace_strict(titles["abstract_id"], titles["title"])
    texts = abstracts.select("text", title=pl.coalesce("title", any_title))
    identifiers = identifiers_of(copies)

    links = _links(texts, identifiers)
    papers, holds = join_into_papers(abstracts.height, links, identifiers)
    is_published = positions["text"].is_in(identifiers.filter(is_publishers_doi())["text"].implode())
    versions = abstracts.with_columns(paper=pl.Series(papers, dtype=pl.Int64), is_published=is_published)
    versions = with_papers(versions, copies, prefer)
    return ABSTRACTS.conform(versions), _table(links.filter(pl.Series(holds, dtype=pl.Boolean)), versions)


def _links(texts: pl.DataFrame, identifiers: pl.DataFrame) -> pl.DataFrame:
    """Pairs of positions with their evidence, the strongest first."""
    titles = texts.select(text=pl.int_range(pl.len()), key=title_key(pl.col("title")))
    named = sharing_a_key(_telling(identifiers, titles), most=_MOST_VERSIONS).select(
        "left", "right", scheme=pl.col("key").struct["scheme"], identifier=pl.col("key").struct["identifier"]
    )
    named = named.sort(pl.col("scheme").cast(pl.Enum(SCHEMES)), "identifier").unique(["left", "right"], keep="first")
    pairs = pl.concat(
        found.select("left", "right", is_forced=is_forced)
        for found, is_forced in [(named, True), (sharing_a_key(titles), True), (sharing_phrases(texts["text"]), False)]
    )
    pairs = pairs.group_by("left", "right").agg(pl.col("is_forced").any()).sort("left", "right")
    return (
        compare(texts, pairs)
        .join(named, on=["left", "right"], how="left")
        .with_columns(evidence=pl.coalesce("scheme", "resemblance"))
        .drop_nulls("evidence")
        .sort(pl.col("identifier").is_null(), pl.col("evidence") == "text", -pl.col("similarity"), "left", "right")
    )


def _telling(identifiers: pl.DataFrame, titles: pl.DataFrame) -> pl.DataFrame:
    """Without the DOI of a whole volume, and without the ids of a notice that stands in for many papers' abstracts."""
    is_notice = (pl.len().over("text", "scheme") > _MOST_IDS_OF_A_TEXT) | (is_publishers_doi().sum().over("text") > 1)
    titles_of_identifier = pl.col("key").drop_nulls().n_unique().over("scheme", "identifier")
    is_volume = (pl.col("scheme") == "doi") & (titles_of_identifier > _MOST_TITLES_OF_A_DOI)
    telling = identifiers.join(titles, on="text").with_columns(is_notice=is_notice, is_volume=is_volume)
    telling = telling.filter(~pl.col("is_notice").any().over("text"), ~pl.col("is_volume"))
    return telling.select("text", key=pl.struct("scheme", "identifier"))


def _table(links: pl.DataFrame, versions: pl.DataFrame) -> pl.DataFrame:
    left, right = (versions["abstract_id"].gather(links[side]) for side in ("left", "right"))
    table = links.with_columns(
        link_id=pl.Series(map(ids.link_id, left, right), dtype=pl.String),
        paper_id=versions["paper_id"].gather(links["left"]),
        abstract_id=left,
        other_abstract_id=right,
    )
    return LINKS.conform(table.sort("abstract_id", "other_abstract_id"))
