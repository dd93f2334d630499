"""A reading is a tree: a row of symbols, in which fractions, powers and roots hold further rows.

The tree says how the writing is laid out. What it means is for `vsa_reading.checking` to say.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

_COMMANDS = {
    "×": r"\times ",
    "÷": r"\div ",
    "·": r"\cdot ",
    "≤": r"\leq ",
    "≥": r"\geq ",
    "≈": r"\approx ",
    "±": r"\pm ",
    "%": r"\%",
}


@dataclass(frozen=True)
class Fraction:
    """A stacked fraction. With digits before it, it is the end of a mixed number."""

    top: Row
    bottom: Row


@dataclass(frozen=True)
class Power:
    """What is raised after the node before it."""

    exponent: Row


@dataclass(frozen=True)
class Root:
    inside: Row
    index: Row = ()  # the 3 of a cube root


@dataclass(frozen=True)
class Column:
    """A column sum, which is alone in its row. Its small carries are left out."""

    terms: tuple[str, ...]  # the numbers above the rule
    sign: str  # +, - or ×; empty if none is written
    answer: str  # empty if none is written
    partials: tuple[str, ...] = ()  # the rows between the two rules of a long multiplication


Node = str | Fraction | Power | Root | Column  # a str is one symbol
Row = tuple[Node, ...]


def latex(row: Row) -> str:
    """With every argument in braces. A column sum is spelled as its line."""
    return "".join(map(_latex, row)).strip()


def plain(row: Row) -> str:
    """As it would be typed: `1 1/2`, `(a+b)/2`, `x^(n+1)`, `√2`."""
    text = ""
    for place, node in enumerate(row):
        match node:
            case Fraction(top, bottom):
                part = f"{_term(top)}/{_term(bottom)}"
                if _is_crowded(row, place) or text.endswith(("÷", "/")):
                    part = f"({part})"
                elif re.search(r"[\w.)]$", text):
                    is_mixed = text[-1].isdigit() and re.fullmatch(r"\d+/\d+", part)
                    part = f" {part}" if is_mixed else f"({part})"
            case Power(exponent):
                runs_on = str.isdigit if _is_at(exponent, 0, str.isdigit) else str.isalnum
                part = f"^{_term(exponent, _is_at(row, place + 1, runs_on))}"
            case Root(inside, index):
                degree = plain(index)
                sign = {"": "√", "3": "∛", "4": "∜"}.get(degree, f"√[{degree}]")
                part = sign + _term(inside, _is_crowded(row, place))
            case Column():
                part = plain(as_line(node))
            case _:
                part = node
        text += part
    return text


def as_line(column: Column) -> Row:
    """`47+38=85`. A sign that is not written is spelled `?`."""
    return tuple(f"{(column.sign or '?').join(column.terms)}={column.answer}")


def _latex(node: Node) -> str:
    match node:
        case Fraction(top, bottom):
            return rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}"
        case Power(exponent):
            return f"^{{{latex(exponent)}}}"
        case Root(inside, index):
            return rf"\sqrt{f'[{latex(index)}]' if index else ''}{{{latex(inside)}}}"
        case Column():
            return latex(as_line(node))
    return _COMMANDS.get(node, node)


def _term(row: Row, bracketed: bool = False) -> str:
    text = plain(row)
    return text if re.fullmatch(r"[\d.]+|[a-z]", text) and not bracketed else f"({text})"


def _is_at(row: Row, place: int, is_wanted: Callable[[str], bool]) -> bool:
    return any(isinstance(node, str) and is_wanted(node) for node in row[place : place + 1])


def _is_crowded(row: Row, place: int) -> bool:
    """Whether the next node would seem to be part of the one at `place`."""
    return any(
        isinstance(node, Power) or (isinstance(node, str) and (node.isalnum() or node == "("))
        for node in row[place + 1 : place + 2]
    )
