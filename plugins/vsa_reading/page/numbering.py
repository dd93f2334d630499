"""Tells the number of an exercise, such as "3)", from the mathematics that follows it."""

import re
from collections.abc import Sequence

from vsa_reading.page.pieces import Piece, gaps_of, text_of

# In heights of a digit, the room after a label:
AFTER_SIGN = 0.2  # that ends in a sign; after a point or a colon, beyond the room before it
AFTER_DIGIT = 0.4

_NAME = r"[q?]?([1-9]\d{0,2}(?:\.?[a-z](?=\)))?|[a-z?]|[iv]{2,4})"
_GOES_ON = r"(?![+×÷/·)=<>≤≥≈%.])"
# No mathematics starts like this...
_CERTAIN = re.compile(
    rf"{_NAME}\.?\){_GOES_ON}|\({_NAME}\)(?=\d.*=|$)|[q?](\d{{1,2}})[.:]{_GOES_ON}"
)
# ...but it may like this, so only a page of such labels tells.
# A speck, or the end of a rule of the paper, may lie before it.
_SIGNED = re.compile(rf"[-.·]?\(?{_NAME}(?:[.·]|[:÷)]{_GOES_ON})")
_BARE = re.compile(r"\d{1,2}(?=[^-+×÷/·=<>.)0]|$)")
_LIKE_ONE = str.maketrans("l/", "11")

Labels = dict[int, tuple[str, int]]  # by piece: its label, and how many items that takes


def find_labels(pieces: Sequence[Piece], height: float) -> list[tuple[str, int]]:
    """Each piece's label, and how many of its items that takes. It may be all of them."""
    certain: Labels = {}
    signed: Labels = {}
    operands: Labels = {}  # what follows them may as well be a factor or a divisor
    tight: Labels = {}  # as a decimal is written
    bare: Labels = {}
    for index, piece in enumerate(pieces):
        text = text_of(piece[:3]).translate(_LIKE_ONE) + text_of(piece[3:])
        gaps = [*gaps_of(piece, height), float("inf")]
        if (found := _CERTAIN.match(text)) and gaps[found.end() - 1] > AFTER_SIGN / 2:
            certain[index] = next(filter(None, found.groups())).replace(".", ""), found.end()
        if found := _SIGNED.match(text):
            (before, after), end = gaps[found.end() - 2 : found.end()], text[found.end() - 1 :]
            if after - (0 if end[0] == ")" else max(before, 0)) > AFTER_SIGN:
                is_operand = end.startswith((*"·:÷", ")(")) and len(end) > 1
                (operands if is_operand else signed)[index] = found[1], found.end()
            elif end[0] == ".":
                tight[index] = found[1], found.end()
        if (found := _BARE.match(text)) and text[0] != "0":
            length = max(range(found.end()), key=gaps.__getitem__) + 1
            if gaps[length - 1] > AFTER_DIGIT:
                bare[index] = text[:length], length
    labels = {
        i: found for i, found in certain.items() if len(pieces) > 1 or found[1] < len(pieces[i])
    }
    if _in_turn(signed | certain, (1, 2)) or _in_turn(operands | signed | certain, (1,)) > 2:
        labels = operands | signed | labels
    elif _in_turn(bare, (1,)) >= max(2, len(pieces) / 4):
        labels = bare | labels
    # A gap among labels with a point is filled by one that is written as tightly as a decimal.
    taken = {_count(name) for name, _ in labels.values()}
    pointed = {_count(name) for i, (name, end) in labels.items() if pieces[i][end - 1].name == "."}
    for index, (name, length) in tight.items():
        if _count(name) not in taken and {_count(name) - 1, _count(name) + 1} <= pointed:
            labels.setdefault(index, (name, length))
    return [labels.get(index, ("", 0)) for index in range(len(pieces))]


def _count(name: str) -> int:
    """Its place in a run of numbers, or in one of letters."""
    return int(digits[0]) if (digits := re.match(r"\d+", name)) else 10_000 + ord(name[0])


def _in_turn(labels: Labels, steps: tuple[int, ...]) -> int:
    counts = {_count(name) for name, _ in labels.values()}
    return sum(any(count + step in counts for step in steps) for count in counts)
