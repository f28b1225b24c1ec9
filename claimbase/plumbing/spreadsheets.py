"""Text in CSV, which a spreadsheet must not run as a formula."""

import re

_FORMULA = r"(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_NEEDS_MARK = re.compile(f"'*{_FORMULA}")


def as_text_cell(text: str) -> str:
    return "'" + text if _NEEDS_MARK.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell.removeprefix("'") if _NEEDS_MARK.match(cell) else cell
