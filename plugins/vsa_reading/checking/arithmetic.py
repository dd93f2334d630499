"""The value of a side, in exact fractions. An irrational number is carried to 150 digits."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from decimal import Decimal, localcontext
from fractions import Fraction
from math import log10
from typing import Any

from vsa_reading.checking.grammar import Link, Statement, program
from vsa_reading.checking.outcomes import Unchecked

MAX_DIGITS = 6000
DIGITS = 150
NOISE = Fraction(1, 10**100)  # two irrational numbers that are closer than this are equal
MAX_IRRATIONAL_DIGITS = 40  # before or after the point, so that errors stay below the noise
TOO_LARGE = "its numbers are too large to check"
OPERATORS = {"+": operator.add, "-": operator.sub, "×": operator.mul, "/": operator.truediv}
SIGNS = {"=": (0,), "≈": (0,), "<": (-1,), ">": (1,), "≤": (-1, 0), "≥": (0, 1)}

Point = Mapping[str, Any]  # a value for each letter


class Irrational(Fraction):
    """An approximation."""


class Undefined(ArithmeticError):
    """A power or root that has no one real value."""


def apply(sign: str, left: Fraction, right: Fraction) -> Fraction:
    result = _power(left, right) if sign == "^" else OPERATORS[sign](left, right)
    if _digits(result) > MAX_DIGITS:
        raise Unchecked(TOO_LARGE)
    is_exact = not isinstance(left, Irrational) and not isinstance(right, Irrational)
    return result if is_exact else approximate(result)


def value(side: str, point: Point | None = None, apply: Callable[..., Any] = apply) -> Any:
    """Raises an `ArithmeticError` where `side` has no value."""
    stack: list[Any] = []
    for step in program(side):
        if isinstance(step, Fraction):
            stack.append(step)
        elif step.isalpha():
            stack.append((point or {})[step])
        else:
            right = stack.pop()
            stack.append(apply(step, stack.pop(), right))
    return stack.pop()


def difference(link: Link, point: Point | None = None) -> Fraction:
    return apply("-", value(link.left, point), value(link.right, point))


def link_holds(link: Link, point: Point | None = None) -> bool:
    gap = difference(link, point)
    return (gap > 0) - (gap < 0) in SIGNS[link.relation]


def holds_at(statement: Statement, point: Point) -> bool | None:
    """Whether the links with letters hold, or None where they have no value."""
    try:
        truths = [
            all(link_holds(link, point) for link in chain if link.letters)
            for chain in statement.chains
        ]
    except ArithmeticError:
        return None
    return all(truths) if statement.joint else any(truths)


def approximate(number: Fraction) -> Fraction:
    """The simple fraction that `number` is but for noise, as √2×√2 is 2, or an `Irrational`."""
    if abs(number) > 10**MAX_IRRATIONAL_DIGITS:
        raise Unchecked(TOO_LARGE)
    if abs(number - (simple := number.limit_denominator(10**MAX_IRRATIONAL_DIGITS))) < NOISE:
        return simple
    return Irrational(round(number, DIGITS + MAX_IRRATIONAL_DIGITS))


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if not base and not exponent:
        raise Undefined("it holds 0 to the power of 0")
    if base < 0 and (exponent.denominator % 2 == 0 or isinstance(exponent, Irrational)):
        raise Undefined("it takes a root of a negative number")
    sign = -1 if base < 0 and exponent.numerator % 2 else 1
    if abs(base) in (0, 1):
        return sign * abs(base) ** (1 if exponent > 0 else -1)
    if exponent.denominator == 1 and not isinstance(base, Irrational):
        if abs(exponent) > MAX_DIGITS / _digits(base):
            raise Unchecked(TOO_LARGE)
        return base**exponent.numerator
    size = Fraction(log10(abs(base.numerator)) - log10(base.denominator))
    if abs(exponent) > MAX_DIGITS or abs(exponent * size) > MAX_IRRATIONAL_DIGITS:
        raise Unchecked(TOO_LARGE)
    with localcontext(prec=DIGITS):
        raised, by = (Decimal(n.numerator) / n.denominator for n in (abs(base), exponent))
        return approximate(sign * Fraction(raised**by))


def _digits(number: Fraction) -> float:
    return log10(max(abs(number.numerator), number.denominator))
