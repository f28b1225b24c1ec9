"""From the id that a person gives to an abstract or a claim of the current release."""

from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from claimbase.corrections.anchors import Copies, Located, claim_id_of, claim_spans, copy_keys_of
from claimbase.dedup.fingerprint import fingerprint
from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema import ids
from claimbase.schema.correction import Correction
from claimbase.schema.tables import READING
from claimbase.text.places import PlacedText, Span

_ABSTRACT_OF = {
    "a": "SELECT abstract_id FROM abstracts WHERE abstract_id = ?",
    "c": "SELECT abstract_id FROM claims WHERE claim_id = ?",
    "p": "SELECT abstract_id FROM abstracts WHERE paper_id = ? AND is_primary",
    "r": "SELECT abstract_id FROM records WHERE record_id = ? AND abstract_id IS NOT NULL",
}
_OTHER_VERSIONS = """
    SELECT o.abstract_id FROM abstracts a JOIN abstracts o USING (paper_id)
    WHERE a.abstract_id = ? AND o.abstract_id <> a.abstract_id ORDER BY 1
"""


@dataclass(frozen=True, slots=True)
class Abstract:
    id: str
    text: PlacedText
    copies: Copies


@dataclass(frozen=True, slots=True)
class Lookup:
    home: Home
    connection: DuckDBPyConnection
    corrections: list[Correction]

    def abstract_id(self, any_id: str) -> str | None:
        query = _ABSTRACT_OF.get(any_id[:1])
        return str(row[0]) if query and (row := self.connection.execute(query, [any_id]).fetchone()) else None

    def abstract(self, any_id: str) -> Abstract:
        if not (abstract_id := self.abstract_id(any_id)):
            raise ClaimbaseError(f"The current release of {self.home.root} has no claim, abstract or paper {any_id}.")
        found = self.connection.execute("SELECT DISTINCT raw_text FROM records WHERE abstract_id = ?", [abstract_id])
        raw_texts = {ids.abstract_id(raw_text): raw_text for (raw_text,) in found.fetchall()}
        text = PlacedText(raw_texts[abstract_id])
        survivors = dict.fromkeys([*raw_texts, fingerprint(text.whole.text)], abstract_id)
        spans = {claim_id: span for raw_text in raw_texts.values() for claim_id, span in claim_spans(raw_text).items()}
        return Abstract(abstract_id, text, Copies(copy_keys_of(self.corrections), survivors, raw_texts, spans))

    def claim(self, claim_id: str) -> tuple[Abstract, Span]:
        """One that is published, or that the file has dropped or added."""
        found = self.connection.execute("SELECT raw_start, raw_end FROM claims WHERE claim_id = ?", [claim_id])
        if span := found.fetchone():
            return self.abstract(claim_id), (span[0], span[1])
        for row in self.corrections:
            if claim_id_of(row) == claim_id and row.abstract_id and self.abstract_id(row.abstract_id):
                located = (abstract := self.abstract(row.abstract_id)).copies.locate(row)
                if isinstance(located, Located) and located.raw_span:
                    return abstract, located.raw_span
        raise ClaimbaseError(f"The current release of {self.home.root} has no claim {claim_id}.")

    def reading(self, claim_id: str) -> dict[str, Any]:
        """As published; empty if the claim is not."""
        names = [column.name for column in READING]
        found = self.connection.execute("SELECT COLUMNS(?) FROM claims WHERE claim_id = ?", [names, claim_id])
        return dict(zip(names, found.fetchone() or (), strict=False))

    def other_versions(self, abstract: Abstract) -> list[Abstract]:
        return [self.abstract(other) for (other,) in self.connection.execute(_OTHER_VERSIONS, [abstract.id]).fetchall()]
