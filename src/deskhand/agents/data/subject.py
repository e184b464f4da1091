"""Whether a question that follows no table says what it is about."""

from collections.abc import Sequence

from deskhand.agents.data.words import POINTING

_ALSO_POINTING = ("its", "their", "there")
"""They are filler in a question that stands alone, as in "staff and their offices"."""


def lacks_subject(said: Sequence[tuple[str, str]], *, leans: bool) -> bool:
    """All of "how many are there?" is grammar, and any table would fit it.

    `said` is each phrase with its role. In a question that `leans` on what came before, a word that
    points there can't be passed over.
    """
    if all(role for _, role in said):
        return True
    roles = [role for _, role in said]
    return leans and any(
        (role in POINTING or word in _ALSO_POINTING)
        and not (word == "there" and "verb" in roles[max(at - 1, 0) : at + 2])
        for at, (word, role) in enumerate(said)
    )
