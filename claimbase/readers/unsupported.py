"""Formats that have no reader. They are refused by name, since reading them as prose would give wrong rows."""

import re

from claimbase.readers.record import FORMAT_CURE, UnreadableError

_BINARY = {b"%PDF-": "a PDF", b"PK\x03\x04": "a zip or Office file", b"PAR1": "Parquet", b"{\\rtf": "RTF"}
# A name, the usual extensions, and how the content shows it.
_TEXTUAL = [
    ("JSON with more than one line to a record", ".json", r"\A\s*(?:\{\s*\n|\[\s*[{\"\]])"),
    ("XML or HTML", ".xml .html .htm", r"\A\s*<(?:\?xml|!DOCTYPE|html|xml|feed|records)"),
    ("BibTeX", ".bib", r"^@[A-Za-z]+\{[^,\n]*,"),
    ("a tagged bibliography", ".ris .nbib .enw .ciw", r"^(?:TY  - |PMID-|PMID: \d|%0 \w|PT [JBSC]$)"),
    ("a table", ".csv .tsv", r"\A[^\n]*(?:(?i:[,;\t]\"?abstract\"?(?:[,;\t]|$))|\tAB\t)|\A\"?(?i:abstract)\"?[,;\t]\S"),
    ("Markdown", ".md", r"(?!)"),
]


def refuse_binary(content: bytes) -> None:
    for signature, name in _BINARY.items():
        if content.startswith(signature):
            raise UnreadableError(f"it is {name}, which claimbase does not read. {FORMAT_CURE}")


def refuse_structured(text: str, suffix: str) -> None:
    for name, suffixes, signature in _TEXTUAL:
        if suffix in suffixes.split() or re.search(signature, text[:20_000], re.MULTILINE):
            raise UnreadableError(f"it looks like {name}, which claimbase does not read. {FORMAT_CURE}")
