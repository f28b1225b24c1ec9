"""LaTeX as authors type it into abstracts: often unbalanced, with private macros, and with `%` as a percent sign.

One scan replaces tokens where they stand, so that damage in one place cannot swallow the text around it.
"""

import html
import re
import tomllib
import unicodedata
from importlib.resources import files

from claimbase.text.dollars import formula_delimiters
from claimbase.text.mapped import Edit

_MACROS = tomllib.loads(files(__package__).joinpath("latex.toml").read_text("utf-8"))
_SILENT, _DROPS_ARGUMENT, _CITATIONS, _FRACTIONS = (
    frozenset(_MACROS[group].split()) for group in ("silent", "drops_argument", "citations", "fractions")
)
_GREEK = {
    prefix + (name.lower() if chr(code).islower() else name.title()): chr(code)
    for code in [*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3C2), *range(0x3C3, 0x3CA)]
    for name in unicodedata.name(chr(code)).split()[-1:]
    for prefix in ("", "var", "up", "text")
}
_SYMBOLS: dict[str, str] = _GREEK | {name: text for text, names in _MACROS["symbols"].items() for name in names.split()}
_ESCAPES = {"(": "", ")": "", "[": "", "]": "", "!": "", "-": "", "/": "", "|": "‖"} | dict.fromkeys("\\,;:", " ")

_ANY_MARKUP = ("\\", "$", "{", "~", "\t", "`", "--", "''")
_TOKEN = re.compile(
    r"""(?=[h^\\\t_{}$~`'-])(?:
      (?P<url>https?://[^\s{}\\$]+)
    | (?P<degree>\^(?:\\circ|\{\\circ\})(?![A-Za-z]))
    | (?P<accent>\\(?P<mark>['`"^~]|(?:[Hcuv]|(?:wide)?(?:tilde|hat)|bar|overline)(?=\ ?\{))
        (?:\ ?\{(?:\\math[a-z]+(?:(?P<inner>\{)|\ )|\\)?(?P<braced_letter>[A-Za-z])(?(inner)\})\}
          |(?P<letter>[aceinosuyzAEOU])))
    | (?P<macro>(?:\\{1,2}|\t(?=imes|ext(?:bf|it|tt|sc)?\{))(?P<name>[A-Za-z]+))
    | (?P<escape>\\\\?[%$&#_{}|,!;]|\\[^A-Za-z0-9])
    | (?P<script>[\^_]\{)
    | (?P<other>[{}$~]|-{2,3}>?|``|''|`(?=[^`']{1,80}'))
    )""",
    re.VERBOSE,
)
_PUNCTUATION = {"--": "–", "---": "—", "-->": "→", "--->": "→", "``": '"', "''": '"', "`": "'"}
_FLAT_ARGUMENT = re.compile(r"\s?(?:\[[^\[\]]{0,80}\]){0,2}\{([^{}]{0,500})\}")
_CODE_POINT = re.compile(r"\{(x[0-9A-Fa-f]{2,5}|[0-9]{2,6})\}")
_OPTIONS = re.compile(r"\*?(?:\[[^\[\]]{0,80}\]){0,2}(?=\{)")
_BRACE = re.compile(r"\\\\?[{}]|[{}]")
_ATOM = re.compile(r"[-+]?[\w.*]+|\\[A-Za-z]+(?:\{\w+\})?|")
_WORD_BEFORE_ABOUT = re.compile(r"\b(?:by|of|to|only|just|in|at|with|from|and|is|are|[a-z]+(?:es|ing|ed))$")


def latex_edits(text: str) -> list[Edit]:
    return _Scan(text).edits() if any(mark in text for mark in _ANY_MARKUP) else []


def _brace_pairs(text: str) -> dict[int, int]:
    pairs, open_braces = {}, []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            open_braces.append(brace.start())
        elif brace[0] == "}" and open_braces:
            pairs[open_braces.pop()] = brace.start()
    return pairs


