"""Tells which language a message is in, or that it is too short to tell.

Most English messages are known by their words, so a desk that is only written to in English seldom
loads the identifier.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, lru_cache

from deskhand.core.examples import marked_examples
from deskhand.core.sentences import BUILT_IN, ENGLISH, Sentence, catalogue, in_force
from deskhand.core.sentences.languages import Languages
from deskhand.models.language_id import language_chances
from deskhand.understanding.clauses import own_words

_EVERYDAY_WORDS = "language.everyday_words"
_READ_CHARS = 400
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LATIN = re.compile(r"[^\W\d\x00-\u036f\u1e00-\u1fff]+")
_NOT_PROSE = re.compile(r"(?<!\S)(?=\S*(?:[@\\_=\d]|\w[./]\w))[!-~]+|`[^`]*`")
_NAME = re.compile(r"(?<![\w-])[A-ZÀ-Þ][a-zß-ÿ]+(?: [A-ZÀ-Þ][a-zß-ÿ]+)+")
_PASTED = re.compile(r":\s|\n|[\"“„«]")
_ENOUGH_WORDS = 3
# What each of these multiplies a language's chance by.
_LISTED, _EVERYDAY_WORD, _OWN_WORD, _ENGLISH_WORD = 3.0, 5.0, 2.0, 1.3
_HARDLY, _LIKELY, _CLEAR, _LEAD = 0.2, 0.3, 0.6, 2.0


class Teller:
    def __init__(self, languages: Languages) -> None:
        self.languages = languages
        self.language_of = lru_cache(maxsize=32)(self._language_of)
        """Its ISO 639-1 code, listed or not. It blocks."""

    def read_as(self, text: str) -> str:
        """Too short to tell, it is in the language in force, unless all its words are English."""
        if told := self.language_of(text):
            return told
        if not self.speaks_another() or set(_words_in(text[:_READ_CHARS])) <= self._own[ENGLISH]:
            return ENGLISH
        return in_force().code

    def words_listed_as(self, key: str) -> set[str]:
        """In any catalogue."""
        return {word for own in self._sentences.values() for word in str(own.get(key, "")).split()}

    def speaks_another(self) -> bool:
        return in_force().code != ENGLISH

    def _language_of(self, message: str) -> str | None:
        text = unicodedata.normalize("NFC", own_words(message)[:_READ_CHARS])
        # People's own words come first, and the error that they paste may be in any language.
        opening = _PASTED.split(text, maxsplit=1)[0]
        has_opening = opening != text and len(_words_in(opening)) >= _ENOUGH_WORDS
        return (self._told(opening) if has_opening else None) or self._told(text)

    def _told(self, text: str) -> str | None:
        text = _NAME.sub(self._unless_a_name, _NOT_PROSE.sub(" ", text))
        words = _words_in(text)
        # One such letter says as much as a word, and product names stay Latin in any script.
        if len(letters := " ".join(_NOT_LATIN.findall(text))) > max(len(words), 1):
            chances = language_chances(letters, self.languages.codes)
            return max(chances, key=chances.__getitem__)
        everyday = {c: sum(word in own for word in words) for c, own in self._everyday.items()}
        if whole := [code for code, count in everyday.items() if count == len(words) > 0]:
            is_enough = whole[0] in self.languages.codes or words[1:]
            return whole[0] if len(whole) == 1 and is_enough else None
        unknown = [word for word in words if word not in self._own[ENGLISH]]
        english = everyday.pop(ENGLISH)
        if english >= 2 * max(everyday.values(), default=0) and all(map(str.isascii, unknown)):
            if len(unknown) <= max(len(words) / 5, english * english):
                return ENGLISH if english or len(words) >= _ENOUGH_WORDS else None
            if len(unknown) == 1 and not (self.languages.are_several and words[1:]):
                return None
        is_foreign = any(everyday.values()) or 2 * len(unknown) > len(words)
        return self._by_letters(text, words, unknown, looks_foreign=is_foreign and not english)

    def _by_letters(
        self, text: str, words: list[str], unknown: list[str], *, looks_foreign: bool
    ) -> str | None:
        listed = self.languages.codes
        chances = language_chances(text, listed)
        if unknown and looks_foreign:
            # Every language borrows "laptop" and "ticket", so the other words count twice.
            rest = language_chances(" ".join(unknown), listed)
            chances = {code: (chance * rest[code]) ** 0.5 for code, chance in chances.items()}
        chances |= {code: chances.get(code, 0) * self._backing(code, words) for code in self._own}
        best, total = max(chances, key=chances.__getitem__), sum(chances.values())
        if best in listed:
            rival = max((chances[code] for code in listed if code != best), default=0)
            is_backed = any(word in self._own[best] for word in unknown)
            is_backed |= len(unknown) == len(words) > 1
            bar = _LIKELY if is_backed else _CLEAR
            return best if chances[best] >= max(bar * total, _LEAD * rival) else None
        # Refusing to read a message needs more: a product's name can look like any language.
        is_enough = len(unknown) > 1 or (unknown and not unknown[0].isascii() and words[1:])
        is_clear = chances[best] >= _CLEAR * total or len(unknown) > max(len(words) - 1, 1)
        is_clear |= len(unknown) >= _ENOUGH_WORDS
        is_unlisted = sum(chances[code] for code in listed) <= _HARDLY * total
        return best if is_enough and is_clear and is_unlisted else None

    def _backing(self, code: str, words: Iterable[str]) -> float:
        backing = _LISTED if code in self.languages.codes else 1.0
        for word in set(words):
            if word in self._everyday[code]:
                backing *= _EVERYDAY_WORD
            elif word in self._own[ENGLISH]:
                backing *= _ENGLISH_WORD if code == ENGLISH else 1
            elif word in self._own[code]:
                backing *= _OWN_WORD
        return backing

    def _unless_a_name(self, found: re.Match[str]) -> str:
        words = _words_in(found[0])
        known = (*self._own.values(), *self._everyday.values())
        return found[0] if any(word in own for word in words for own in known) else " "

    @cached_property
    def _sentences(self) -> dict[str, Mapping[str, Sentence]]:
        """A built-in catalogue helps to tell its language even where that is not listed."""
        listed = {code: self.languages.get(code).sentences for code in self.languages.codes}
        return {code: catalogue(code) for code in BUILT_IN} | listed

    @cached_property
    def _everyday(self) -> dict[str, set[str]]:
        lists = {code: own.get(_EVERYDAY_WORDS, "") for code, own in self._sentences.items()}
        return {code: set(str(words).lower().split()) for code, words in lists.items()}

    @cached_property
    def _own(self) -> dict[str, set[str]]:
        """The words of each language's sentences, and for English of the examples too."""
        words = {code: _distinct_words(own.values()) for code, own in self._sentences.items()}
        words[ENGLISH] |= _example_words()
        # A few examples greet in another language.
        words[ENGLISH] -= {w for c, own in self._everyday.items() if c != ENGLISH for w in own}
        return words


@cache
def _example_words() -> set[str]:
    return _distinct_words(text for own in marked_examples().values() for text in own)


def _distinct_words(texts: Iterable[object]) -> set[str]:
    pieces = set(" ".join(map(str, texts)).lower().split())
    return set(_WORD.findall(" ".join(pieces)))


def _words_in(text: str) -> list[str]:
    """Without abbreviations such as VPN, which are the same everywhere."""
    is_shouted = text.isupper() and " " in text.strip()
    words = _WORD.findall(text)
    return [word.lower() for word in words if is_shouted or len(word) == 1 or not word.isupper()]
