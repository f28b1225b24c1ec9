"""Papers as BibTeX. An entry claims no more than the input says: a submission is not cited as a conference's paper."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from typing import Any
from urllib.parse import quote

from duckdb import DuckDBPyConnection

from claimbase.report.latex import as_text
from claimbase.warehouse.view_parts import IS_ACCEPTED

Paper = Mapping[str, Any]
CITED = f"""a.paper_id, a.title, a.authors, a.venue, a.year, a.status, a.doi, a.url, a.retracted,
    {IS_ACCEPTED[1]} AS accepted"""
"""What an entry is made from, of the abstract `a`."""
NAMING_COLUMNS = {
    "paper_id": "abstracts",
    "claim_id": "claims",
    "abstract_id": "abstracts",
    "record_id": "abstracts",
    "title": "(FROM abstracts QUALIFY count(DISTINCT paper_id) OVER (PARTITION BY title) = 1)",
}
"""The columns that tell which paper a row is of, with where to look them up."""

_LATEX = re.compile(r"\$(?!\s)[^$]*[\\^_][^$]*\$|\\[&%_#]|\\(?:text(?:bf|it|tt|sc|sf|rm)|emph|underline)\{[^{}]*\}")
_NO_KEY_WORDS = {"a", "an", "the", "on", "of", "to", "in", "is", "are", "do", "does", "towards", "toward"}
_NAMELESS = "paper"
_WORD = re.compile("[a-z0-9]+")
_INITIALS = re.compile(r"^([^,]+) ([A-Z]{1,3})$")
_PREPRINTS = re.compile(r"(?i)rxiv|preprint|research square|ssrn")
_CONFERENCE = re.compile(r"(?i)conference|symposium|workshop|^proc(?!\w*\.? (of the )?(nat|r(oyal|\.| )))")


def cited_papers(connection: DuckDBPyConnection, column: str, values: Iterable[object]) -> dict[object, Paper]:
    """By the value in one of `NAMING_COLUMNS`."""
    result = connection.execute(
        f"SELECT n.{column}, {CITED} FROM {NAMING_COLUMNS[column]} n JOIN abstracts a USING (paper_id)"
        f" WHERE a.is_primary AND n.{column} IN (SELECT unnest(?::VARCHAR[]))",
        [list({str(value) for value in values})],
    )
    names = [name for name, *_ in result.description[1:]]
    return {value: dict(zip(names, row, strict=True)) for value, *row in result.fetchall()}


def plain_title(title: str) -> str:
    """With what is clearly meant as LaTeX in plain text. All else stays as it is written."""
    if not _LATEX.search(title):
        return title
    from claimbase.text.normalize import without_markup  # slow to load

    return _LATEX.sub(lambda found: without_markup(found[0]).text, title)


def cite_key(paper: Paper) -> str:
    """The end of it comes from the `paper_id`, so that keys from different exports never clash."""
    first, year = (paper["authors"] or [""])[0], paper["year"] or ""
    surname = first and _first_word(_surname_first(first).partition(",")[0].rpartition(" ")[2])
    word = _first_word(plain_title(paper["title"] or ""), _NO_KEY_WORDS)
    return f"{f'{surname}{year}{word}' if surname else f'{word or _NAMELESS}{year}'}-{paper['paper_id'][1:7]}"


def bibtex(paper: Paper) -> str:
    key, (entry, venue_field) = cite_key(paper), _kind(paper)
    notes = [paper["status"]] * (entry == "misc") + ["Retracted or withdrawn"] * bool(paper["retracted"])
    fields = {
        "author": " and ".join(_author(name) for name in paper["authors"] or () if name),
        "title": paper["title"] and f"{{{as_text(plain_title(paper['title']))}}}",
        venue_field: as_text(paper["venue"] or ""),
        "year": paper["year"],
        "note": as_text(". ".join(filter(None, notes))),
        "doi": _verbatim(paper["doi"] or ""),
        "url": _verbatim(paper["url"]) if re.match(r"(?i)https?://", paper["url"] or "") else None,
        "key": None if paper["authors"] else key,  # BibTeX sorts by it where there is no author
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    return f"@{entry}{{{key},\n{''.join(lines)}}}\n"


def _kind(paper: Paper) -> tuple[str, str]:
    venue, status = paper["venue"] or "", paper["status"]
    if not venue or _PREPRINTS.search(venue) or (status and not paper["accepted"]):
        return "misc", "howpublished"
    if _CONFERENCE.search(venue) or (status and not re.search("(?i)publish", status)):
        return "inproceedings", "booktitle"
    is_article = paper["doi"] or status or "ncbi.nlm.nih.gov" in (paper["url"] or "")
    return ("article", "journal") if is_article else ("misc", "howpublished")


def _first_word(text: str, other_than: Container[str] = ()) -> str:
    letters = text if text.isascii() else unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return next((word[0][:20] for word in _WORD.finditer(letters.lower()) if word[0] not in other_than), "")


def _surname_first(name: str) -> str:
    """Where it ends in initials, as PubMed writes it."""
    return _INITIALS.sub(lambda found: f"{found[1]}, {'. '.join(found[2])}.", name.strip(" ,"))


def _author(name: str) -> str:
    """BibTeX splits at "and" and at commas, and takes the last word for the surname."""
    name = _surname_first(name)
    is_odd = name.count(",") > 1 or re.search(r"(?i)\band\b|^-|-$", name)
    return f"{{{as_text(name)}}}" if is_odd else as_text(name)


def _verbatim(address: str) -> str:
    return address and quote(address, safe="%/:?#=&+,;@!'~()", errors="replace")
