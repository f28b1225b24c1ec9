from hypothesis import given
from hypothesis import strategies as st

from claimbase.corrections.numbers import numbers_of
from claimbase.dedup.fingerprint import fingerprint
from claimbase.text.places import PlacedText

SPELLINGS = [
    ["40%", r"40\%", "<b>40</b> %", r"$40\%$"],
    ["3x", "3×", r"3$\times$", "3&times;"],
    ["Straße", "STRASSE", r"\emph{strasse}"],
    ["state of the art", "state-of-the-art", "**State** of\nthe art,"],
    ["😀 gains", "gains"],
]
words = st.sampled_from(SPELLINGS).flatmap(lambda one: st.tuples(st.sampled_from(one), st.sampled_from(one)))


@given(st.lists(words, min_size=1, max_size=8))
def test_a_number_has_the_same_place_in_every_copy(pairs):
    one, other = (PlacedText(" and ".join(side)) for side in zip(*pairs, strict=True))
    assert fingerprint(one.plain.text) == fingerprint(other.plain.text)
    places = [one.place_of(*span) for span, _ in numbers_of(one)]
    assert places == [other.place_of(*span) for span, _ in numbers_of(other)]
    for place in places:
        sentence, span = other.sentence_around(*other.raw_span_at(place))
        assert sentence[slice(*span)].replace(" ", "").replace("×", "x") in ("40%", "3x")
