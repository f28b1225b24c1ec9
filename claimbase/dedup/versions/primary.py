"""Which version of a paper is the primary one, and which gives the paper its id."""

import logging
from collections.abc import Sequence
from fnmatch import fnmatchcase

import polars as pl

from claimbase.cache.batches import batch_spans
from claimbase.cache.memos import Memos
from claimbase.dedup.copies import METADATA_COUNT, YEAR
from claimbase.dedup.versions.identifiers import arxiv_version
from claimbase.plumbing.shelf import Texts
from claimbase.schema.decisions import ACCEPTED, REJECTED, UNDECIDED

logger = logging.getLogger(__name__)

_FINISHED = rf"(?i){ACCEPTED}|\bfinal\b"
_UNFINISHED = rf"(?i){REJECTED}|{UNDECIDED}|\bnot\b"
_UNDER_REVIEW = r"(?i)anonym|(?:upon|after) (?:\w+ )?(?:acceptance|publication)|supplement"


def with_papers(
    versions: pl.DataFrame, texts: Texts, copies: pl.DataFrame, prefer: Sequence[str], memos: Memos | None = None
) -> pl.DataFrame:
    """Fills `paper_id` and `is_primary`. `versions` has `paper` and `is_published`; `copies` are their records."""
    files = copies["file"].filter(copies["abstract_id"].is_not_null()).unique().to_list()
    for pattern in prefer:
        if not any(_matches(file, pattern) for file in files):
            logger.warning("prefer: no file with an abstract matches %r", pattern)
    ranks = {
        file: next((n for n, pattern in enumerate(prefer) if _matches(file, pattern)), len(prefer)) for file in files
    }
    status = pl.col("status")
    several = versions.with_row_index("position").filter(pl.col("paper").is_duplicated())
    best = (
        copies.join(several, on="abstract_id", how="semi")
        .group_by("abstract_id")
        .agg(
            rank=pl.col("file").replace_strict(ranks, return_dtype=pl.Int32).min(),
            age=pl.col("age").min().fill_null(0).cast(pl.Int32),
            arxiv_version=arxiv_version().max(),
            is_accepted=(status.str.contains(_FINISHED) & ~status.str.contains(_UNFINISHED)).any(),
        )
    )
    date = pl.col("date")

    def signs(rows: pl.Series | slice) -> pl.DataFrame:
        return _signs_of_finish(texts, several[rows]["position"])

    known = memos.recall("finish", several["abstract_id"].hash(), signs) if memos else signs(slice(None))
    several = several.hstack(known).join(best, on="abstract_id")
    criteria = [
        -pl.col("rank"),
        -pl.col("age"),
        YEAR,
        # A whole date is not later than the bare year that it lies in.
        pl.when(date.is_not_null().all().over("paper", "rank", YEAR)).then(date),
        pl.col("is_accepted") | pl.col("is_published"),
        pl.col("arxiv_version"),
        date,
        ~pl.col("is_under_review"),
        pl.col("has_link"),
        METADATA_COUNT,
        pl.col("length"),
        pl.col("abstract_id"),
    ]
    primary = several.sort(criteria, descending=True, nulls_last=True).unique("paper", keep="first")
    # The oldest version names the paper, so that a later one or another ranking leaves the id alone.
    oldest = several.sort(YEAR, date, "abstract_id", nulls_last=True).unique("paper", keep="first")

    def chosen(among: pl.DataFrame) -> pl.Expr:
        return pl.col("paper").replace_strict(among["paper"], among["abstract_id"], default=pl.col("abstract_id"))

    return versions.with_columns(
        paper_id="p" + chosen(oldest).str.slice(1), is_primary=pl.col("abstract_id") == chosen(primary)
    )


def _signs_of_finish(texts: Texts, positions: pl.Series) -> pl.DataFrame:
    text = pl.col("text")
    return pl.concat(
        texts.gather(positions.slice(*span).to_numpy())
        .to_frame("text")
        .select(
            is_under_review=text.str.contains(_UNDER_REVIEW),
            has_link=text.str.contains(r"https?://|github\."),
            length=text.str.len_chars(),
        )
        for span in batch_spans(len(positions) or 1)
    )


def _matches(file: str, pattern: str) -> bool:
    """A pattern names a file or a folder, by its whole path or the end of it."""
    pattern = pattern.removeprefix("./").strip("/").casefold()
    return fnmatchcase(f"/{file.casefold()}/", f"*/{pattern}/*")
