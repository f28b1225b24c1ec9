"""Which column of a table, or key of a JSON object, holds which field."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from claimbase.readers.fields import FIELDS, text_of
from claimbase.readers.record import UnreadableError

# Each field with the names that it goes by, best first.
_USUAL_NAMES = {
    "abstract": "abstract abstractnote abstracttext abstracts paperabstract articleabstract ab 摘要",
    "id": "id sourceid paperid eid ut utuniquewosid arxivid pmid pubmedid forum corpusid lensid key citationkey",
    "title": "title articletitle documenttitle papertitle primarytitle ti 标题 题目 题名",
    "venue": "venue conference journal sourcetitle publicationtitle containertitle booktitle journalname"
    " journaltitle journalbook conferencename secondarytitle",
    "year": "year publicationyear pubyear yearpublished py 年份",
    "date": "date publicationdate published publisheddate datepublished pubdate onlinedate",
    "status": "status decision publicationstage",
    "area": "area primaryarea researchareas primarycategory categories category subject fieldsofstudy",
    "doi": "doi",
    "url": "url link site paperurl forumurl doilink pdflink pdfurl",
}
_VAGUE_ABSTRACT_NAMES = ("summary", "summaries", "text", "rawtext")
WEB_OF_SCIENCE_TAGS = {"abstract": "AB", "id": "UT", "title": "TI", "venue": "SO", "year": "PY", "date": "PD"}
WEB_OF_SCIENCE_TAGS |= {"area": "SC WC", "doi": "DI", "url": "DL"}
_NOT_IN_NAME = re.compile(r"[\W_]+")


@lru_cache(maxsize=2**12)
def _plain(name: str) -> str:
    return _NOT_IN_NAME.sub("", name).casefold()


class Columns:
    """The usual names, after those that the user maps."""

    def __init__(self, mapping: Mapping[Any, Sequence[str]] | None = None) -> None:
        self._mapped = mapping or {}
        self._sure_names = {*map(_plain, self._mapped.get("abstract", ())), *_USUAL_NAMES["abstract"].split()}
        self.matches = lru_cache(maxsize=256)(self._matches)

    def pick(self, row: Mapping[str, object], matches: Mapping[str, Sequence[str]] | None = None) -> dict[str, object]:
        """The fields that the row has. An empty abstract stays empty: a summary does not stand in for it."""
        fields = {}
        for field, names in (matches or self.matches(tuple(row))).items():
            has_choice = len(names) > 1 and field != "abstract"
            fields[field] = next(filter(text_of, map(row.get, names)), None) if has_choice else row[names[0]]
        return fields | self.pick_mapped(row)

    def pick_mapped(self, row: Mapping[str, object]) -> dict[str, object]:
        """The fields that the user's mapping finds. A name with dots leads into nested objects."""
        return {
            field: value
            for field, names in self._mapped.items()
            for name in reversed(names)
            if (value := _nested(row, name.split("."))) not in (None, "")
        }

    def surely_has_abstract(self, names: Iterable[str]) -> bool:
        return not self._sure_names.isdisjoint(map(_plain, names))

    def _matches(self, names: tuple[str, ...]) -> dict[str, list[str]]:
        by_plain_name = {_plain(name): name for name in reversed(names)}
        usual = _USUAL_NAMES
        if {"ab", "ti"} <= by_plain_name.keys() and by_plain_name.keys() & {"pt", "ut", "so"}:
            usual = WEB_OF_SCIENCE_TAGS  # whose ID holds keywords
        matches = {}
        for field in FIELDS:
            wanted = [*self._mapped.get(field, ()), *usual.get(field, "").split()]
            wanted += _VAGUE_ABSTRACT_NAMES if field == "abstract" else ()
            if found := [by_plain_name[name] for name in dict.fromkeys(map(_plain, wanted)) if name in by_plain_name]:
                matches[field] = found
        return matches


def _nested(value: object, path: Sequence[str]) -> object:
    for step in map(_plain, path):
        if not isinstance(value, Mapping):
            return None
        value = next((item for name, item in value.items() if _plain(name) == step), None)
    return value


def no_abstract_column(names: Iterable[object], kind: str = "column") -> UnreadableError:
    shown = [repr(text[:40]) for text in map(text_of, names) if text]
    found = f": it has {', '.join(shown[:12])}{', ...' if shown[12:] else ''}" if shown else ""
    return UnreadableError(
        f'it has no abstract {kind}{found}. Export it again with abstracts, name their {kind} "abstract", '
        "or give its name under [columns] in claimbase.toml."
    )
