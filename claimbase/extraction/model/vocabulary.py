"""Words as WordPiece ids. Done here, since the tokenizers package would bring a model hub's client with it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from claimbase.extraction.model.usage import Usage

_PIECES_PER_WORD = 4
_LONGEST_WORD = 100
_DECIMALS = re.compile(r"(?<=\d)[.,].*")


class Vocabulary:
    """What a model knows of words: their pieces, and how names are used."""

    def __init__(self, pieces: Sequence[str], usage: Usage) -> None:
        self.usage = usage
        self.pieces = list(pieces)
        self.ids = {piece: index for index, piece in enumerate(pieces)}
        self.split = lru_cache(maxsize=1 << 16)(self._split)

    def _split(self, word: str) -> list[int]:
        """A word's first pieces. Decimals are cut: the model needs a number's size, not its digits."""
        decomposed = unicodedata.normalize("NFD", _DECIMALS.sub("", word).lower())
        rest = "".join(character for character in decomposed if unicodedata.category(character) != "Mn")
        found: list[int] = []
        while 0 < len(rest) <= _LONGEST_WORD:
            prefix = "##" if found else ""
            if not (length := next((n for n in range(len(rest), 0, -1) if prefix + rest[:n] in self.ids), 0)):
                break
            found.append(self.ids[prefix + rest[:length]])
            rest = rest[length:]
        return found[:_PIECES_PER_WORD] if found and not rest else [self.ids["[UNK]"]]
