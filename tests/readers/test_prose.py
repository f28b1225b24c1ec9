import textwrap

import pytest

from tests.readers.exports import PAPERS, read, texts

PROSE = "ICLR 2026 论文列表\n\nIt is 3× faster\nthan before.\n\n\nA second one.\n"


def test_paragraphs_under_a_heading():
    assert [(r.raw_text, r.venue, r.year, r.reason, r.place) for r in read(PROSE)] == [
        ("ICLR 2026 论文列表", "ICLR", 2026, "heading", "line 1"),
        ("It is 3× faster\nthan before.", "ICLR", 2026, None, "line 3"),
        ("A second one.", "ICLR", 2026, None, "line 7"),
    ]


@pytest.mark.parametrize(
    ("heading", "venue"),
    [
        ("NeurIPS 2024", "NeurIPS"),
        ("# NeurIPS2024 Accepted Papers:", "NeurIPS"),
        ("Papers from ACM MM 2024", "ACM MM"),
        ("AAAI 2024 papers\n=====", "AAAI"),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_each_heading_governs_what_follows(heading, venue, gap):
    records = read(f"ICML 2023\n\nOne.\n\n{heading}{gap}Two.")
    assert [(r.raw_text, r.venue, r.year) for r in records if not r.reason] == [
        ("One.", "ICML", 2023),
        ("Two.", venue, 2024),
    ]


@pytest.mark.parametrize(
    "text", ["It is 3x faster", "In 2019 recall was 5%", "Since 2019\nrecall has doubled.", "In 2019\nBERT won."]
)
def test_short_text_is_no_heading(text):
    assert [(r.raw_text, r.reason) for r in read(text)] == [(text, None)]


TWO = [PAPERS[0], PAPERS[2]]
ABSTRACTS = [paper.abstract for paper in TWO]


def listed(template, between, wrap=str):
    return between.join(template.format(n=n, title=p.title, abstract=wrap(p.abstract)) for n, p in enumerate(TWO, 1))


def wrapped(text):
    return textwrap.fill(text, 60)


@pytest.mark.parametrize("between", ["\n", "\n\n", "\n---\n"])
@pytest.mark.parametrize("template", ["{abstract}", "{n}. {abstract}", "[{n}] {abstract}", "- {abstract}"])
def test_abstracts_without_titles(template, between):
    assert [(r.title, r.raw_text) for r in read(listed(template, between))] == [(None, text) for text in ABSTRACTS]


@pytest.mark.parametrize("wrap", [str, wrapped])
@pytest.mark.parametrize(
    "template",
    [
        "{title}\n{abstract}",
        "{title}\n\n{abstract}",
        "{title}\n=====\n{abstract}",
        "{n}. {title}\n{abstract}",
        "{n}) {title}\n\n{abstract}",
        "{title}\nA. Roe, B. Doe\n{abstract}",
        "{title}\n\nAda Roe and Ben Doe\n\nAbstract\n\n{abstract}",
        "{title}\nAbstract—{abstract}\nKeywords: 5% rule",
        "Title: {title}\nAuthors: A. Roe\nAbstract: {abstract}",
        "## {title}\n\n{abstract}",
        "##\xa0{title}\n\n{abstract}",
        "### {n}. [{title}](https://example.org)\n*A. Roe et al.*\n\n{abstract}",
        "## {title}\n### Abstract\n{abstract}",
        "**{title}**\n\n{abstract}",
        "- **{title}** [[code]](https://example.org): {abstract}",
        "<details>\n<summary><b>{title}</b></summary>\n{abstract}\n</details>",
        "### {title}\n> It is 9x better.\n\n<details>\n<summary>Details</summary>\n"
        "- **Abstract**: {abstract}\n</details>",
    ],
)
def test_titles_above_abstracts(template, wrap):
    records = read(listed(template, "\n\n", wrap))
    assert ([record.title for record in records], texts(records)) == ([paper.title for paper in TWO], ABSTRACTS)


def test_titles_and_abstracts_on_alternate_lines():
    assert [(r.title, r.raw_text) for r in read(listed("{title}\n{abstract}", "\n"))] == [
        (paper.title, paper.abstract) for paper in TWO
    ]


def test_a_markdown_list_with_a_preface_fields_and_a_citation():
    entry = "### {title}\n- **Abstract**: {abstract}\n- **Link**: [pdf](https://example.org/{n})\n- **Status**: Oral"
    text = "# Awesome ICLR 2024 Picks\nWe read 20% of them.\n\n" + listed(entry, "\n\n")
    records = read(text + "\n\n### Still To Read\n> 5% of it.\n\n## Citation\n```\n@misc{list,\n title={List}}\n```")
    assert texts(records) == [*ABSTRACTS, "no_abstract"]
    assert [(r.venue, r.year, r.status, r.url) for r in records[:1]] == [
        ("ICLR", 2024, "Oral", "https://example.org/1")
    ]


def test_a_heading_above_several_abstracts_is_no_title():
    for heading in ("# Efficient Inference", "My Reading List"):
        records = read(f"{heading}\n\n" + "\n\n".join([*ABSTRACTS, "It gains 5%."]))
        assert [(record.reason, record.title) for record in records] == [("heading", None), *[(None, None)] * 3]


def test_a_question_below_a_title_opens_the_abstract():
    opening = f"Why is decoding slow?\n{ABSTRACTS[0]}"
    records = read(f"## Slow Caches\n\n{opening}\n\n" + listed("## {title}\n\n{abstract}", "\n\n"))
    assert [record.raw_text for record in records] == [opening, *ABSTRACTS]


def test_words_split_at_line_ends():
    text = "The method needs less mem-\nory, and its high-\nquality output is\n> 90% right and 2\n- 3 times faster."
    assert texts(read(text)) == [
        "The method needs less memory, and its high-quality output is > 90% right and 2 - 3 times faster."
    ]


@pytest.mark.parametrize(
    "abstract",
    [
        f"{ABSTRACTS[0]}\n{ABSTRACTS[1]}",
        "BACKGROUND: Caches are large.\n\nRESULTS: Ours is 40% smaller.",
        f"{ABSTRACTS[0]} {ABSTRACTS[1]} We offer:\n1. A cache that is 2x faster.\n2. A proof.",
        "We tell the concrete from the\nabstract. Our date: the\ntitle, abstract, and keywords of 5% of papers.",
        "**We are 3x faster.** The rest follows from that.",
    ],
)
def test_an_abstract_stays_whole(abstract):
    records = read(f"It gains 5%.\n\n{abstract}\n\nIt gains 6%.")
    assert [record.raw_text for record in records] == ["It gains 5%.", abstract, "It gains 6%."]


def test_a_placeholder_is_no_title():
    assert [record.title for record in read(f"Abstract Not Available\n\n{ABSTRACTS[0]}")] == [None, None]
