import pytest

from claimbase.readers.record import UnreadableError
from tests.readers.exports import EXPORTS, TEXTS, read, texts

XML = ["pubmed-xml", "endnote-xml", "atom", "oai-pmh", "acl"]


def pubmed(abstract):
    return f"<PubmedArticleSet><PubmedArticle><Abstract>{abstract}</Abstract></PubmedArticle></PubmedArticleSet>"


def test_a_structured_abstract_keeps_its_sections():
    sections = '<AbstractText Label="AIM">One.</AbstractText><AbstractText Label="RESULTS">Two.</AbstractText>'
    assert texts(read(pubmed(sections))) == ["One. Two."]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("10<sup>5</sup> of <i>k</i>", "10^5 of k"),
        ('10<style face="bold superscript">5</style>', "10^5"),
        ("<m:math><m:msup><m:mn>10</m:mn><m:mn>5</m:mn></m:msup><m:annotation>x</m:annotation></m:math>", "10^5"),
        ("2<tex-math>\\times</tex-math>", "2×"),
        ("<![CDATA[a < b <PubmedArticle> c]]>", "a < b <PubmedArticle> c"),
        ("5&nbsp;ms\x0b&#x2;at &plusmn;1", "5 ms at ±1"),
    ],
)
def test_markup_keeps_its_meaning(content, text):
    assert texts(read(pubmed(f"<AbstractText>{content}</AbstractText>"))) == [text]


@pytest.mark.parametrize("name", XML)
@pytest.mark.parametrize("damage", ["p < 0.05", "R & D", "<b>", "</b>", "<a>" * 200])
def test_a_broken_record_costs_only_itself(name, damage):
    records = read(EXPORTS[name].replace("Notes on", damage))
    assert texts(records) == [TEXTS[0], "malformed", TEXTS[2]]
    assert damage in records[1].raw_text
    assert records[2].venue == records[0].venue


def test_a_broken_start_tag():
    assert texts(read(EXPORTS["atom"].replace("<entry>", '<entry a="1>', 1))) == ["malformed", *TEXTS[1:]]


def test_a_record_that_is_not_closed():
    records = read(EXPORTS["endnote-xml"].replace("</record>", "", 1))
    assert (texts(records), records[0].detail) == (["malformed", *TEXTS[1:]], "line 2: the record is not closed")


@pytest.mark.parametrize("name", XML)
def test_a_file_that_is_cut_short(name):
    assert texts(read(EXPORTS[name][: EXPORTS[name].index("Pruning")])) == [*TEXTS[:2], "malformed"]


def test_a_file_that_ends_between_records():
    assert read(EXPORTS["atom"].removesuffix("</feed>"))[-1].problem == "the file ends early"


def test_entities_never_reach_the_disk(tmp_path):
    (secret := tmp_path / "secret.dtd").write_text('<!ENTITY x "It gains 9%.">')
    body = pubmed("<AbstractText>See &x;</AbstractText>")
    assert texts(read(f'<!DOCTYPE PubmedArticleSet SYSTEM "{secret.as_uri()}">{body}')) == ["See &x;"]
    for declaration in (f'SYSTEM "{secret.as_uri()}"', '"&y;&y;"'):
        with pytest.raises(UnreadableError, match="declares XML entities"):
            read(f"<!DOCTYPE PubmedArticleSet [<!ENTITY x {declaration}>]>{body}")
