"""Links the versions of a paper: by identifier, by title and by text."""

import tempfile
from collections.abc import Sequence
from itertools import starmap
from pathlib import Path

import polars as pl

from claimbase.cache.memos import Memos
from claimbase.dedup.versions.candidates import sharing_a_key
from claimbase.dedup.versions.identifiers import SCHEMES, identifiers_of, is_publishers_doi
from claimbase.dedup.versions.papers import join_into_papers
from claimbase.dedup.versions.primary import with_papers
from claimbase.dedup.versions.resemblance import compare, title_key
from claimbase.dedup.versions.wording import worded_alike
from claimbase.plumbing.shelf import Shelf, Texts, open_shelf
from claimbase.schema import ids
from claimbase.schema.tables import LINKS

_IDS = ("abstract_id", "other_abstract_id")
_MOST_VERSIONS = 50
_MOST_TITLES_OF_A_DOI = 3
_MOST_IDS_OF_A_TEXT = 2


def link_versions(
    records: pl.DataFrame,
    abstracts: pl.DataFrame,
    prefer: Sequence[str] = (),
    *,
    texts: Texts | None = None,
    folder: Path | None = None,
    joins: Sequence[tuple[str, str]] = (),
    splits: Sequence[tuple[str, str]] = (),
    memos: Memos | None = None,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`abstracts` with its papers, and the `links` table.

    `prefer` ranks the files, best first. `texts` stands in for the column `text`, and `folder` takes scratch files.
    `joins` and `splits` are pairs of abstracts that a person found to be one paper, or two. With the `memos`
    of an earlier call, only what is new gets compared; an `abstract_id` must then stand for the same text.
    """
    if not memos:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            memos = Memos(Path(scratch, "versions"))
            return link_versions(records, abstracts, prefer, texts=texts, joins=joins, splits=splits, memos=memos)
    texts = abstracts["text"] if texts is None else texts
    positions = abstracts.select("abstract_id", text=pl.int_range(pl.len(), dtype=pl.Int32))
    copies = records.select(pl.col("^(abstract_id|file|source_id|title|status|doi|url|identifiers)$"), _age(records))
    copies = copies.with_columns(
        copies.select("abstract_id").join(positions, on="abstract_id", how="left", maintain_order="left")["text"]
    )
    untitled = copies.filter(abstracts["title"].is_null().gather(copies["text"]))
    titles = untitled.group_by("abstract_id").agg(pl.col("title").min())
    any_title = pl.col("abstract_id").replace_strict(titles["abstract_id"], titles["title"], default=None)
    labels = abstracts.select("abstract_id", title=pl.coalesce("title", any_title))
    identifiers = identifiers_of(copies)

    with open_shelf(folder) as shelf:
        links = _links(texts, labels, identifiers, _positions(joins, positions), shelf, memos)
    papers, holds = join_into_papers(abstracts.height, links, identifiers, _positions(splits, positions).rows())
    is_published = positions["text"].is_in(identifiers.filter(is_publishers_doi())["text"].implode())
    versions = abstracts.with_columns(paper=pl.Series(papers, dtype=pl.Int64), is_published=is_published)
    versions = with_papers(versions, texts, copies, prefer, memos).drop("paper", "is_published")
    return versions, _table(links.filter(pl.Series(holds, dtype=pl.Boolean)), versions)


def _age(records: pl.DataFrame) -> pl.Expr:
    return pl.col("age") if "age" in records.columns else pl.lit(None, pl.Int32).alias("age")


def _positions(pairs: Sequence[tuple[str, str]], positions: pl.DataFrame) -> pl.DataFrame:
    wanted = [abstract_id for pair in pairs for abstract_id in pair]
    at = dict(positions.filter(pl.col("abstract_id").is_in(wanted)).iter_rows())
    rows = sorted({tuple(sorted((at[one], at[other]))) for one, other in pairs if one != other})
    return pl.DataFrame(rows, {"left": pl.Int32, "right": pl.Int32}, orient="row")


def _links(
    texts: Texts, labels: pl.DataFrame, identifiers: pl.DataFrame, joins: pl.DataFrame, shelf: Shelf, memos: Memos
) -> pl.DataFrame:
    """Pairs of positions with their evidence, the strongest first."""
    hashed = pl.when(pl.col("key").is_not_null()).then(pl.col("key").hash())
    key = title_key(pl.col("title"))
    titles = memos.recall("titles", labels["title"].hash(), lambda new: labels[new].select(key=key).select(hashed))
    titles = titles.with_columns(text=pl.int_range(pl.len(), dtype=pl.Int32))
    named = sharing_a_key(_telling(identifiers, titles), most=_MOST_VERSIONS).select(
        "left", "right", scheme=pl.col("key").struct["scheme"], identifier=pl.col("key").struct["identifier"]
    )
    named = named.sort(pl.col("scheme").cast(pl.Enum(SCHEMES)), "identifier")
    named = pl.concat([joins.with_columns(scheme=pl.lit("correction")), named], how="diagonal_relaxed")
    named = named.unique(["left", "right"], keep="first")
    alike = worded_alike(texts, labels["abstract_id"].hash(), memos, shelf)
    pairs = pl.concat(found.select("left", "right") for found in (named, sharing_a_key(titles), alike))
    pairs = pairs.unique().sort("left", "right")
    keys = pairs.select(
        pl.lit(labels.hash_rows()).gather(pl.col(side)).alias(side) for side in pairs.columns
    ).hash_rows()
    judged = memos.recall("pairs", keys, lambda new: compare(texts, labels["title"], pairs[new]).drop(pairs.columns))
    sides = [pl.lit(labels["abstract_id"]).gather(pl.col(side)) for side in ("left", "right")]
    evidence = pl.col("evidence")
    return (
        pairs.hstack(judged)
        .join(named, on=["left", "right"], how="left")
        .with_columns(evidence=pl.coalesce("scheme", "resemblance"))
        .drop_nulls("evidence")
        .with_columns(abstract_id=pl.min_horizontal(sides), other_abstract_id=pl.max_horizontal(sides))
        .sort(evidence != "correction", pl.col("scheme").is_null(), evidence == "text", -pl.col("similarity"), *_IDS)
    )


def _telling(identifiers: pl.DataFrame, titles: pl.DataFrame) -> pl.DataFrame:
    """Without the DOI of a whole volume, and without the ids of a notice that stands in for many papers' abstracts."""
    is_notice = (pl.len().over("text", "scheme") > _MOST_IDS_OF_A_TEXT) | (is_publishers_doi().sum().over("text") > 1)
    titles_of_identifier = pl.col("key").drop_nulls().n_unique().over("scheme", "identifier")
    is_volume = (pl.col("scheme") == "doi") & (titles_of_identifier > _MOST_TITLES_OF_A_DOI)
    sharing = identifiers.join(identifiers.filter(pl.col("identifier").is_duplicated()), on="text", how="semi")
    telling = sharing.join(titles, on="text").with_columns(is_notice=is_notice, is_volume=is_volume)
    telling = telling.filter(~pl.col("is_notice").any().over("text"), ~pl.col("is_volume"))
    return telling.select("text", key=pl.struct("scheme", "identifier"))


def _table(links: pl.DataFrame, versions: pl.DataFrame) -> pl.DataFrame:
    table = links.with_columns(
        link_id=pl.Series(starmap(ids.link_id, links.select(_IDS).iter_rows()), dtype=pl.String),
        paper_id=versions["paper_id"].gather(links["left"]),
    )
    return LINKS.conform(table.sort(_IDS))
