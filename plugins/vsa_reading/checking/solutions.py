"""Compares the real solutions of two statements in one letter.

A statement changes its truth only where a side's numerator or a divisor is zero. SymPy finds
those values, and both statements are then tried at and between them.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from vsa_reading.checking.arithmetic import (
    DIGITS,
    OPERATORS,
    TOO_LARGE,
    Point,
    apply,
    approximate,
    holds_at,
    value,
)
from vsa_reading.checking.grammar import Statement
from vsa_reading.checking.identities import POSITIVE, conditions, gap
from vsa_reading.checking.outcomes import Unchecked, Verdict
from vsa_reading.checking.rounding import rounding

MAX_DEGREE = 8
MAX_COEFFICIENT = 10**600
APART = Fraction(1, 10**40)  # an irrational coefficient splits a double root by less
GUESSES = [Fraction(number) for number in range(-12, 13)]  # where a letter is in a root or power


class Change(NamedTuple):
    """The values that were tried, by what a step does to them."""

    kept: list[Fraction]
    lost: list[Fraction]
    gained: list[Fraction]
    undefined: list[Fraction]  # gained where the earlier statement has no value
    rounded: Verdict | None


class _NotRational(Exception):
    pass


@lru_cache(maxsize=1024)
def compare(before: Statement, after: Statement, letter: str, sample: int = 0) -> Change:
    """Any other letters have their values at the `sample`th point."""
    old, new = (turning_points(each, letter, sample) for each in (before, after))
    points: list[Fraction] = []
    for point in (*(new or ()), *(old or ()), *(GUESSES if None in (old, new) else ())):
        points += [point] if all(abs(point - other) > APART for other in points) else []
    ends = [min(points, default=Fraction(0)) - 1, max(points, default=Fraction(0)) + 1]
    between = [approximate((low + high) / 2) for low, high in pairwise(sorted(points))]
    roundings = [
        (exact, value(link.right), verdict)
        for link in (after.links if after.is_solved else ())
        for exact in old or ()
        if link.letters and (verdict := rounding(exact, link.relation, link.right))
        if value(link.right) != exact
    ]
    change = Change([], [], [], [], roundings[0][2] if roundings else None)
    for point in (*points, *between, *ends):
        was, now = (holds_at(s, {**POSITIVE[sample], letter: point}) for s in (before, after))
        if any(min(pair) <= point <= max(pair) for *pair, _ in roundings):
            now = was
        if was:
            (change.kept if now else change.lost).append(point)
        elif now:
            (change.undefined if was is None else change.gained).append(point)
    return change


def roots(statement: Statement, letter: str) -> list[Fraction]:
    """The solutions that are found for an equation."""
    return compare(statement, statement, letter).kept if statement.is_equation else []


@lru_cache(maxsize=1024)
def turning_points(statement: Statement, letter: str, sample: int = 0) -> list[Fraction] | None:
    """None if the letter is under a root or in an exponent."""
    try:
        return [
            zero
            for link in conditions(statement)
            for zero in _zeros_and_poles(gap(link), letter, POSITIVE[sample])
        ]
    except (_NotRational, ArithmeticError):
        return None


def _zeros_and_poles(side: str, letter: str, point: Point) -> list[Fraction]:
    field, divisors = _rational_functions(), []

    def lifted(term: Any) -> Any:
        return field(term.numerator) / term.denominator if isinstance(term, Fraction) else term

    def combine(sign: str, left: Any, right: Any) -> Any:
        if isinstance(left, Fraction) and isinstance(right, Fraction):
            return apply(sign, left, right)
        if sign != "^":
            divisors.extend([lifted(right).numer] if sign == "/" else [])
            result = OPERATORS[sign](lifted(left), lifted(right))
        elif not isinstance(right, Fraction) or right.denominator != 1:
            raise _NotRational
        else:
            _check_size(left, abs(right.numerator))
            result = left**right.numerator
        _check_size(result)
        return result

    whole = lifted(value(side, {**point, letter: field.gens[0]}, combine))
    return [zero for part in {whole.numer, whole.denom, *divisors} for zero in _zeros(part)]


def _check_size(function: Any, power: int = 1) -> None:
    for part in (function.numer, function.denom):
        if power * max(part.degree(), 1) > MAX_DEGREE:
            raise Unchecked(f"its degree is above {MAX_DEGREE}")
        if part.max_norm() > MAX_COEFFICIENT:
            raise Unchecked(TOO_LARGE)


def _zeros(polynomial: Any) -> list[Fraction]:
    from mpmath.libmp import NoConvergence
    from sympy import Poly, Rational

    if polynomial.degree() < 1:
        return []
    simple = Poly(polynomial.sqf_part().to_dense(), *polynomial.ring.symbols)
    try:
        found = [Rational(zero) for zero in simple.nroots(DIGITS, maxsteps=200) if zero.is_real]
    except NoConvergence:
        raise Unchecked("its solutions could not be found") from None
    return [approximate(Fraction(int(zero.p), int(zero.q))) for zero in found]


@cache
def _rational_functions() -> Any:
    from sympy import QQ, field  # takes a third of a second, which arithmetic can do without

    return field("x", QQ)[0]
