"""The identifiers that name a paper in any file. Row numbers, citation keys and the like are none."""

import polars as pl

SCHEMES = ("openreview", "arxiv", "doi", "pmid")
_MONTH = r"(?:0[1-9]|1[0-2])"
_ARXIV = (
    rf"(?:(?:0[7-9]|1[0-4]){_MONTH}\.\d{{4}}|(?:1[5-9]|[2-4]\d){_MONTH}\.\d{{5}}"
    rf"|[a-z][a-z-]{{1,7}}(?:\.[a-z]{{2}})?/\d\d{_MONTH}\d{{3}})"
)
_IN_ARXIV = rf"(?i)(?:^|arxiv[:.] ?|arxiv\.org(?::|/(?:abs|pdf|html)/))({_ARXIV})(?:v(\d{{1,3}}))?(?:$|[^\w])"
_IN_DOI = r"(?i)(?:^|doi: ?|doi\.org/|/doi/(?:abs/|full/|pdf/)?)(10\.\d{4,9}/[^\s?#]+)"
# arXiv, bioRxiv and medRxiv, Research Square, SSRN, Preprints.org, TechRxiv, ChemRxiv, OSF, Authorea and others.
_PREPRINT_DOI = (
    r"^10\.(?:48550/|1101/\d|64898/|21203/rs\.|2139/ssrn|20944/|36227/|26434/|312[1-3]\d/|22541/|5281/zenodo|13140/rg"
    r"|5194/egusphere-|\d+/(?:\w+\.)?preprints?\.)"
)


def identifiers_of(records: pl.DataFrame) -> pl.DataFrame:
    """Distinct rows of `text`, `scheme` and `identifier`, from rows of `text`, `source_id`, `doi` and `url`.

    A column `identifiers` from `find_identifiers` spares the search.
    """
    found = records if "identifiers" in records.columns else find_identifiers(records)
    rows = (
        found.select(records["text"], scheme=pl.lit(scheme), identifier=pl.col("identifiers").struct[scheme])
        for scheme in SCHEMES
    )
    return pl.concat(one.drop_nulls() for one in rows).unique()


def find_identifiers(records: pl.DataFrame) -> pl.DataFrame:
    """The column `identifiers`, with a field for each scheme."""
    source_id, doi, url = pl.col("source_id"), pl.col("doi"), pl.col("url").str.replace_all("(?i)%2F", "/")
    any_doi = _first(_IN_DOI, doi, url, source_id).str.to_lowercase().str.strip_chars_end(".,;/")
    found = pl.struct(
        openreview=pl.coalesce(
            _first(r"(?i)openreview\.net/\w+\?(?:.*&)?id=([\w-]{6,})", url, source_id),
            pl.when(_looks_drawn_at_random(source_id)).then(source_id),
        ),
        arxiv=_first(_IN_ARXIV, source_id, url, doi).str.to_lowercase(),
        doi=pl.when(~any_doi.str.starts_with("10.48550/")).then(any_doi),
        pmid=_first(r"(?i)(?:^pmid: ?|pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/)(\d+)", url, source_id),
    )
    return records.select(identifiers=found)


def arxiv_version() -> pl.Expr:
    return pl.coalesce(pl.col(name).str.extract(_IN_ARXIV, 2) for name in ("source_id", "url")).cast(pl.Int32)


def is_publishers_doi() -> pl.Expr:
    return (pl.col("scheme") == "doi") & ~pl.col("identifier").str.contains(_PREPRINT_DOI)


def _first(pattern: str, *columns: pl.Expr) -> pl.Expr:
    return pl.coalesce(column.str.extract(pattern, 1) for column in columns)


def _looks_drawn_at_random(source_id: pl.Expr) -> pl.Expr:
    """As OpenReview's ids of ten letters and digits do, unlike "Smith2020a", "paper00017" or a hexadecimal hash."""
    is_made_up = source_id.str.contains(r"^(?:[0-9a-f]+|[0-9A-F]+)$|^[A-Z]?[a-z]{4}|(?:19|20)\d\d|00\d")
    runs = source_id.str.count_matches(r"[a-z]+|[A-Z]+|\d+")
    return source_id.str.contains(r"^[A-Za-z0-9]{10}$") & (runs >= 4) & ~is_made_up
