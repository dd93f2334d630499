"""Which of the writing on a page makes up its exercises."""

import re
from itertools import pairwise

import numpy as np

from vsa_reading.symbols import OTHER
from vsa_reading.verdicts import Line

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
    """The arithmetic in reading order, without headings and page numbers; or the longest line."""
    longest_first, chosen = sorted(lines, key=lambda line: -len(line.text)), list[Line]()
    for line in filter(is_arithmetic, longest_first):
        centre = (line.box[:2] + line.box[2:]) / 2
        if not any(((o.box[:2] < centre) & (centre < o.box[2:])).all() for o in chosen):
            chosen.append(line)
    rows: list[list[Line]] = []
    for line in sorted(chosen, key=lambda line: line.box[1::2].mean()):
        if not rows or line.box[1::2].mean() > rows[-1][0].box[3]:
            rows.append([])
        rows[-1].append(line)
    ordered = [line for row in rows for line in sorted(row, key=lambda line: line.box[0])]
    return ordered or longest_first[:1]


def is_arithmetic(line: Line) -> bool:
    text = re.sub(r"(?<=\d)\?(?=\d+$)", "", line.text)  # a sign such as < in place of =
    few_others = text.count(OTHER) <= len(text) * (0.4 if "=" in text else 0.1)
    return few_others and bool(re.search(r"[\d)][-+×÷/]\(*-?\d|\d\)*=|=\d", text))
