"""The order in which a page's lines are read, and which of them may be working."""

from vsa_reading.lines import Line
from vsa_reading.symbols import RELATIONS
from vsa_reading.tree import Column

NEXT_LINE = 2.0  # heights of a digit, between two lines of working


def in_reading_order(lines: list[Line], height: float) -> list[Line]:
    """Row by row, but with the lines of one piece of working together."""
    blocks: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box[1::2].mean()):
        above = [block for block in blocks if _continues(block, line, height)]
        if above:
            max(above, key=lambda block: block[-1].box[3]).append(line._replace(follows=True))
        else:
            blocks.append([line])
    rows: list[list[list[Line]]] = []
    for block in blocks:
        if not rows or _start(block[0], height) > _start(rows[-1][0][0], height) + 0.8 * height:
            rows.append([])
        rows[-1].append(block)
    return [
        line for row in rows for block in sorted(row, key=lambda b: b[0].box[0]) for line in block
    ]


def _start(line: Line, height: float) -> float:
    """The y of the middle of its first row."""
    return line.box[1] + height / 2 if isinstance(line.row[0], Column) else line.box[1::2].mean()


def _continues(block: list[Line], line: Line, height: float) -> bool:
    last, box = block[-1].box, line.box
    is_below = -0.5 * height < box[1] - last[3] < NEXT_LINE * height and box[1::2].mean() > last[3]
    is_below &= min(last[2], box[2]) - max(last[0], box[0]) > -height * (line.text[0] in RELATIONS)
    may_be_working = line.text[0] in RELATIONS or any(map(str.islower, line.text)) or block[0].label
    is_column = any(isinstance(each.row[0], Column) for each in (block[-1], line))
    return bool(is_below and may_be_working and not line.label and not is_column)
