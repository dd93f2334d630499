"""Whether two sides are equal for all values, by evaluating them exactly at scattered points."""

import re
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from random import Random

from vsa_reading.checking.arithmetic import Point, apply, difference, value
from vsa_reading.checking.grammar import Link, Statement, letters
from vsa_reading.checking.outcomes import UNSURE, WRONG, Unchecked, Verdict
from vsa_reading.checking.rounding import ONLY_ROUNDED
from vsa_reading.symbols import LETTERS

FEWEST_POINTS = 3
NO_IDENTITY = "its sides are not equal for all values"
MAY_BE_SLIP = Verdict(UNSURE, f"{NO_IDENTITY}, so it is wrong unless it is an equation to solve")
_MONOMIAL = re.compile(r"-?[\d.]*(?:([a-z])(?!.*\1)(?:\^\{-?\d+\})?)+")
_BRACKETED_SUM = re.compile(r"\([^()]+[-+][^()]+\)")


def _points(*ranges: tuple[int, int]) -> list[Point]:
    """An even denominator keeps a power of a negative number from having a value by chance."""
    random = Random(0)
    return [
        {name: Fraction(2 * random.randrange(512 * low, 512 * high) + 1, 1024) for name in LETTERS}
        for low, high in ranges
    ]


# A root may have a value only for small numbers, or only for large ones.
POSITIVE = _points(*[(0, 1), (1, 9), (9, 200)] * FEWEST_POINTS)
SIGNED = _points((-1, 0), (-9, 0), (-200, -9), (-9, 9), (-9, 9), (-9, 9))


@lru_cache(maxsize=1024)
def is_identity(link: Link, signed: bool = False) -> bool:
    """For positive letters; with `signed`, for negative ones too. Both sides must have a value."""
    if link.relation != "=":
        return False
    agreed, refusals = 0, []
    for point in POSITIVE + SIGNED * signed:
        try:
            if difference(link, point):
                return False
            agreed += 1
        except ArithmeticError:
            continue
        except Unchecked as refusal:
            refusals.append(refusal)
    if agreed < FEWEST_POINTS and refusals:
        raise refusals[0]
    return agreed >= FEWEST_POINTS


def conditions(statement: Statement) -> list[Link]:
    """The links that hold for some values at most."""
    return [link for link in statement.links if link.letters and not is_identity(link)]


def constant(side: str) -> Fraction | None:
    """The value of `side`, if its letters do not matter."""
    with suppress(ArithmeticError):
        first, *others = (value(side, point) for point in POSITIVE[:2] + SIGNED[:2])
        return None if any(apply("-", first, other) for other in others) else first
    return None


def gap(link: Link) -> str:
    return f"{link.left}-({link.right})"


def slip(statement: Statement) -> Verdict | None:
    """The verdict on an equation that fails as an identity, if it has the look of one."""
    (left, relation, right), *others = statement.links
    if others or relation != "=" or not conditions(statement):
        return None
    if constant(gap(statement.links[0])):
        return Verdict(WRONG, "it holds for no value")
    if letters(left) != letters(right):
        return None
    if not _MONOMIAL.fullmatch(left) and not _is_sum(right):
        if ratio := constant(f"({left})/({right})"):  # like terms, as in 2x+3x=6x
            may_be_rounded = re.search("[÷/]", left) and abs(ratio - 1) < Fraction(1, 50)
            return ONLY_ROUNDED if may_be_rounded else Verdict(WRONG, NO_IDENTITY)
        if not _is_sum(left):  # the laws of powers
            return MAY_BE_SLIP
    if _is_expansion(left, right) or _is_expansion(right, left):
        return Verdict(WRONG, NO_IDENTITY) if len(letters(left)) > 1 else MAY_BE_SLIP
    return None


def _is_sum(side: str) -> bool:
    return bool(re.search(r"[^({][-+]", side))


def _is_expansion(product: str, terms: str) -> bool:
    """Whether `terms` begins as multiplying out `product` does."""
    rest, brackets = _BRACKETED_SUM.subn("b", product)
    if not brackets or _is_sum(rest) or "(" in terms:
        return False
    for letter in letters(product):
        with suppress(ArithmeticError, Unchecked):
            ratio = value(f"({product})/({terms})", {**POSITIVE[1], letter: Fraction(10**9)})
            if abs(ratio - 1) < Fraction(1, 10**4):
                return True
    return False
