"""Rows of text, and the one among them that names the columns."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

Row = list[str]
Known = Callable[[Row], int]
"""How many of the column names that a caller looks for are in a row."""

HEAD_ROWS = 100
"""The column names are among this many first rows."""
TOTAL = (
    "(?:grand |sub[- ]?)?totals?|sum|(?:zwischen|gesamt)?summe|gesamt|(?:gesamt|teil)?ergebnis"
    "|(?:sub|eind)?totaal|totale|total général|sous-total"
)
"""A pattern for what spreadsheets call a row that adds up others."""

# These two patterns mean the same to Python and to DuckDB.
ODD_SPACE = "[\\t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]"
# Within an emoji or a Persian word a joiner shows, so there it stays.
INVISIBLE = (
    r"\x1b\[[\d;]*m|"
    "(^|[ -~])[\u200c\u200d\ufe0f]+|[\u200c\u200d]+$|[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\x7f-\\x9f"
    "\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)


def tidy(cell: str) -> str:
    """Without the differences that nobody can see."""
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    return unicodedata.normalize(
        "NFC", re.sub(INVISIBLE, r"\1", re.sub(ODD_SPACE, " ", cell))
    ).strip()


def filled(row: Row) -> Row:
    return [cell for cell in map(tidy, row) if cell]


@lru_cache(maxsize=2048)  # Looking for the header goes over the first rows several times.
def column_name(heading: str) -> str:
    """`E-mail`, `email` and ` EMAIL ` are one column."""
    return re.sub(r"[\W_]+", "", tidy(heading)).casefold()


def fit(row: Row, known: Known) -> tuple[int, int]:
    """A title can be the word "Summary", but the header knows more names, or is wider."""
    return known(row), len(filled(row))


def header_index(head: Sequence[Row], known: Known) -> int:
    return max(range(len(head)), key=lambda index: fit(head[index], known), default=0)
