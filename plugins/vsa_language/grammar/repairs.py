"""For guessing: the sentences that are a few words away from one that the grammar refuses."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterator, Sequence
from itertools import count

from vsa_language.grammar.english import phrases
from vsa_language.grammar.objects import EVERYTHING
from vsa_language.grammar.readings import Failure, read
from vsa_language.grammar.tokens import STRAY, Token
from vsa_language.words import split_words

MAX_TRIES = 50  # sentences parsed for one question
# What it costs to leave a token out. Any other costs 1.
_WEIGHTS = {
    STRAY: 0.2,
    **dict.fromkeys(("THE", "A", "IS", "ARE", "OF", "THAT", "TO", "IN", "ON", "AND"), 0.7),
    **dict.fromkeys(
        ("NOUN", "ADJECTIVE", "PREPOSITION", "COMPARATIVE", "EXTREME", "SAME", "OR"), 2.0
    ),
    **dict.fromkeys(("ATTRIBUTE", "SHAPE", "NOT", "MOST", "MORE", "FREQUENCY"), 2.5),
    **dict.fromkeys(("WHAT", "WHICH", "HOW", "MANY"), 3.0),
}
_INSERTIONS = (
    *(Token(word.upper(), word) for word in ("the", "is", "of", "there", "as", "that", "how")),
    Token("NOUN", "thing", EVERYTHING),
)
_INSERTION_COST = 0.9
_UNREAD_COST = 0.3  # of each token after the point where parsing stopped
_OPENINGS = ("WHAT", "WHICH", "HOW", "IS", "ARE", "DO", "DOES")
_OPENING = r"(?:what|how|is|are|do|does|would|can)\b"
_REFERRING = frozenset(
    phrases("it, its, it's, they, them, their, this, that, these, those, one, other, second, last")
)

Tokens = tuple[Token, ...]


def main_clause(question: str) -> str | None:
    """The question without the clauses before it, unless it refers back to them."""
    *before, last = re.split(rf"[,.;:]\s*(?:and |but )?(?={_OPENING})", question, flags=re.I)
    return last if before and _REFERRING.isdisjoint(split_words(last)) else None


def repairs(tokens: Sequence[Token]) -> Iterator[Tokens]:
    """Grammatical sentences, the nearest first, and last the barest question of the same kind."""
    order = count()
    seen: set[tuple[str, ...]] = set()
    pending = [(0.0, next(order), 0.0, tuple(tokens))]
    while pending and len(seen) < MAX_TRIES:
        _, _, cost, sentence = heapq.heappop(pending)
        if not sentence or (terminals := tuple(t.terminal for t in sentence)) in seen:
            continue
        seen.add(terminals)
        if not isinstance(failure := read(terminals), Failure):
            yield sentence
            failure = Failure(len(sentence), frozenset())  # its meaning was refused
        for price, unread, edited in _edits(sentence, failure):
            estimate = cost + price + _UNREAD_COST * unread
            heapq.heappush(pending, (estimate, next(order), cost + price, edited))
    yield _barest(tokens)


def _edits(sentence: Tokens, failure: Failure) -> Iterator[tuple[float, int, Tokens]]:
    """Each edit's cost, the tokens that follow it, and its result."""
    stop, length = failure.position, len(sentence)
    cuts = [(start, start + 1) for start in range(max(stop - 2, 0), min(stop + 1, length))]
    cuts += [(start, length) for start in range(max(stop - 3, 1), min(stop + 1, length))]
    cuts += [(0, end) for end in range(1, length) if sentence[end].terminal in _OPENINGS[:3]]
    cuts += [(0, stop)] * (0 < stop < length and sentence[stop].terminal in _OPENINGS)
    for start, end in cuts:
        price = sum(_WEIGHTS.get(token.terminal, 1.0) for token in sentence[start:end])
        yield price, length - max(end, stop), sentence[:start] + sentence[end:]
    for token in _INSERTIONS:
        if token.terminal in failure.expected:
            yield _INSERTION_COST, length - stop, (*sentence[:stop], token, *sentence[stop:])


def _barest(tokens: Sequence[Token]) -> Tokens:
    def first(*terminals: str) -> Tokens:
        return tuple([token for token in tokens if token.terminal in terminals][:1])

    def say(words: str) -> Tokens:
        return tuple(Token(word.upper(), word) for word in words.split())

    noun = first("NOUN", "ADJECTIVE") or _INSERTIONS[-1:]
    if first("MANY"):
        return (*say("how many"), *noun)
    if first("WHAT", "WHICH"):
        return (*say("what"), *first("ATTRIBUTE", "SHAPE"), *say("is the"), *noun)
    return (*say("is there a"), *noun)
