"""Which of the writing on a page makes up its exercises."""

import re
from itertools import pairwise

import numpy as np

from vsa_reading.page.rows import Row
from vsa_reading.symbols import OTHER
from vsa_reading.verdicts import Line

# In heights of a digit:
NEAR_COLUMN = 1.0  # parts two numbers, with an equation on either side
FAR_COLUMN = 2.5  # parts any two numbers
NO_ANSWER = 1.8  # after "=", with an equation still to come
BROKEN_NUMBER = 1.4  # between two digits, which then may not be one number
AFTER_LABEL = 0.2
POWER_BELOW, POWER_LIFT = 0.8, 0.3  # a digit this small and this far raised may be a power
UNREAD_FROM = 0.05  # between a blot and the nearest symbol

_LABEL = re.compile(r"(\([\d?]{1,2}\)|[\d?]{1,2}\)|\?\.)(?=[\d(].*=)")


def column_borders(line: Line, height: float) -> list[float]:
    """The x at which one exercise of a row ends and the next begins."""
    text, gaps = line.text, _gaps(line, height)
    joined = [a in "+-×÷/(" or b in "+×÷/)=" for a, b in pairwise(text)]
    signed = [a == "=" or b == "-" for a, b in pairwise(text)]
    gaps[joined] = 0
    cuts = {place for place, gap in enumerate(gaps) if gap > FAR_COLUMN and not signed[place]}
    for first, second in pairwise(place for place, name in enumerate(text) if name == "="):
        widest = first + int(gaps[first:second].argmax())
        if gaps[widest] > (NO_ANSWER if signed[widest] else NEAR_COLUMN):
            cuts |= {widest} if cuts.isdisjoint(range(first, second)) else set()
    return [(line.symbols[cut].box[2] + line.symbols[cut + 1].box[0]) / 2 for cut in sorted(cuts)]


def tidied(line: Line, row: Row) -> Line:
    """`line` without a label such as "3)", and in doubt if its layout belies the reading."""
    if len(line.symbols) < 2:
        return line
    gaps, (left, _, right, _) = _gaps(line, row.height), np.array([s.box for s in line.symbols]).T
    label = _LABEL.match(line.text)
    skip = label.end() if label and gaps[label.end() - 1] > AFTER_LABEL else 0
    in_numbers = (found.start() for found in re.finditer(r"[\d.](?=\d)", line.text))
    doubts = [place + 1 for place in in_numbers if gaps[place] > BROKEN_NUMBER]
    for place, (before, after) in enumerate(pairwise(line.symbols), 1):
        lift, height = before.box[3] - after.box[3], before.box[3] - before.box[1]
        is_small = after.box[3] - after.box[1] < POWER_BELOW * height
        if (before.name + after.name).isdigit() and is_small and lift > POWER_LIFT * height:
            doubts.append(place)
    for blot in row.blots:
        distances = np.maximum(left - blot[2], blot[0] - right)
        if distances.min() > UNREAD_FROM * row.height:  # ink that was read as nothing
            doubts.append(int(distances.argmin()))
    if line.doubtful is None and doubts:
        line = line._replace(doubtful=doubts[0])
    return _without_start(line, skip)


def without_numbering(lines: list[Line]) -> list[Line]:
    """`lines` without labels such as "3.". Only a page of them tells those from decimals."""
    labels = [re.match(r"(\d{1,2})\.(?=[\d(])", line.text) for line in lines]
    numbers = {int(label[1]) for label in labels if label}
    if sum(number + 1 in numbers for number in numbers) < max(2, len(lines) / 2):
        return lines
    pairs = list(zip(lines, labels, strict=True))
    # Decimals that happen to count up have no more room after the point than before it.
    room = [
        np.diff(_gaps(line, 1)[label.end() - 2 : label.end()]) for line, label in pairs if label
    ]
    if np.median(room) < AFTER_LABEL * np.median([np.ptp(line.box[1::2]) for line in lines]):
        return lines
    return [_without_start(line, label.end() if label else 0) for line, label in pairs]


def exercises(lines: list[Line]) -> list[Line]:
    """The arithmetic in reading order, without headings and page numbers; or the longest line."""
    longest_first, chosen = sorted(lines, key=lambda line: -len(line.text)), list[Line]()
    for line in filter(_is_arithmetic, longest_first):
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


def _is_arithmetic(line: Line) -> bool:
    few_others = line.text.count(OTHER) <= len(line.text) * (0.4 if "=" in line.text else 0.1)
    return few_others and bool(re.search(r"[\d)][-+×÷/]\(*-?\d|\d\)*=|=\d", line.text))


def _gaps(line: Line, height: float) -> np.ndarray:
    """(symbols - 1,) in units of `height`."""
    return (
        np.array([after.box[0] - before.box[2] for before, after in pairwise(line.symbols)])
        / height
    )


def _without_start(line: Line, count: int) -> Line:
    doubtful = None if line.doubtful is None else max(line.doubtful - count, 0)
    return Line(line.symbols[count:], doubtful)
