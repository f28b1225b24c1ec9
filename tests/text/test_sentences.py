import pytest

from claimbase.text.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["It gains 3.5%.", "It is fast!", "Why?", "(1) We prune.", "vLLM agrees."],
        ["We beat Lee et al. [2022] by 3%, e.g. On-Policy RL (58% vs. 44%).", "See Fig. 2."],
        ["It follows Lee et al.", "We go further."],
        ["The FID falls to 1.9.", "5 of the runs fail."],
        ["Recall rises by 7. 5% on average."],
        ['They call it "slow."', "We agree."],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_a_lost_space_splits_but_a_name_does_not():
    text = "It runs on Node.js and ASP.Net.Moreover, it is fast."
    assert [text[slice(*span)] for span in sentence_spans(text)][-1] == "Moreover, it is fast."
    assert len(list(sentence_spans(text))) == 2
