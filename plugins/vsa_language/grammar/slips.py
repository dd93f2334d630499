"""Slips that no spelling check finds, as the word is a real one or too short: "more X that Y".

The parser takes one only where the question has no reading without it, and one reading with it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from vsa_language.grammar.english import phrases
from vsa_language.grammar.lexer import Lexer
from vsa_language.grammar.spelling import corrections, one_slip_from
from vsa_language.words import question_words

MAX_SLIPS = 16  # tried for one question

# What was typed, and what may have been meant. No change drops or adds a concept or a place.
_MISTAKEN = {
    "that": ("than",),
    "there": ("the", "their"),
    "they": ("the", "there"),
    "it's": ("its",),
    "if": ("is", "of"),
    "an": ("and",),
    "no": ("not",),
    "none": ("non",),
    "show": ("shown",),
    "shaped": ("shapes",),
    "in not": ("is not",),
    "how any": ("how many",),
    "in from": ("in front",),
    "the to": ("the two",),
    "next the": ("next to the",),
    **{f"{side} the": (f"{side} of the",) for side in phrases("left, right, front")},
    **{f"the {word}": (word,) for word in phrases("all, made, between, in")},
    **{f"the {word}": (f"there {word}",) for word in phrases("a, an, any, another, more, fewer")},
    **{f"the {word}": (f"that {word}",) for word in phrases("is, are")},
    **{f"{word} directly": ("directly",) for word in phrases("to, in")},
}
_SMALL_WORDS = frozenset(
    phrases("a, the, there, is, are, of, to, how, many, what, two, front, behind")
)
_VERBS = phrases("is, are, do, does")


class Slip(NamedTuple):
    question: str  # corrected
    note: str


def slips(question: str, lexer: Lexer) -> Iterator[Slip]:
    words = question_words(question, lexer.whole)
    edits = [*_wrong_words(words, lexer), *_missing_article(words)]
    if not re.search(r"[.?;!]\s*\w", question):  # two sentences rightly have two verbs
        edits += _wrong_verbs(words)
    for start, end, meant in islice(edits, MAX_SLIPS):
        if (typed := " ".join(words[start:end])) not in lexer.own:
            corrected = " ".join([*words[:start], meant, *words[end:]])
            yield Slip(corrected, f"Read {typed!r} as {meant!r}.")


Edit = tuple[int, int, str]  # the words from here to there, and what replaces them


def _wrong_words(words: list[str], lexer: Lexer) -> Iterator[Edit]:
    for start, word in enumerate(words):
        for end in range(start + 1, min(start + 2, len(words)) + 1):
            yield from ((start, end, m) for m in _MISTAKEN.get(" ".join(words[start:end]), ()))
        if word not in lexer.known:
            meant = one_slip_from(word, _SMALL_WORDS) + corrections(word, lexer.spelled, lexer.own)
            for other in get_close_matches(word, {*meant}, n=MAX_SLIPS, cutoff=0):
                yield start, start + 1, other


def _missing_article(words: list[str]) -> Iterator[Edit]:
    """ "Is | cube red?". "Are cubes red?" may ask about all or any, unless it compares them."""
    if words[0] in ("is", "does") or (words[0] in _VERBS and "same" in words):
        yield 0, 1, f"{words[0]} the"


def _wrong_verbs(words: list[str]) -> Iterator[Edit]:
    """A question of one clause has one verb."""
    places = [place for place, word in enumerate(words) if word in _VERBS]
    is_verbless = not places and {"has", "have"}.isdisjoint(words)
    if is_verbless and words[0] in ("what", "which") and words[2:3] == ["in"]:
        yield 2, 3, "is"
    for place in places[1:]:
        before, verb = words[place - 1 : place + 1]
        if before == ",":
            continue
        if words[place - 2] == "same":  # "the same size are the ball"
            yield place, place + 1, "as"
            continue
        yield place - 1, place + 1, f"{before} that {verb}"
        if verb in ("is", "are"):
            yield place - 1, place + 1, before
