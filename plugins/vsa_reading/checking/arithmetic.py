"""Whether written arithmetic holds, in exact fractions."""

from __future__ import annotations

import operator
import re
from decimal import Decimal
from fractions import Fraction
from functools import cache

from lark import Lark, Transformer_NonRecursive, v_args
from lark.exceptions import UnexpectedInput, VisitError

SHORT_PLACES = 6  # a decimal that ends within these can be written out
ROUNDING_ERROR = Fraction(1, 10)  # of the quotient; 1/3=0.3 is within it, and 1/7=0.1 is not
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


def holds(equation: str, any_rounding: bool = False) -> bool | None:
    """Whether all sides are equal, or None if `equation` is not one.

    A decimal may round a quotient that has no short exact decimal, if it stays near; with
    `any_rounding`, every quotient. Dividing by zero raises `ZeroDivisionError`.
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
        return len(set(values)) == 1
    leeway = ROUNDING_ERROR * abs(quotient) * bool(10**SHORT_PLACES % quotient.denominator)
    is_near = any_rounding or all(abs(value - quotient) <= leeway for value in values)
    return is_near and all(value == _rounded_like(side, quotient) for side, value in sides)


def _rounded_like(side: str, value: Fraction) -> Fraction:
    """`value` to the places of `side` if that is a plain decimal, with a half rounded up."""
    if not (decimal := re.fullmatch(r"[+-]?\d*\.(\d+)", side)):
        return value
    unit = Fraction(1, 10 ** len(decimal[1]))
    return int(value / unit + Fraction(1 if value > 0 else -1, 2)) * unit
