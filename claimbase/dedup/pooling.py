"""What any record of a paper can tell of all its versions: the authors, and a retraction."""

import polars as pl

from claimbase.dedup.versions.identifiers import identifiers_of

_MOST_PAPERS_OF_AN_IDENTIFIER = 3
"""More share only the DOI of a whole volume."""


def pooled(abstracts: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """Fills `retracted`, and adds `authors_record`, the record to take them from. `records` has `has_authors`."""
    papers = abstracts.select("abstract_id", "paper_id")
    papers = records.select("abstract_id").join(papers, on="abstract_id", how="left", maintain_order="left")
    records, has_text = records.with_columns(papers["paper_id"]), pl.col("paper_id").is_not_null()
    holds = ~pl.col("is_replaced")  # a withdrawn preprint may come back
    said = records.filter(holds, has_text, pl.col("retracted").is_not_null()).select("paper_id", "retracted")
    said = pl.concat([said, _said_without_text(records.filter(holds, "retracted", outcome="skipped"), records)])
    retracted = said.group_by("paper_id").agg(pl.col("retracted").max())
    named = records.select("abstract_id", "paper_id", "record_id", "outcome", "is_replaced")
    named = named.filter(has_text, records["has_authors"]).sort(pl.col("outcome") != "kept", "is_replaced", "record_id")
    own = named.unique("abstract_id", keep="first").select("abstract_id", own="record_id")
    others = named.unique("paper_id", keep="first").select("paper_id", others="record_id")
    abstracts = abstracts.drop("retracted")
    for found in (retracted, own, others):
        abstracts = abstracts.join(found, on=found.columns[0], how="left", maintain_order="left")
    return abstracts.with_columns(authors_record=pl.coalesce("own", "others")).drop("own", "others")


def _said_without_text(notices: pl.DataFrame, copies: pl.DataFrame) -> pl.DataFrame:
    """A retracted paper's record has often lost its abstract, or has a notice in its place. Its ids still name it."""
    notices = notices.with_columns(text="record_id")
    named = identifiers_of((copies if notices.height else copies.clear()).with_columns(text="paper_id"))
    named = named.filter(pl.len().over("scheme", "identifier") <= _MOST_PAPERS_OF_AN_IDENTIFIER)
    return named.join(identifiers_of(notices), on=["scheme", "identifier"]).select(paper_id="text", retracted=True)
