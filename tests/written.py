"""Lines as a reader would return them, built from text."""

import re

import numpy as np

from vsa_reading.checking import judge
from vsa_reading.lines import Line, Symbol
from vsa_reading.tree import Fraction, Power, Root


def row(text):
    """`{1|2}` is a fraction, `^{2}` or `²` a power, and `√{2}` or `√{3|8}` a root."""
    stack = [("", [[]])]
    for token in re.findall(r"[√^]?\{|\S", text.replace("²", "^{2}").replace("³", "^{3}")):
        if token.endswith("{"):
            stack.append((token, [[]]))
        elif token == "|":
            stack[-1][1].append([])
        elif token == "}":
            opening, parts = stack.pop()
            kind = {"{": Fraction, "^{": Power, "√{": Root}[opening]
            stack[-1][1][-1].append(kind(*map(tuple, parts[:: -1 if kind is Root else 1])))
        else:
            stack[-1][1][-1].append(token)
    return tuple(stack[0][1][0])


def line(text, top=0, **fields):
    names = re.sub(r"[\s{}^]", "", text)
    boxes = (np.array([20 * at + 10, top + 10, 20 * at + 28, top + 34]) for at in range(len(names)))
    symbols = [Symbol(name, box, 1.0) for name, box in zip(names, boxes, strict=True)]
    return Line(symbols, **{"tree": row(text) if re.search("[{²³]", text) else (), **fields})


def page(text):
    """Lines are parted by commas. Each follows the last, unless it has a label such as `3b) `."""
    parts = [re.fullmatch(r"(?:(\w+)\) )?(.*)", part.strip()) for part in text.split(",") if part]
    return [
        line(part[2], 40 * at, label=part[1] or "", follows=at > 0 and not part[1])
        for at, part in enumerate(parts)
    ]


def holds(text):
    return judge([line(text)])["true"]
