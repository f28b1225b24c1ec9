"""Three invented papers, as each source exports them. The second has no abstract."""

import csv
import io
import json
import textwrap
import zipfile
from dataclasses import asdict, dataclass
from xml.sax.saxutils import escape

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt

from claimbase.readers import parse
from claimbase.text.normalize import normalize


@dataclass(frozen=True)
class Paper:
    id: str
    title: str
    abstract: str
    doi: str


PAPERS = [
    Paper(
        "101",
        "Lantern: Sparse Caches for Decoding",
        "Decoding is slow, and caches are large; naïve eviction hurts (p < 0.05). Lantern keeps a fifth of the cache "
        'and is 3× faster than the "dense" baseline, at a cost of 1.5% in accuracy.',
        "10.5555/lantern",
    ),
    Paper("102", "Notes on Rounding", "", "10.5555/notes"),
    Paper(
        "103",
        "Pruning Roots Without Losing Leaves",
        "We prune decision trees from the top & grow them again. Recall rises by 4.2 points on a soil survey, and "
        "the trees need 60% less memory than those of the usual method.",
        "10.5555/roots",
    ),
]
VENUE, DAY = "Journal of Tests", "2024-05-06"
HEADER = ["id", "title", "abstract", "venue", "date", "doi"]
ROWS = [[p.id, p.title, p.abstract, VENUE, DAY, p.doi] for p in PAPERS]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def read(content, name="export", columns=None):
    return parse(content if isinstance(content, bytes) else content.encode(), name, columns).records


def texts(records):
    return [record.reason or normalize(record.raw_text).text for record in records]


TEXTS = [paper.abstract or "no_abstract" for paper in PAPERS]


def table(rows, **options):
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n", **options).writerows(rows)
    return stream.getvalue()


def zipped(members, **options):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, **{"compress_type": zipfile.ZIP_DEFLATED} | options)
    return stream.getvalue()


def workbook(hidden=(), **sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def old_workbook(rows):
    book, stream = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("savedrecs")
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            sheet.write(y, x, cell)
    book.save(stream)
    return stream.getvalue()


def parquet(objects):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(objects), stream)
    return stream.getvalue()


def _each(template, start="", end="", *, clean=str, indent=None):
    def fill(paper):
        fields = {name: clean(text) for name, text in asdict(paper).items()}
        if indent is not None:
            fields["abstract"] = textwrap.fill(paper.abstract, 70, subsequent_indent=indent)
        return template.format(**fields, venue=VENUE, day=DAY)

    return start + "".join(map(fill, PAPERS)) + end


def _json(item, envelope=lambda items: items):
    return json.dumps(envelope([item(paper) for paper in PAPERS]), indent=1, ensure_ascii=False)


def _inverted(text):
    words = text.split()
    return {word: [place for place, other in enumerate(words) if other == word] for word in sorted(words)} or None


def _note(paper, wrap):
    content = {"title": paper.title, "abstract": paper.abstract, "venue": f"{VENUE} 2024 poster", "doi": paper.doi}
    content = {name: wrap(value) for name, value in content.items()}
    return {"id": paper.id, "forum": paper.id, "cdate": 1715000000000, "content": content}


WOS_COLUMNS = ["UT (Unique WOS ID)", "Article Title", "Abstract", "Source Title", "Publication Date", "DOI"]

