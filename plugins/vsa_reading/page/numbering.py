"""Tells the number of an exercise, such as "3)", from the mathematics that follows it."""

import re
from collections.abc import Sequence

from vsa_reading.page.pieces import Piece, gaps_of, text_of

# In heights of a digit, the room after a label:
AFTER_SIGN = 0.2  # that ends in a sign; after a point or a colon, beyond the room before it
AFTER_DIGIT = 0.4

_NAME = r"[q?]?(\d{1,3}[a-z]?|[a-z?])"
_GOES_ON = r"(?![+×÷/·)=<>≤≥≈%.])"
# No mathematics starts like this...
_CERTAIN = re.compile(
    rf"{_NAME}\.?\){_GOES_ON}|\({_NAME}\)(?=\d.*=|$)|[q?](\d{{1,2}})[.:]{_GOES_ON}"
)
# ...but it may like this, so only a page of such labels tells.
_SIGNED = re.compile(rf"\(?{_NAME}(?:\.|[:·÷)]{_GOES_ON})")
_BARE = re.compile(r"\d{1,2}(?=[^-+×÷/·=<>.)0]|$)")
_LIKE_ONE = str.maketrans("l/", "11")

Labels = dict[int, tuple[str, int]]  # by piece: its label, and how many items that takes


def find_labels(pieces: Sequence[Piece], height: float) -> list[tuple[str, int]]:
    """Each piece's label, and how many of its items that takes. It may be all of them."""
    certain: Labels = {}
    signed: Labels = {}
    tight: Labels = {}  # as a decimal is written
    bare: Labels = {}
    for index, piece in enumerate(pieces):
        text = text_of(piece[:3]).translate(_LIKE_ONE) + text_of(piece[3:])
        gaps = [*gaps_of(piece, height), float("inf")]
        if (found := _CERTAIN.match(text)) and gaps[found.end() - 1] > AFTER_SIGN / 2:
            certain[index] = next(filter(None, found.groups())), found.end()
        if found := _SIGNED.match(text):
            before, after = gaps[found.end() - 2 : found.end()]
            room = after - (0 if text[found.end() - 1] == ")" else max(before, 0))
            (signed if room > AFTER_SIGN else tight)[index] = found[1], found.end()
        if found := _BARE.match(text):
            end = max(range(found.end()), key=gaps.__getitem__) + 1
            if gaps[end - 1] > AFTER_DIGIT:
                bare[index] = text[:end], end
    labels = (
        certain if len(pieces) > 1 else {i: f for i, f in certain.items() if f[1] < len(pieces[i])}
    )
    if _in_turn(signed | certain, (1, 2)) >= 1:
        labels = signed | labels
    elif _in_turn(bare, (1,)) >= max(2, len(pieces) / 4):
        labels = bare | labels
    # A gap in the page's numbers is filled by a label that is less clear.
    taken = {_count(name) for name, _ in labels.values()}
    for index, (name, end) in (bare | tight).items():
        if _count(name) not in taken and {_count(name) - 1, _count(name) + 1} <= taken:
            labels.setdefault(index, (name, end))
    return [labels.get(index, ("", 0)) for index in range(len(pieces))]


def _count(name: str) -> int:
    """Its place in a run of numbers, or in one of letters."""
    return int(digits[0]) if (digits := re.match(r"\d+", name)) else 10_000 + ord(name)


def _in_turn(labels: Labels, steps: tuple[int, ...]) -> int:
    counts = {_count(name) for name, _ in labels.values()}
    return sum(any(count + step in counts for step in steps) for count in counts)
