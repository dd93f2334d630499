"""What a line means: its statements, their sides, and the steps that compute a side."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from lark import Lark, Transformer, v_args
from lark.exceptions import UnexpectedInput

from vsa_reading.checking.outcomes import Unchecked
from vsa_reading.checking.units import without_units
from vsa_reading.symbols import RELATIONS
from vsa_reading.tree import Column, Power, Root, Row, as_line
from vsa_reading.tree import Fraction as Stacked

MAX_DEPTH = 20
MAX_LENGTH, MAX_ALGEBRA = 2500, 300  # characters in a line, and in one with letters
TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"
NO_STATEMENT = "it is not an equation that can be checked"
RELATION = re.compile(f"([{RELATIONS}])")
# Factors that stand side by side bind first, so 6x÷2x is 3.
GRAMMAR = r"""
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product (TIMES | OVER) signed -> binary
?signed: run | PLUS run -> positive | MINUS run -> negative
?run: raised{number} | raised{atom} | run raised{atom} -> times
?raised{base}: base | base "^{" sum "}" -> power | base "%" -> percent
?atom: LETTER -> letter | "(" sum ")" | "{" sum "|" sum "}" -> fraction
     | "√{" sum "|" sum "}" -> root
number: /[0-9]+(\.[0-9]+)?|\.[0-9]+/
LETTER: "a".."z"
PLUS: "+"
MINUS: "-"
TIMES: "×" | "·"
OVER: "÷" | "/"
"""
_SPELLINGS = {
    r"(?<=[\d%}])of(?=[\d{(])": "×",
    r"(?<=[\d})])(or|\.(?!\d))(?=.)": ";",
    r"(?<=[\d})])and(?=.)": "&",
    r"^([a-z]=[^=a-z;&]+)(?=[a-z]=[^=a-z]+$)": r"\1;",  # only a gap parts two answers
    r"(?<![\d.])(\d+)(\{\d+\|\d+\})": r"(\1+\2)",
    r"\}(?=\d)": "}×",
}

Program = tuple[Fraction | str, ...]  # numbers, letters and the signs + - × / ^, in postfix order


class Link(NamedTuple):
    left: str
    relation: str
    right: str

    @property
    def letters(self) -> set[str]:
        return letters(self.left + self.right)


Chain = tuple[Link, ...]  # such as 1<x<3


class Statement(NamedTuple):
    chains: tuple[Chain, ...]
    joint: bool  # whether all chains must hold, as in "x=2, y=3", or one, as in "x=2 or x=3"

    @property
    def links(self) -> list[Link]:
        return [link for chain in self.chains for link in chain]

    @property
    def letters(self) -> set[str]:
        return {letter for link in self.links for letter in link.letters}

    @property
    def is_equation(self) -> bool:
        return all(link.relation in "=≈" for link in self.links)

    @property
    def is_solved(self) -> bool:
        """Whether its letters stand alone, against numbers."""
        pairs = [sorted(link[::2], key=str.isalpha) for link in self.links if link.letters]
        return all(re.fullmatch("[a-z]", one) and not letters(other) for other, one in pairs)


def letters(text: str) -> set[str]:
    return set(re.findall("[a-z]", text))


def spelled(row: Row) -> str:
    text = ""
    for node in row:
        match node:
            case Stacked(top, bottom):
                text += f"{{{spelled(top)}|{spelled(bottom)}}}"
            case Power(exponent):
                text += f"^{{{spelled(exponent)}}}"
            case Root(inside, index):
                text += f"√{{{spelled(index) or 2}|{spelled(inside)}}}"
            case Column():
                text += spelled(as_line(node))
            case _:
                text += node.replace(":", "÷")
    return text


@lru_cache(maxsize=1024)
def parse(text: str) -> Statement:
    """Raises `Unchecked` unless all of `text` is understood."""
    if len(text) > (MAX_ALGEBRA if letters(text) else MAX_LENGTH):
        raise Unchecked("it is too long to check")
    if re.search(r"sin|cos|tan|log|ln|lim|exp|(?<![a-z])[fg]\([a-z\d-]*\)", text):
        raise Unchecked("it may hold a function, which is not checked")
    if not letters(product := re.sub(r"(?<=[\d)}%])x(?=[\d{])", "×", text)) and "x{" not in text:
        text = product
    text = text.removesuffix(".")
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    first, *others = re.split("[;&]", without_units(text))
    subject = first[:2] if re.match("[a-z][=≈]", first) else ""  # of "x=2 or 3"
    parts = [first, *(part if RELATION.search(part) else subject + part for part in others)]
    signed = dict.fromkeys(part.replace("±", sign) for part in parts for sign in "+-")
    statement = Statement(tuple(map(_chain, signed)), False)
    differ = len({frozenset(letters(part)) for part in parts}) > 1
    return statement._replace(joint=differ or ("&" in text and not statement.is_equation))


def _chain(text: str) -> Chain:
    pieces = RELATION.split(text)
    for side in pieces[::2]:
        if not side and len(pieces) > 2 and text.endswith("="):
            raise Unchecked("it has no answer")
        program(side)
    if len(pieces) < 3:
        raise Unchecked(NO_STATEMENT)
    return tuple(Link(*pieces[at : at + 3]) for at in range(0, len(pieces) - 1, 2))


@lru_cache(maxsize=4096)
def program(side: str) -> Program:
    if max(accumulate((c in "({") - (c in ")}") for c in side), default=0) > MAX_DEPTH:
        raise Unchecked(TOO_DEEP)
    try:
        return tuple(_parser().parse(side))  # type: ignore[arg-type]
    except UnexpectedInput:
        raise Unchecked(NO_STATEMENT) from None


@v_args(inline=True)
class _Compile(Transformer):
    def number(self, digits: str) -> Program:
        return (Fraction(Decimal(str(digits))),)

    def letter(self, name: str) -> Program:
        return (str(name),)

    def binary(self, left: Program, sign: str, right: Program) -> Program:
        return (*left, *right, {"·": "×", "÷": "/"}.get(sign, str(sign)))

    def positive(self, sign: str, term: Program) -> Program:
        return term

    def negative(self, sign: str, term: Program) -> Program:
        return (Fraction(0), *term, "-")

    def times(self, left: Program, right: Program) -> Program:
        return (*left, *right, "×")

    def fraction(self, top: Program, bottom: Program) -> Program:
        return (*top, *bottom, "/")

    def percent(self, term: Program) -> Program:
        return (*term, Fraction(100), "/")

    def power(self, base: Program, exponent: Program) -> Program:
        return (*base, *exponent, "^")

    def root(self, index: Program, inside: Program) -> Program:
        return (*inside, Fraction(1), *index, "/", "^")


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="sum", parser="lalr", transformer=_Compile())
