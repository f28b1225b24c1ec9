"""The papers that a report is about."""

import re
import unicodedata
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from claimbase.plumbing.errors import ClaimbaseError

_GAP = r"[^\pL\pN]"
_MATCHES = "regexp_matches(strip_accents(concat_ws(' ', title, text)), strip_accents(?))"


@dataclass(frozen=True, slots=True)
class Subset:
    description: str
    condition: str
    """In SQL, on a row that has a `paper_id`."""


WHOLE = Subset("", "true")


def choose_papers(connection: DuckDBPyConnection, about: str, where: str) -> Subset:
    """Those that have the words of `about` in their title or abstract, and meet the SQL of `where`."""
    if not (about or where):
        return WHOLE
    patterns = _patterns(about)
    if about and not patterns:
        raise ClaimbaseError(f"{about!r} has no word to look for.")
    tests = [f"({where or 'true'}\n)", *[_MATCHES] * len(patterns)]
    connection.execute(f"CREATE TEMP TABLE wanted AS SELECT paper_id FROM papers WHERE {' AND '.join(tests)}", patterns)
    ((count,),) = connection.execute("SELECT count(*) FROM wanted").fetchall()
    description = " and ".join(filter(None, [about and f"about “{about}”", where and f"where {where}"]))
    if not count:
        raise ClaimbaseError(f"The release has no paper {description}.")
    return Subset(f"{count:,} paper{'s' * (count != 1)} {description}", "paper_id IN (FROM wanted)")


def _patterns(query: str) -> list[str]:
    """As in the page's search: whole words, singular or plural, with phrases in quotes and * for any ending."""
    patterns = []
    for term in re.findall(r'["“][^"“”]+["”]|\S+', unicodedata.normalize("NFC", query)):
        if words := re.findall(r"[^\W_]+", term):
            stem = f"{_GAP}+".join(words)
            whole = f"{stem.removesuffix('s') if len(words[-1]) > 3 else stem}s?(?:{_GAP}|$)"
            patterns.append(f"(?i)(?:^|{_GAP}){stem if term.endswith('*') else whole}")
    return patterns