# Each with the format that it must be read as. All name the papers' ids, titles, venue, day and DOIs.
FULL_EXPORTS = {
    "csv": ("csv", table([HEADER, *ROWS])),
    "zotero": ("csv", table([["Key", "Title", "Abstract Note", "Publication Title", "Date", "DOI"], *ROWS])),
    "scopus": ("csv", table([["EID", "TITLE", "ABSTRACT", "Source title", "date", "DOI"], *ROWS], delimiter=";")),
    "ieee": ("csv", table([["id", "Document Title", "Abstract", "Publication Title", "Online Date", "DOI"], *ROWS])),
    "wos-tab": (
        "tsv",
        _each(
            "J\tWORDS\t{title}\t{venue}\t{abstract}\tMAY 6\t2024\t{doi}\t{id}\t\n",
            "PT\tID\tTI\tSO\tAB\tPD\tPY\tDI\tUT\n",
        ),
    ),
    "xlsx": ("xlsx", workbook(papers=[HEADER, *ROWS])),
    "xls": ("xls", old_workbook([WOS_COLUMNS, *ROWS])),
    "parquet": ("parquet", parquet(OBJECTS)),
    "json": ("json", json.dumps(OBJECTS, ensure_ascii=False)),
    "jsonl": ("jsonl", "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in OBJECTS)),
    "openreview-v1": ("json", _json(lambda p: _note(p, str), lambda notes: {"notes": notes})),
    "openreview-v2": ("json", _json(lambda p: _note(p, lambda v: {"value": v}), lambda notes: {"notes": notes})),
    "openalex": (
        "json",
        _json(
            lambda p: {
                "id": p.id,
                "doi": f"https://doi.org/{p.doi}",
                "title": f"<i>{p.title}</i>",
                "publication_date": DAY,
                "primary_location": {"source": {"display_name": VENUE}},
                "abstract_inverted_index": _inverted(p.abstract),
            },
            lambda works: {"meta": {"count": 3}, "results": works},
        ),
    ),
    "semantic-scholar": (
        "json",
        _json(
            lambda p: {
                "paperId": p.id,
                "externalIds": {"DOI": p.doi},
                "title": p.title,
                "abstract": p.abstract or None,
                "venue": "",
                "journal": {"name": VENUE},
                "publicationDate": DAY,
                "references": [{"paperId": "9", "abstract": "Another paper gains 9%."}],
            },
            lambda papers: {"total": 3, "data": papers},
        ),
    ),
    "csl": (
        "json",
        _json(
            lambda p: (
                {"id": p.id, "type": "article", "title": p.title, "container-title": VENUE, "DOI": p.doi}
                | {"issued": {"date-parts": [["2024", 5, 6]]}}
                | ({"abstract": p.abstract} if p.abstract else {})
            )
        ),
    ),
    "bibtex": (
        "bibtex",
        _each(
            "@Article{{{id},\n  title = {{{{{title}}}}},\n  Abstract = {{{abstract}}},\n  journal = jot,\n"
            '  year = 2024, month = may, day = "6",\n  doi = {{{doi}}}\n}}\n\n',
            f'% Encoding: UTF-8\n@string{{jot = "{VENUE}"}}\n',
        ),
    ),
    "ris": (
        "ris",
        _each(
            "TY  - JOUR\nTI  - {title}\nAB  - {abstract}\nT2  - {venue}\nDA  - 2024/05/06/\nDO  - {doi}\nID  - {id}\n"
            "ER  - \n\n",
            indent="",
        ),
    ),
    "medline": (
        "medline",
        _each(
            "PMID- {id}\nDP  - 2024 May 6\nTI  - {title}\nLID - S1 [pii]\nLID - {doi} [doi]\nAB  - {abstract}\n"
            "JT  - {venue}\n\n",
            indent=" " * 6,
        ),
    ),
    "endnote": (
        "endnote",
        _each(
            "%0 Journal Article\n%T {title}\n%J {venue}\n%D 2024\n%8 May 6\n%X {abstract}\n%R {doi}\n%M {id}\n\n",
            indent="",
        ),
    ),
    "wos": (
        "wos",
        _each(
            "PT J\nTI {title}\nSO {venue}\nAB {abstract}\nPD MAY 6\nPY 2024\nDI {doi}\nUT {id}\nER\n\n",
            "FN Clarivate Analytics Web of Science\nVR 1.0\n",
            "EF",
            indent=" " * 3,
        ),
    ),
    "pubmed-text": (
        "pubmed-text",
        _each(
            "{id}. {venue}. 2024 May 6;3(1):1-9. doi: {doi}.\n\n{title}\n\n[Article in French]\n\nRoe A(1).\n\n"
            "Author information:\n(1)Institute 5.\n\nComment in\n    Tests. 2024;2:7.\n\n{abstract}\n\n"
            "Copyright © 2024.\n\nDOI: {doi}\nPMID: {id} [Indexed for MEDLINE]\n\n"
            "Conflict of interest statement: The author owns 50% of a firm.\n\n\n",
            indent="",
        ),
    ),
    "pubmed-xml": (
        "pubmed-xml",
        _each(
            "<PubmedArticle><MedlineCitation><PMID>{id}</PMID><Article><Journal><JournalIssue><PubDate>"
            "<Year>2024</Year><Month>May</Month><Day>06</Day></PubDate></JournalIssue><Title>{venue}</Title></Journal>"
            "<ArticleTitle><i>{title}</i></ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText>"
            "<CopyrightInformation>© 2024</CopyrightInformation></Abstract></Article></MedlineCitation>"
            '<PubmedData><ArticleIdList><ArticleId IdType="doi">{doi}</ArticleId></ArticleIdList></PubmedData>'
            "</PubmedArticle>\n",
            '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n'
            "<PubmedArticleSet>\n",
            "</PubmedArticleSet>\n",
            clean=escape,
        ),
    ),
    "endnote-xml": (
        "endnote-xml",
        _each(
            "<record><rec-number>{id}</rec-number><titles><title><style>{title}</style></title>"
            "<secondary-title>{venue}</secondary-title></titles><dates><year>2024</year><pub-dates><date>May 6</date>"
            '</pub-dates></dates><abstract><style face="normal">{abstract}</style></abstract>'
            "<electronic-resource-num>{doi}</electronic-resource-num></record>\n",
            "<xml><records>\n",
            "</records></xml>",
            clean=escape,
        ),
    ),
}

# Each with the fields of its first record that differ from those.
_ARXIV = {"venue": "arXiv", "year": 2023, "area": "cs.LG", "url": "https://arxiv.org/abs/101"}
OTHER_EXPORTS = {
    "arxiv-metadata": (
        "json",
        _json(
            lambda p: {
                **asdict(p),
                "categories": "cs.LG stat.ML",
                "versions": [{"created": "Mon, 3 Apr 2023 19:18:42 GMT"}, {"created": "Mon, 6 May 2024 01:00:00 GMT"}],
            }
        ),
        _ARXIV,
    ),
    "atom": (
        "atom",
        _each(
            "<entry><id>http://arxiv.org/abs/{id}</id><title>{title}</title><summary>{abstract}</summary>"
            "<published>2023-04-03T10:00:00Z</published><updated>{day}T10:00:00Z</updated><arxiv:doi>{doi}</arxiv:doi>"
            '<link href="https://arxiv.org/abs/{id}" rel="alternate"/><arxiv:primary_category term="cs.LG"/></entry>',
            '<feed xmlns="http://www.w3.org/2005/Atom"><title>Query</title>',
            "</feed>",
            clean=escape,
        ),
        _ARXIV,
    ),
    "oai-pmh": (
        "oai-pmh",
        _each(
            "<record><header><identifier>oai:arXiv.org:{id}</identifier></header><metadata><arXiv>"
            "<created>2023-04-03</created><updated>{day}</updated><title>{title}</title><doi>{doi}</doi>"
            "<categories>cs.LG stat.ML</categories><abstract>{abstract}</abstract></arXiv></metadata></record>",
            "<OAI-PMH><ListRecords>",
            "</ListRecords></OAI-PMH>",
            clean=escape,
        ),
        _ARXIV,
    ),
    "acl": (
        "acl-xml",
        _each(
            "<paper><title><fixed-case>{title}</fixed-case></title><abstract>{abstract}</abstract><url>{id}</url>"
            "<doi>{doi}</doi></paper><!-- <paper><abstract>Left out.</abstract></paper> -->",
            "<collection><volume><meta><year>2020</year><venue>lrec</venue></meta></volume>"
            "<volume><meta><year>2024</year><venue>acl</venue></meta>",
            "</volume></collection>",
            clean=escape,
        ),
        {"venue": "ACL", "date": None, "url": "https://aclanthology.org/101"},
    ),
    "crossref": (
        "json",
        _json(
            lambda p: (
                {"DOI": p.doi, "type": "journal-article", "title": [p.title], "container-title": [VENUE]}
                | {"issued": {"date-parts": [[2024, 5, 6]]}}
                | ({"abstract": f"<jats:title>Abstract</jats:title><jats:p>{escape(p.abstract)}</jats:p>"})
            ),
            lambda works: {"status": "ok", "message": {"items": works}},
        ).replace('"<jats:title>Abstract</jats:title><jats:p></jats:p>"', "null"),
        {"source_id": "10.5555/lantern"},
    ),
    "paper-copilot": (
        "json",
        _json(
            lambda p: {
                **asdict(p),
                "status": "Poster",
                "site": f"https://example.org/{p.id}",
                "bibtex": f"@inproceedings{{\nkey,\nbooktitle={{{VENUE}}},\nyear={{2024}}\n}}",
            }
        ),
        {"date": None, "status": "Poster", "url": "https://example.org/101"},
    ),
}
EXPORTS = {name: export[1] for name, export in (FULL_EXPORTS | OTHER_EXPORTS).items()}
TEXT_EXPORTS = {name: export for name, export in EXPORTS.items() if isinstance(export, str)}
