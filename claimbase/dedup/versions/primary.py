"""Which version of a paper is the primary one, and which gives the paper its id."""

import logging
from collections.abc import Sequence
from fnmatch import fnmatchcase

import polars as pl

from claimbase.dedup.versions.identifiers import arxiv_version
from claimbase.tables import METADATA

logger = logging.getLogger(__name__)

_ACCEPTED = r"(?i)\b(?:accept(?:ed)?|published|camera.ready|final|poster|oral|spotlight)\b"
_NOT_ACCEPTED = r"(?i)\b(?:not|submi|reject|withdraw)"
_UNDER_REVIEW = r"(?i)anonym|(?:upon|after) (?:\w+ )?(?:acceptance|publication)|supplement"


def with_papers(versions: pl.DataFrame, copies: pl.DataFrame, prefer: Sequence[str]) -> pl.DataFrame:
    """Fills `paper_id` and `is_primary`. `versions` has `paper` and `is_published`; `copies` are their records."""
    files = copies["file"].unique().to_list()
    for pattern in prefer:
        if not any(_matches(file, pattern) for file in files):
            logger.warning("prefer: no file with an abstract matches %r", pattern)
    ranks = {
        file: next((n for n, pattern in enumerate(prefer) if _matches(file, pattern)), len(prefer)) for file in files
    }
    status = pl.col("status")
    best = copies.group_by("abstract_id").agg(
        rank=pl.col("file").replace_strict(ranks, return_dtype=pl.Int32).min(),
        arxiv_version=arxiv_version().max(),
        is_accepted=(status.str.contains(_ACCEPTED) & ~status.str.contains(_NOT_ACCEPTED)).any(),
    )
    year, date, text = pl.coalesce(pl.col("date").dt.year(), "year"), pl.col("date"), pl.col("text")
    several = versions.filter(pl.len().over("paper") > 1).join(best, on="abstract_id")
    criteria = [
        -pl.col("rank"),
        year,
        # A whole date is not later than the bare year that it lies in.
        pl.when(date.is_not_null().all().over("paper", "rank", year)).then(date),
        pl.col("is_accepted") | pl.col("is_published"),
        pl.col("arxiv_version"),
        date,
        ~text.str.contains(_UNDER_REVIEW),
        text.str.contains(r"https?://|github\."),
        pl.sum_horizontal(pl.col(column.name).is_not_null() for column in METADATA),
        text.str.len_chars(),
        pl.col("abstract_id"),
    ]
    primary = several.sort(criteria, descending=True, nulls_last=True).unique("paper", keep="first")
    # The oldest version names the paper, so that a later one or another ranking leaves the id alone.
    oldest = several.sort(year, date, "abstract_id", nulls_last=True).unique("paper", keep="first")

    def chosen(among: pl.DataFrame) -> pl.Expr:
        return pl.col("paper").replace_strict(among["paper"], among["abstract_id"], default=pl.col("abstract_id"))

    return versions.with_columns(
        paper_id="p" + chosen(oldest).str.slice(1), is_primary=pl.col("abstract_id") == chosen(primary)
    )


def _matches(file: str, pattern: str) -> bool:
    """A pattern names a file or a folder, by its whole path or the end of it."""
    pattern = pattern.removeprefix("./").strip("/").casefold()
    return fnmatchcase(f"/{file.casefold()}/", f"*/{pattern}/*")
