"""The verdict on one statement, as it is spelled."""

import re
from collections.abc import Iterator

from vsa_reading.checking.arithmetic import link_holds, value
from vsa_reading.checking.grammar import Chain, Link, letters, parse
from vsa_reading.checking.identities import NO_IDENTITY, constant, is_identity, slip
from vsa_reading.checking.outcomes import OPEN, RIGHT, UNSURE, WRONG, Unchecked, Verdict, overall
from vsa_reading.checking.rounding import NUMBER, unequal

CONDITION = Verdict(OPEN, "it is neither true nor false, since that depends on its letters")
REMAINDER = re.compile(r"(\d+)[÷/](\d+)=(\d+)r(?:em|est)?\.?(\d+)\.?")


def check(text: str, rewrites: bool = False, alone: bool = False) -> Verdict:
    """With `rewrites`, each side is meant to equal the last. `alone` says that no step follows."""
    try:
        if division := REMAINDER.fullmatch(text):
            return _with_remainder(*map(value, division.groups()))
        statement = parse(text)
        if alone and (verdict := slip(statement)):
            return verdict
        verdicts = [overall(_links(chain, rewrites)) for chain in statement.chains]
    except ZeroDivisionError:
        return Verdict(WRONG, "it divides by zero")
    except (Unchecked, ArithmeticError) as error:
        return Verdict(UNSURE, str(error))
    if "±" in text and {RIGHT, WRONG} <= {verdict.word for verdict in verdicts}:
        return Verdict(UNSURE, "it holds for only one sign of its ±")
    return overall(verdicts)


def _with_remainder(dividend: int, divisor: int, quotient: int, remainder: int) -> Verdict:
    if divmod(dividend, divisor) == (quotient, remainder):
        return Verdict(RIGHT)
    adds_up = divisor * quotient + remainder == dividend
    return Verdict(WRONG, "its remainder is not less than the divisor" if adds_up else "")


def _links(chain: Chain, rewrites: bool) -> Iterator[Verdict]:
    rewrites = rewrites or any(link.letters and is_identity(link) for link in chain)
    unrounded = ""
    for link in chain:
        if link.letters:
            yield _with_letters(link, rewrites)
            continue
        verdict = _of_numbers(link)
        if unrounded and verdict.word == WRONG:  # as in 1÷3=0.333=0.33
            verdict = _of_numbers(link := link._replace(left=unrounded))
        unrounded = link.left if verdict.rounded and NUMBER.fullmatch(link.right) else ""
        yield verdict


def _of_numbers(link: Link) -> Verdict:
    if link_holds(link):
        return Verdict(RIGHT)
    return unequal(link) if link.relation in "=≈" else Verdict(WRONG)


def _with_letters(link: Link, rewrites: bool) -> Verdict:
    if is_identity(link):
        if is_identity(link, signed=True):
            return Verdict(RIGHT)
        return Verdict(UNSURE, "it holds only if its letters are positive")
    before, after = letters(link.left), letters(link.right)
    # A side that has lost every letter may have had values put in.
    is_comparable = before & after if after else constant(link.left) is not None
    if rewrites and link.relation == "=" and is_comparable:
        return Verdict(WRONG, NO_IDENTITY)
    return CONDITION