class _Scan:
    def __init__(self, text: str) -> None:
        self.text = text
        self.closing_of = _brace_pairs(text) if "{" in text else {}
        self.delimiters = formula_delimiters(text) if "$" in text else set()
        self.brace_texts: dict[int, str] = {}
        self.in_formula = False

    def edits(self) -> list[Edit]:
        edits, position = [], 0
        while token := _TOKEN.search(self.text, position):
            replacement, position = self._replace(token)
            if replacement != self.text[token.start() : position]:
                edits.append((token.start(), position, replacement))
        return edits

    def _replace(self, token: re.Match[str]) -> tuple[str, int]:
        """The token's plain text, and where the scan goes on."""
        end = token.end()
        match token.lastgroup:
            case "macro":
                return self._macro(token)
            case "degree":
                return "°", end
            case "accent":
                letter = token["letter"] or token["braced_letter"]
                return unicodedata.normalize("NFC", letter + _MACROS["accents"][token["mark"]]), end
            case "escape":
                if end - 1 in self.delimiters:
                    return "", end
                if token[0][-1] in "()[]":
                    self.in_formula = token[0][-1] in "(["
                return _ESCAPES.get(token[0][-1], token[0][-1]), end
            case "script":
                if self.text.startswith("\\pm", end):  # 71.2_{\pm 0.3}
                    return "", end - 1
                self._group_as_operand(end - 1)
                return token[0][0], end - 1
            case "other":
                return self._punctuation(token[0], token.start()), end
        return token[0], end

    def _punctuation(self, mark: str, position: int) -> str:
        if mark == "$":
            self.in_formula ^= position in self.delimiters
            return "" if position in self.delimiters else mark
        if mark == "~":
            return " " if self._is_tie(position) else mark
        if mark == "{" and position not in self.brace_texts and not self._is_set(position):
            self._enclose(position, "", "")
        return self.brace_texts.get(position, _PUNCTUATION.get(mark, mark))

    def _is_tie(self, position: int) -> bool:
        """`Fig.~3` and `5~ms` hold a space; `3~5` is a range and `by~5%` means about."""
        before, after = self.text[max(0, position - 20) : position], self.text[position + 1 : position + 2]
        if after.isdigit():
            return bool(re.search(r"[A-Za-z][a-z.]$|[A-Z]{2}$", before)) and not _WORD_BEFORE_ABOUT.search(before)
        return bool(before.strip()) and not before[-1].isspace() and before[-1] != "(" and not after.isspace()

    def _is_set(self, opening: int) -> bool:
        """In prose, the braces of {a, b, c} are meant to be seen."""
        content = self._content(opening)
        return not self.in_formula and "," in content.strip(",") and "\\" not in content

    def _macro(self, token: re.Match[str]) -> tuple[str, int]:
        name, end = ("t" if token[0][0] == "\t" else "") + token["name"], token.end()
        if name in _SYMBOLS:
            if name == "sqrt":
                self._group_as_operand(end)
            return _SYMBOLS[name], end
        if name in _SILENT:
            self._enclose(end, "", "")
            return "", end + self.text.startswith(" ", end)
        if name in _DROPS_ARGUMENT and (argument := _FLAT_ARGUMENT.match(self.text, end)):
            self._enclose(argument.end(), "", "")
            return " " if name in ("begin", "end") else "", argument.end()
        if name == "unicode" and (code := _CODE_POINT.match(self.text, end)):
            return html.unescape(f"&#{code[1]};"), code.end()
        if name == "href" and (url := _FLAT_ARGUMENT.match(self.text, end)):
            has_label = self._enclose(url.end(), "", f" ({url[1]})")
            return "" if has_label else url[1], url.end()
        if name in _CITATIONS and (options := _OPTIONS.match(self.text, end)):
            self._enclose(options.end(), "[", "]")
            return " ", end
        if name in _MACROS["wrappers"] and self._enclose(end, *_MACROS["wrappers"][name]):
            return "", end
        if end in self.closing_of and self._two_arguments(name, end, self.closing_of[end] + 1):
            return "", end
        return self._unknown(token[0], name, token.start(), end), end

    def _two_arguments(self, name: str, first: int, second: int) -> bool:
        if second not in self.closing_of:
            return False
        if name in _FRACTIONS:
            self._group_as_operand(first, then="/")
            self._group_as_operand(second)
            return True
        if name in ("SI", "qty"):
            return self._enclose(first, "", "" if self._content(second) in ("\\percent", "\\%") else " ")
        return False

    def _unknown(self, source: str, name: str, start: int, end: int) -> str:
        """An unknown macro usually stands for a name, such as `\\ours`, so its own name is the best text."""
        if re.fullmatch(r"n+(?:[A-Z][a-z]*)?", name) and not self.in_formula:  # an escaped line break
            return " " + name.lstrip("n")
        if self._content(end):
            self._enclose(end, *(("(", ")") if self.in_formula else (" ", "")))
        joined_to_word = self.text[start - 1 : start].isalnum() or source.startswith("\\\\")
        return " " + name if joined_to_word else name

    def _content(self, opening: int) -> str:
        """The start of the group that opens here. It is capped so that deep nesting stays linear."""
        return self.text[opening + 1 : min(self.closing_of.get(opening, opening), opening + 200)]

    def _group_as_operand(self, opening: int, then: str = "") -> None:
        if _ATOM.fullmatch(self._content(opening)):
            self._enclose(opening, "", then)
        else:
            self._enclose(opening, "(", ")" + then)

    def _enclose(self, opening: int, before: str, after: str) -> bool:
        """Sets the text of a pair of braces, if one opens here."""
        if opening in self.closing_of:
            self.brace_texts |= {opening: before, self.closing_of[opening]: after}
        return opening in self.closing_of
