"""Which of the writing on a page makes up its exercises."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from vsa_reading.lines import Line
from vsa_reading.stored.symbols import OTHER

# In heights of a digit:
NEAR_COLUMN = 1.0  # parts two numbers, with an equation on either side
FAR_COLUMN = 2.5  # parts any two numbers
NO_ANSWER = 1.8  # after "=", with an equation still to come


def gaps_of(line: Line, height: float) -> np.ndarray:
    """(symbols - 1,) in units of `height`."""
    room = [after.box[0] - before.box[2] for before, after in pairwise(line.symbols)]
    return np.array(room) / height


def column_borders(line: Line, height: float) -> list[float]:
    """The x at which one exercise of a row ends and the next begins."""
    text, gaps = line.text, gaps_of(line, height)
    joined = [a in "+-×÷/(" or b in "+×÷/)=" for a, b in pairwise(text)]
    signed = [a == "=" or b == "-" for a, b in pairwise(text)]
    gaps[joined] = 0
    cuts = {place for place, gap in enumerate(gaps) if gap > FAR_COLUMN and not signed[place]}
    for first, second in pairwise(place for place, name in enumerate(text) if name == "="):
        widest = first + int(gaps[first:second].argmax())
        if gaps[widest] > (NO_ANSWER if signed[widest] else NEAR_COLUMN):
            cuts |= {widest} if cuts.isdisjoint(range(first, second)) else set()
    return [(line.symbols[cut].box[2] + line.symbols[cut + 1].box[0]) / 2 for cut in sorted(cuts)]


def exercises(lines: list[Line]) -> list[Line]:
    """The lines of arithmetic, less those that lie within a longer one; or the longest line."""
    longest_first, chosen = sorted(lines, key=lambda line: -len(line.text)), list[Line]()
    for line in filter(is_arithmetic, longest_first):
        if not lies_within(line, chosen):
            chosen.append(line)
    return chosen or longest_first[:1]


def leftovers(lines: list[Line], sums: list[Line]) -> Iterator[Line]:
    """The writing beside `sums`, such as algebra or a column sum, but no heading or label."""
    top = min((line.box[1] for line in sums), default=0)
    for line in lines:
        has_words = line.text.count(OTHER) >= max(2, len(line.text) / 4)
        is_heading = has_words and line.box[1::2].mean() < top and not set("+=") & set(line.text)
        x, y = line.box[2], line.box[1::2].mean()
        leads = any(x < other.box[0] and other.box[1] < y < other.box[3] for other in sums)
        is_label = leads and re.fullmatch(r"\(?[\d?]{1,2}[.÷)]?", line.text)
        is_stroke = len(line.text) == 1 and any(_overlap(line.box, o.box) for o in sums)
        if not (is_heading or is_label or is_stroke or lies_within(line, sums)):
            yield line


def _overlap(a: np.ndarray, b: np.ndarray) -> bool:
    return bool((np.maximum(a[:2], b[:2]) < np.minimum(a[2:], b[2:])).all())


def lies_within(line: Line, others: list[Line]) -> bool:
    centre = (line.box[:2] + line.box[2:]) / 2
    return any(((o.box[:2] <= centre) & (centre <= o.box[2:])).all() for o in others)


def in_reading_order(lines: list[Line]) -> list[Line]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box[1::2].mean()):
        if not rows or line.box[1::2].mean() > rows[-1][0].box[3]:
            rows.append([])
        rows[-1].append(line)
    return [line for row in rows for line in sorted(row, key=lambda line: line.box[0])]


def is_arithmetic(line: Line) -> bool:
    text = re.sub(r"(?<=\d)\?(?=\d+$)", "", line.text)  # a sign such as < in place of =
    few_others = text.count(OTHER) <= len(text) * (0.4 if "=" in text else 0.1)
    return few_others and bool(re.search(r"[\d)][-+×÷/]\(*-?\d|\d\)*=|=\d", text))
