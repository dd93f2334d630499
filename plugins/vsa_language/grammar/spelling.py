"""Corrections for slips of the keyboard."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from string import ascii_lowercase

from vsa_language.grammar.english import NOT_MISSPELT

SHORTEST = 3  # letters in a word that is corrected
SHORTEST_MISTYPED = 5  # in a shorter word, one wrong letter too often makes another real word
SHORTEST_TWICE_WRONG = 8
LONGEST = 20


def corrections(word: str, known: Collection[str], own: Collection[str]) -> list[str]:
    """The `known` words that are one slip from `word`, or else two from a long one of `own`.

    The first letter may only be swapped. A missing space is a slip too, and gives two words.
    """
    is_real = word in NOT_MISSPELT or word.removesuffix("s") in NOT_MISSPELT
    if is_real or not word.isalpha() or not SHORTEST <= len(word) <= LONGEST:
        return []
    once = set(_slips(word))
    found = [other for other in once if other in known and len(other) >= SHORTEST]
    if not found and len(word) >= SHORTEST_TWICE_WRONG:
        close = (other for other in own if len(other) > 1 and other[0] == word[0])
        found = [other for other in close if not once.isdisjoint(_slips(other))]
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 2))
    return sorted(found) or [f"{a} {b}" for a, b in halves if a in known and b in known]


def one_slip_from(word: str, known: Collection[str]) -> list[str]:
    """However short or real `word` is. The sentence must tell whether one of them was meant."""
    if not word.isalpha() or not 1 < len(word) <= LONGEST:
        return []
    return sorted(k for k in known if word == k[1:] or k in _slips(word, shortest_mistyped=0))


def _slips(word: str, shortest_mistyped: int = SHORTEST_MISTYPED) -> Iterator[str]:
    yield word[1] + word[0] + word[2:]
    for cut in range(1, len(word) + 1):
        start, rest = word[:cut], word[cut:]
        yield start + rest[1:]
        yield start + rest[1:2] + rest[:1] + rest[2:]
        for letter in ascii_lowercase:
            yield start + letter + rest
            if len(word) >= shortest_mistyped:
                yield start + letter + rest[1:]
