import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimbase.text.mapped import MappedText
from claimbase.text.normalize import normalize
from tests.helpers import messy_text

CASES = [
    # LaTeX
    (r"by 7\% and \(5.6\%\) and 3\\%", "by 7% and 5.6% and 3%"),
    (r"$4.1\times$ or 4.1$\times$ or \$4.1\times\$", "4.1× or 4.1× or 4.1×"),
    (r"\textbf{bold \emph{and} so} {\it on}", "bold and so on"),
    (r"$\textbf{A}$$\textbf{B}$c", "ABc"),
    (r"$10^{-3}$, $x^{n+1}$, $F_{1}$, $30^\circ$", "10^-3, x^(n+1), F_1, 30°"),
    (r"$\frac{1}{8}$ and $\frac{a+b}{2}$ and $\sqrt{T}$", "1/8 and (a+b)/2 and √T"),
    (r"$\tilde{\mathcal{O}}(\varepsilon \leq \Delta)$", "Õ(ε ≤ Δ)"),
    (r"Fr\'echet and Schr\"{o}dinger", "Fréchet and Schrödinger"),
    (r"\href{https://example.org/a_b}{code}", "code (https://example.org/a_b)"),
    (r"\url{https://example.org/~c--d}", "https://example.org/~c--d"),
    (r"\textcolor{red}{5\%} \SI{18}{\percent} \SI{3}{ms}", "5% 18% 3 ms"),
    (r"as shown~\citep{lee2020}\footnote{See below}", "as shown [lee2020] (See below)"),
    (r"1{,}000 and $71.2_{\pm 0.3}$", "1,000 and 71.2± 0.3"),
    (r"Fig.~3, 5~ms, 3~5, by~5\%", "Fig. 3, 5 ms, 3~5, by~5%"),
    ("3--5 --- ``so'' `so'", "3–5 — \"so\" 'so'"),
    ("2\times faster", "2× faster"),
    # Nothing is lost
    ("a gain of 5% over the rest", "a gain of 5% over the rest"),
    ("stray } and { braces", "stray } and { braces"),
    ("values in {-1, 0, 1}", "values in {-1, 0, 1}"),
    (r"gains of $55\% over all others", "gains of $55% over all others"),
    ("costs $5 to $10, or $3 per run with $k$ steps", "costs $5 to $10, or $3 per run with k steps"),
    (r"\ours beats \baseline{} and \gls{dp} by \mine{5}", "ours beats baseline and dp by mine 5"),
    ("the <think> token, if a<b and c>d", "the <think> token, if a<b and c>d"),
    ("A* search, f_* and 2**10 or 3**4, snake_case_name", "A* search, f_* and 2**10 or 3**4, snake_case_name"),
    ("R&D; 10² and ½", "R&D; 10² and ½"),
    # Markdown and HTML
    ("**bold** *it* ***both*** _under_ **_mixed_** `code`", "bold it both under mixed code"),
    ("**C**ausal **A**ttention", "Causal Attention"),
    ("[our code](https://example.org)", "our code (https://example.org)"),
    ('<p>CO<sub>2</sub> 10<sup>3</sup></p><a href="x">link</a>', "CO2 10^3 link"),
    ("p &lt; 0.05 &amp;amp; 3&#215; &lt;b&gt;", "p < 0.05 & 3× <b>"),
    # Characters and wraps
    ("2–5% and 3Ã— and itâ€™s", "2–5% and 3× and it's"),
    ("ﬁne ５％ −3 𝐀\u200bI\x02 e\u0301", "fine 5% -3 AI é"),
    ("  one\r\ntwo \u00a0 three\n", "one two three"),
    ("collec-\ntor, high-\nquality, state-of-\nthe-art, GPT-\n4", "collector, high-quality, state-of-the-art, GPT-4"),
    ("first-\norder, second-\norder", "first-order, second-order"),
]


@pytest.mark.parametrize(("raw", "plain"), CASES)
def test_plain_text(raw, plain):
    assert normalize(raw).text == plain


@pytest.mark.parametrize(
    ("raw", "plain_part", "raw_part"),
    [
        (r"is $\mathbf{4.1}\times$ faster", "4.1×", r"4.1}\times"),
        (r"by **\textbf{7\%}**.", "7%", r"7\%"),
        ("😀 &amp; a 3Ã— gain", "3×", "3Ã—"),
        ("five\r\n   times", "five times", "five\r\n   times"),
    ],
)
def test_span_keeps_inner_markup_and_leaves_outer(raw, plain_part, raw_part):
    plain = normalize(raw)
    start = plain.text.index(plain_part)
    assert raw[slice(*plain.raw_span(start, start + len(plain_part)))] == raw_part


@given(messy_text | st.text())
def test_every_character_maps_back_in_order(raw):
    plain = normalize(raw)
    spans = [plain.raw_span(index, index + 1) for index in range(len(plain.text))]
    assert all(0 <= start < end <= len(raw) for start, end in spans)
    assert spans == sorted(spans)
    assert plain.text == " ".join(plain.text.split())


@given(messy_text, messy_text)
def test_a_word_survives_any_markup_around_it(before, after):
    raw = f"{before.replace('href', '')} Zq7 {after}"
    plain = normalize(raw)
    start = plain.text.index("Zq7")
    assert raw[slice(*plain.raw_span(start, start + 3))] == "Zq7"


def test_edits_compose():
    text = MappedText("abcdef").edited([(1, 3, ""), (4, 5, "XYZ")]).edited([(0, 1, "--")])
    assert text.text == "--dXYZf"
    assert [text.raw_span(i, i + 1) for i in range(7)] == [(0, 1), (0, 1), (3, 4), (4, 5), (4, 5), (4, 5), (5, 6)]


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("<jats:title>Abstract</jats:title><jats:p>One.</jats:p>", "One."),
        ("<jats:sec><jats:title>Results</jats:title><jats:p>5% more.</jats:p></jats:sec>", "Results: 5% more."),
        ("(10\n    <jats:sup>5</jats:sup>\n    )", "(10^5)"),
        ("<mml:math><mml:msup><mml:mn>10</mml:mn> <mml:mn>5</mml:mn></mml:msup></mml:math>", "10^5"),
        ("<jats:tex-math>$$2\\times$$</jats:tex-math> <mml:math><mml:mn>2</mml:mn></mml:math> faster", "2× faster"),
        ("<tex-math>\\documentclass[12pt]{minimal} \\begin{document}$$5$$\\end{document}</tex-math>", "5"),
    ],
)
def test_jats(raw, plain):
    assert normalize(raw).text == plain
