"""Tells a rounded answer from a wrong one."""

import re
from fractions import Fraction

from vsa_reading.checking.arithmetic import value
from vsa_reading.checking.grammar import Link
from vsa_reading.checking.outcomes import RIGHT, UNSURE, WRONG, Verdict

SHORT_PLACES = 6  # a decimal that ends within these can be written out
# Shares of the exact value.
ROUNDING_ERROR = Fraction(1, 10)  # 1/3=0.3 is within it, and 1/7=0.1 is not
CARRIED_ERROR = Fraction(1, 200)  # of a sum that goes on with a rounded number
ESTIMATE_ERROR = Fraction(1, 3)
NUMBER = re.compile(r"[+-]?(\d*)(?:\.(\d+))?(%?)")
ROUNDED = Verdict(RIGHT, "the answer is rounded", rounded=True)
ONLY_ROUNDED = Verdict(UNSURE, "it holds only if the answer is rounded", rounded=True)


def rounding(exact: Fraction, relation: str, side: str) -> Verdict | None:
    """The verdict on `side` if it is a number that rounds `exact`, with a half rounded up."""
    if not (number := NUMBER.fullmatch(side)):
        return None
    whole, decimals, percent = number.groups("")
    if relation != "≈" and not decimals and not percent:
        return None
    zeros = len(whole) - len(whole.rstrip("0") or "0") if relation == "≈" else 0
    places = len(decimals) or -zeros
    unit, written = Fraction(1, 10) ** (places + 2 * len(percent)), value(side)
    # 300 may be rounded to hundreds, tens or ones; the first is the most lenient.
    if int(exact / unit + Fraction(1 if exact > 0 else -1, 2)) * unit != written:
        return None
    is_close = not _is_short(exact) and abs(written - exact) <= ROUNDING_ERROR * abs(exact)
    return ROUNDED if relation == "≈" or is_close else ONLY_ROUNDED


def unequal(link: Link) -> Verdict:
    """The verdict on a link by = or ≈ whose sides differ."""
    is_turned = NUMBER.fullmatch(link.left) and not NUMBER.fullmatch(link.right)
    question, answer = link[::-2] if is_turned else link[::2]
    exact = value(question)
    may_round = link.relation == "≈" or re.search("[÷/|×·^]", question)
    if may_round and (verdict := rounding(exact, link.relation, answer)):
        return verdict
    error, is_number = abs(value(answer) - exact), NUMBER.fullmatch(answer)
    is_estimate = link.relation == "≈" and not NUMBER.fullmatch(question)
    if is_estimate and error <= ESTIMATE_ERROR * abs(exact) and not (is_number and "." in answer):
        return Verdict(UNSURE, "it is an estimate, and no rounding", rounded=True)
    may_carry = not is_number and "." in answer and not _is_short(exact)
    if may_carry and error <= CARRIED_ERROR * abs(exact):
        return ONLY_ROUNDED
    return Verdict(WRONG)


def _is_short(number: Fraction) -> bool:
    return 10**SHORT_PLACES % number.denominator == 0
