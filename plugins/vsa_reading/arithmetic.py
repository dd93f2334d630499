"""Whether written arithmetic holds, in exact fractions."""

from __future__ import annotations

import operator
import re
from decimal import Decimal
from fractions import Fraction
from functools import cache

from lark import Lark, Transformer_NonRecursive, v_args
from lark.exceptions import UnexpectedInput, VisitError

GRAMMAR = r"""
sides: sum ("=" sum)+
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed | product "×" signed -> multiply | product ("÷" | "/") signed -> divide
        | product group -> multiply
?signed: atom | "+" atom | "-" atom -> negate
?atom: NUMBER -> number | group
?group: "(" sum ")"
NUMBER: /[0-9]*\.?[0-9]+/
"""


@v_args(inline=True)
class _Evaluate(Transformer_NonRecursive):
    add, subtract = staticmethod(operator.add), staticmethod(operator.sub)
    multiply, divide = staticmethod(operator.mul), staticmethod(operator.truediv)
    negate = staticmethod(operator.neg)

    def number(self, digits: str) -> Fraction:
        return Fraction(Decimal(str(digits)))

    def sides(self, *values: Fraction) -> tuple[Fraction, ...]:
        return values


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="sides", parser="lalr")


def holds(equation: str) -> bool | None:
    """Whether all sides are equal, or None if `equation` is not one.

    Beside a division, a decimal may be rounded. Dividing by zero raises `ZeroDivisionError`.
    """
    try:
        values = _Evaluate().transform(_parser().parse(equation))
    except UnexpectedInput:
        return None
    except VisitError as error:
        raise error.orig_exc from None
    sides = list(zip(equation.split("="), values, strict=True))
    quotient = next((value for side, value in sides if re.search("[÷/]", side)), None)
    if quotient is None:
        return len({value for _, value in sides}) == 1
    return all(value == _rounded_like(side, quotient) for side, value in sides)


def _rounded_like(side: str, value: Fraction) -> Fraction:
    """`value` to the places of `side` if that is a plain decimal, with a half rounded up."""
    if not (decimal := re.fullmatch(r"[+-]?\d*\.(\d+)", side)):
        return value
    unit = Fraction(1, 10 ** len(decimal[1]))
    return int(value / unit + Fraction(1 if value > 0 else -1, 2)) * unit
