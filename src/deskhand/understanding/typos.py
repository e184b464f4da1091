"""Mends slips of the finger, since an embedding model reads "tikcet" as no word at all."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

_WORD = re.compile(r"\b[^\W\d_]{4,20}\b")
# In shorter words, such a slip too often makes another real word: "blank" and "bank".
_SHORTEST_MEANT = 5
_SHORTEST_WITH_MISSING_LETTER = 6
_SHORTEST_WITH_WRONG_LETTER = 8
_FAR_COMMONER = 12
_SPELT_OUT = {
    **dict.fromkeys(["pw", "pwd", "passwd", "pword"], "password"),
    **dict.fromkeys(["acct", "acc"], "account"),
    **dict.fromkeys(["tkt", "tix"], "ticket"),
    "mgr": "manager",
}
_SHORTHAND = re.compile(rf"\b(?:{'|'.join(_SPELT_OUT)})\b", re.I | re.A)


class Speller:
    """Knows only the words of the examples, which are the ones that decide a route."""

    def __init__(self, examples: Sequence[str]) -> None:
        self._known = Counter(_WORD.findall("\n".join(examples).casefold()))
        self._slips_from = lru_cache(maxsize=256)(self._slips_starting_with)
        self._mended = lru_cache(maxsize=4096)(self._meant_by)

    def mend(self, text: str) -> str:
        spelt_out = _SHORTHAND.sub(lambda found: _SPELT_OUT[found[0].casefold()], text)
        return _WORD.sub(lambda found: self._mended(found[0]), spelt_out)

    def _meant_by(self, written: str) -> str:
        word = written.casefold()
        inner = range(1, len(word) - 1)
        undoubled = (
            word[:i] + word[i + 1 :] for i in range(1, len(word)) if word[i] == word[i - 1]
        )
        guesses = [word, *undoubled, *(f"{word[:i]}?{word[i + 1 :]}" for i in inner)]
        slips = self._slips_from(word[0])
        meant = next((slips[guess] for guess in guesses if guess in slips), word)
        # The examples have slips of their own, so a word among them may still be one.
        return meant if self._known[meant] > _FAR_COMMONER * self._known[word] else written

    def _slips_starting_with(self, letter: str) -> dict[str, str]:
        """Each with the word that is meant. A message needs only a few letters' worth."""
        words = [word for word in self._known if word[0] == letter and len(word) >= _SHORTEST_MEANT]
        words.sort(key=lambda word: -self._known[word])
        # The commonest come last, and so win.
        return {slip: word for word in reversed(words) for slip in _slips(word)}


def _slips(word: str) -> Iterator[str]:
    """The word itself, with a letter left out, with two swapped, and with `?` for a wrong one."""
    yield word
    for i in range(1, len(word) - 1):
        yield word[:i] + word[i + 1] + word[i] + word[i + 2 :]
        if len(word) >= _SHORTEST_WITH_MISSING_LETTER:
            yield word[:i] + word[i + 1 :]
        if len(word) >= _SHORTEST_WITH_WRONG_LETTER:
            yield f"{word[:i]}?{word[i + 1 :]}"
