"""The XML of each source, as a mapping to the standard fields.

Paths are ElementTree's, without namespaces, and may end in `/@attribute`. Of those parted by `|`, the first that holds
text counts.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element

_KEPT_TAGS = {"i", "b", "u", "sub", "sup", "p", "br"}
_MATHML_SCRIPTS = {"msup": "sup", "msub": "sub"}
_ENDNOTE_FACES = {"superscript": "sup", "subscript": "sub"}


@dataclass(frozen=True, slots=True)
class Dialect:
    format: str
    roots: tuple[str, ...]
    records: tuple[str, ...]
    abstract: str
    """Every element on the path is a section of it."""
    fields: Mapping[str, str | Callable[[Element], str | None]]
    context: str | None = None
    """An element that describes the records after it. Paths find it as their child."""

    def pick(self, record: Element) -> dict[str, object]:
        sections = next(filter(None, map(record.findall, self.abstract.split("|"))), [])
        abstract = "\n\n".join(filter(None, ("".join(_marked_up(section)).strip() for section in sections)))
        fields = {
            field: rule(record) if callable(rule) else text_at(record, rule) for field, rule in self.fields.items()
        }
        return {**fields, "abstract": abstract or None}


def text_at(record: Element, paths: str) -> str | None:
    for path, _, attribute in (path.partition("/@") for path in paths.split("|")):
        for element in record.iterfind(path):
            if text := (element.get(attribute, "") if attribute else "".join(element.itertext())).strip():
                return text
    return None


def _marked_up(element: Element) -> Iterator[str]:
    """An element's content, with the tags that carry meaning: without its tag, 10<sup>5</sup> would be 105."""
    yield element.text or ""
    for position, child in enumerate(element):
        tag = child.tag if child.tag in _KEPT_TAGS else None
        tag = tag or (_MATHML_SCRIPTS.get(element.tag) if position else None)
        tag = tag or next(filter(None, map(_ENDNOTE_FACES.get, child.get("face", "").split())), None)
        opening, closing = ("$", "$") if child.tag == "tex-math" else (f"<{tag}>", f"</{tag}>") if tag else ("", "")
        if child.tag != "annotation":  # a formula once more, as TeX
            yield from (opening, *_marked_up(child), closing)
        yield child.tail or ""


def _joined(template: str, *paths: str) -> Callable[[Element], str | None]:
    def fill(record: Element) -> str | None:
        texts = [text_at(record, path) for path in paths]
        return template.format(*texts) if all(texts) else None

    return fill


def _first_match(pattern: str, paths: str, template: str = "{}") -> Callable[[Element], str | None]:
    def find(record: Element) -> str | None:
        found = re.search(pattern, text_at(record, paths) or "")
        return template.format(found[1]) if found else None

    return find


def _pubmed_date(record: Element) -> str | None:
    days = (_joined("{} {} {}", *(f"{at}/{part}" for part in ("Year", "Month", "Day"))) for at in _PUBMED_DATES)
    return next(filter(None, (day(record) for day in days)), None)


def _anthology_url(paper: Element) -> str | None:
    url = text_at(paper, "url")
    return url if not url or "://" in url else f"https://aclanthology.org/{url}"


_PUBMED_DATES = (".//PubDate", ".//ArticleDate")
_ARXIV_ID = r"^(?:oai:arXiv\.org:|https?://arxiv\.org/abs/|(?!oai:arXiv))(.+)"

DIALECTS = (
    Dialect(
        "pubmed-xml",
        roots=("PubmedArticleSet", "PubmedArticle", "PubmedBookArticleSet"),
        records=("PubmedArticle", "PubmedBookArticle"),
        abstract=".//Abstract/AbstractText",
        fields={
            "id": "*/PMID",
            "title": ".//ArticleTitle|.//VernacularTitle|.//BookTitle",
            "venue": ".//Journal/Title|.//BookTitle",
            "year": ".//PubDate/Year|.//PubDate/MedlineDate",
            "date": _pubmed_date,
            "doi": "*/ArticleIdList/ArticleId[@IdType='doi']|.//ELocationID[@EIdType='doi']",
            "url": _joined("https://pubmed.ncbi.nlm.nih.gov/{}/", "*/PMID"),
        },
    ),
    Dialect(
        "endnote-xml",
        roots=("xml", "records"),
        records=("record",),
        abstract="abstract",
        fields={
            "id": "accession-num|rec-number",
            "title": "titles/title",
            "venue": "titles/secondary-title|periodical/full-title",
            "year": "dates/year",
            "date": "dates/pub-dates/date",
            "doi": _first_match(r"(10\.\d.*)", "electronic-resource-num"),
            "url": "urls/related-urls/url|urls/web-urls/url",
        },
    ),
    Dialect(
        "atom",
        roots=("feed", "entry"),
        records=("entry",),
        abstract="summary",
        fields={
            "id": _first_match(_ARXIV_ID, "id"),
            "title": "title",
            "venue": _first_match(r"//arxiv\.org/(abs)/", "id", "arXiv"),
            "year": "published",
            "date": "updated|published",
            "area": "primary_category/@term|category/@term",
            "doi": "doi",
            "url": "link[@rel='alternate']/@href|link/@href",
        },
    ),
    Dialect(
        "oai-pmh",
        roots=("OAI-PMH",),
        records=("record",),
        abstract="metadata/*/abstract|metadata/dc/description[1]",
        fields={
            "id": _first_match(_ARXIV_ID, "header/identifier"),
            "title": "metadata/*/title",
            "venue": _first_match(r"^oai:(arXiv)\.org:", "header/identifier"),
            "year": "metadata/*/created|metadata/*/version/date|metadata/dc/date",
            "date": "metadata/*/updated|metadata/*/created|metadata/*/version[last()]/date|metadata/dc/date[last()]",
            "area": _first_match(r"^([a-z-]+(?:\.[\w-]+)?(?= |$)|.+)", "metadata/*/categories|metadata/dc/subject"),
            "doi": "metadata/*/doi",
            "url": _first_match(r"^oai:arXiv\.org:(.+)", "header/identifier", "https://arxiv.org/abs/{}"),
        },
    ),
    Dialect(
        "acl-xml",
        roots=("collection", "volume"),
        records=("paper",),
        abstract="abstract",
        context="meta",
        fields={
            "id": lambda paper: _first_match(r"^([^:]+)$", "url")(paper) or text_at(paper, "bibkey"),
            "title": "title",
            "venue": lambda paper: (text_at(paper, "meta/venue") or "").upper() or text_at(paper, "meta/booktitle"),
            "year": "year|meta/year",
            "status": lambda paper: "Retracted" if paper.find("retracted") is not None else None,
            "doi": "doi",
            "url": _anthology_url,
        },
    ),
)
