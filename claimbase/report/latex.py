"""Users' text in LaTeX. What is written here compiles with pdfLaTeX, and needs no package but booktabs."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from math import isqrt

ROWS_PER_TABULAR = 45
"""A tabular cannot break across pages. A row that wraps counts as three."""
LINE_CHARACTERS = 72
_SMALL = "\\footnotesize\\setlength{\\tabcolsep}{3pt}"
_COMMAND = re.compile(r"\\cite\{.*|\{\$?\\\w+\$?\}")


def _pairs(text: str, form: str = "{}") -> dict[str, str]:
    return {pair[0]: form.format(pair[1:]) for pair in text.split()}


_SPELLINGS = {
    **{character: f"\\{character}" for character in "#$%&_"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after \\, these would be its options
    **_pairs(
        "\\textbackslash ~textasciitilde ^textasciicircum {textbraceleft }textbraceright <textless >textgreater"
        " |textbar `textasciigrave –textendash —textemdash ‘textquoteleft ’textquoteright “textquotedblleft"
        " ”textquotedblright …dots °textdegree ©textcopyright ®textregistered ™texttrademark €texteuro £pounds"
        " ¥textyen §S †dag •textbullet ‰textperthousand ¡textexclamdown ¿textquestiondown"
        " ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi",
        "{{\\{}}}",
    ),
    **_pairs(
        "×times ÷div ±pm ∓mp ·cdot ⋅cdot ≤leq ≥geq ⩽leq ⩾geq ≠neq ≈approx ∼sim ≃simeq ≪ll ≫gg ∞infty ∈in ∝propto"
        " →rightarrow ←leftarrow ↔leftrightarrow ⇒Rightarrow ↑uparrow ↓downarrow √surd ∑Sigma ∂partial ∇nabla"
        " ∆Delta ℓell ∗ast ⋆star ∘circ ′prime αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa"
        " λlambda μmu νnu ξxi πpi ρrho σsigma ςvarsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta"
        " ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega",
        "{{$\\{}$}}",
    ),
    **_pairs("\"'' −{$-$} ‐- ⁄/ đd ĐD ðd ÐD þth ÞTh οo"),
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)),
}
_ACCENTS = _pairs(
    "\u0300` \u0301' \u0302^ \u0303~ \u0304= \u0306u \u0307. \u0308\" \u030ar \u030bH \u030cv \u0323d \u0327c"
)
_NOT_PLAIN = re.compile(r"[^A-Za-z0-9 .,:-]")


@cache
def spelling(character: str) -> str:
    """What pdfLaTeX's fonts lack is given by its code point, so that the gap shows."""
    if character in _SPELLINGS or " " <= character <= "~":
        return _SPELLINGS.get(character, character)
    if unicodedata.category(character) in ("Cc", "Cf", "Mn"):
        return ""
    parts = unicodedata.normalize("NFKD", character)
    base, rest = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and rest and all(map(unicodedata.combining, rest)):
        accent = next((_ACCENTS[mark] for mark in rest if mark in _ACCENTS), None)
        return f"{{\\{accent}{{{base}}}}}" if accent else base
    if parts == character:
        return f"{{[}}U+{ord(character):04X}{{]}}"
    script = {"<super>": "super", "<sub>": "sub"}.get(unicodedata.decomposition(character).partition(" ")[0])
    spelled = "".join(map(spelling, parts))
    return f"{{\\text{script}script{{{spelled}}}}}" if script else spelled


def as_text(text: str) -> str:
    spelled = _NOT_PLAIN.sub(lambda found: spelling(found[0]), unicodedata.normalize("NFC", " ".join(text.split())))
    return spelled.replace("--", "-{}-").replace("--", "-{}-")


def table(header: Sequence[str], rows: Sequence[Sequence[str]], is_numeric: Sequence[bool] = ()) -> str:
    """Of cells that are LaTeX already. web/latex.js lays out the report's tables in the same way."""
    texts = [[_COMMAND.sub("x", cell) for cell in cells] for cells in zip(header, *rows, strict=True)]
    widths = [max(map(len, cells)) + 2 for cells in texts]
    if is_wrapped := sum(widths) > LINE_CHARACTERS:
        words = [max(map(len, re.split("[ -]", " ".join(cells)))) for cells in texts]
        weights = [max(min(word, 14), isqrt(4 * min(width, 80))) + 2 for word, width in zip(words, widths, strict=True)]
        shares = (1000 * weight // sum(weights) / 1000 for weight in weights)
        columns = "".join(f"p{{\\dimexpr {share:.3f}\\linewidth-2\\tabcolsep}}" for share in shares)
    else:
        columns = "".join("r" if is_number else "l" for is_number in is_numeric or [False] * len(header))

    def line(cells: Sequence[str]) -> str:
        if is_wrapped:
            return " & ".join(f"\\raggedright {cell}" for cell in cells) + " \\tabularnewline\\addlinespace[3pt]"
        return " & ".join(cells) + " \\\\"

    start = [
        f"{'{' + _SMALL * is_wrapped}\\noindent\\begin{{tabular}}{{{columns}}}",
        "\\toprule",
        line(header),
        "\\midrule",
    ]
    most = ROWS_PER_TABULAR // (3 if is_wrapped else 1)
    parts = (rows[first : first + most] for first in range(0, len(rows) or 1, most))
    tabulars = ("\n".join([*start, *map(line, part), "\\bottomrule", "\\end{tabular}}\n"]) for part in parts)
    return "% Needs \\usepackage{booktabs}\n" + "\n".join(tabulars)
