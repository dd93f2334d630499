"""Working in several letters: a formula that is rearranged, or simultaneous equations."""

from collections.abc import Sequence
from fractions import Fraction

from vsa_reading.checking.arithmetic import difference
from vsa_reading.checking.grammar import Statement
from vsa_reading.checking.identities import POSITIVE, SIGNED, conditions
from vsa_reading.checking.outcomes import OPEN, RIGHT, UNSURE, WRONG, Verdict
from vsa_reading.checking.solutions import compare
from vsa_reading.checking.steps import NO_STEP, check_step, is_multiple

MAY_BE_GIVEN = Verdict(UNSURE, f"{NO_STEP}, but may be a further equation")
GIVEN = Verdict(OPEN, "it is one of several equations")

Coefficients = list[list[Fraction]]  # a row for each equation, with its constant last


def check_system(working: Sequence[Statement]) -> list[Verdict]:
    """The verdicts on all lines but the first."""
    names = sorted({letter for statement in working for letter in statement.letters})
    known, verdicts = _coefficients(working[0], names), list[Verdict]()
    for place, step in enumerate(working[1:], 1):
        before, rows = working[place - 1], _coefficients(step, names)
        is_clean = all(verdict.word != WRONG for verdict in verdicts)
        if any(_is_equivalent(earlier, step) for earlier in working[:place]):
            verdict = Verdict(RIGHT)
        elif known and rows and _rank(known + rows) == _rank(known):
            verdict = Verdict(RIGHT)
            verdicts = [GIVEN if each == MAY_BE_GIVEN else each for each in verdicts]
        elif len(step.letters) == 1 and step.letters == before.letters and not before.is_solved:
            verdict = check_step([before, step], 1, [])
        elif known and rows and _rank([row[:-1] for row in known + rows]) < _rank(known + rows):
            is_answer = len(known) > 1 and (len(step.letters) < len(names) or step.is_solved)
            may_round = any("." in link.right or link.relation == "≈" for link in step.links)
            word = WRONG if is_answer and is_clean and not may_round else UNSURE
            verdict = Verdict(word, "it does not agree with the equations before it")
        else:
            verdict, known = MAY_BE_GIVEN, known + rows if known and rows else []
        verdicts.append(verdict)
    return verdicts


def _is_equivalent(before: Statement, after: Statement) -> bool:
    if before.letters != after.letters or before.joint or after.joint:
        return False
    if is_multiple(before, after):
        return True
    if not (before.is_equation and after.is_equation) and len(after.letters) > 1:
        return False  # it may depend on the signs of the other letters
    letter = min(after.letters)
    changes = [compare(before, after, letter, sample) for sample in range(3)]
    return any(c.kept for c in changes) and not any(c.lost or c.gained for c in changes)


def _coefficients(statement: Statement, names: list[str]) -> Coefficients:
    """Empty unless the statement is linear equations that all hold."""
    if not statement.is_equation or not (statement.joint or len(statement.chains) == 1):
        return []
    origin, rows = dict.fromkeys(names, Fraction(0)), []
    for link in conditions(statement):
        try:
            offset = difference(link, origin)
            slopes = {n: difference(link, origin | {n: Fraction(1)}) - offset for n in names}
            for point in (POSITIVE[1], SIGNED[1]):
                if difference(link, point) != offset + sum(slopes[n] * point[n] for n in names):
                    return []
        except ArithmeticError:
            return []
        rows.append([*slopes.values(), offset])
    return rows


def _rank(rows: Coefficients) -> int:
    from sympy import Matrix

    return Matrix(rows).to_DM().to_field().rank()
