"""Tells the number of an exercise, such as "3)", from the arithmetic that follows it."""

import re
from collections.abc import Sequence

from vsa_reading.lines import Line
from vsa_reading.page.columns import gaps_of, is_arithmetic

# In heights of a digit, the room after a label:
AFTER_SIGN = 0.2  # that ends in a sign; after a point or a colon, beyond the room before it
AFTER_DIGIT = 0.4

# No arithmetic starts like this...
_CERTAIN = re.compile(r"(?:[\d?]{1,2}\)|\?\d{0,2}\.)(?=[-\d(].*=)|\([\d?]{1,2}\)(?=\d.*=)")
# ...but it may like this, so only a page of such labels tells. A colon is read as ÷.
_POSSIBLE = re.compile(r"\(?(\d{1,2})[.÷)](?=[-\d(].*[-+×÷/])")


def label_lengths(lines: Sequence[Line], heights: Sequence[float]) -> list[int]:
    """How many symbols at the start of each line are its label."""
    certain, signed, bare = {}, {}, {}
    for index, (line, height) in enumerate(zip(lines, heights, strict=True)):
        text, gaps = line.text, gaps_of(line, height)
        if (found := _CERTAIN.match(text)) and gaps[found.end() - 1] > AFTER_SIGN:
            certain[index] = found.end()
        if found := _POSSIBLE.match(text):
            before, after = gaps[found.end() - 2 : found.end()]
            if after - max(before, 0) > AFTER_SIGN:
                signed[index] = int(found[1]), found.end()
        if found := re.match(r"\d{1,2}(?=[1-9(])", text):
            end = 1 + int(gaps[: found.end()].argmax())
            if gaps[end - 1] > AFTER_DIGIT:
                bare[index] = int(text[:end]), end
    sums = sum(map(is_arithmetic, lines))
    for labels, at_least in ((signed, 2), (bare, 3)):
        numbers = {number for number, _ in labels.values()}
        steps = (1, 2) if labels is signed else (1,)
        in_turn = sum(any(number + step in numbers for step in steps) for number in numbers)
        if in_turn + 1 >= max(at_least, sums / 2):
            certain = {index: end for index, (_, end) in labels.items()} | certain
    return [certain.get(index, 0) for index in range(len(lines))]
