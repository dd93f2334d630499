"""Whether each step of working in one letter follows from the one before."""

import re
from collections.abc import Sequence
from fractions import Fraction

from vsa_reading.checking.arithmetic import holds_at
from vsa_reading.checking.grammar import Statement
from vsa_reading.checking.identities import conditions, constant, gap
from vsa_reading.checking.outcomes import RIGHT, UNSURE, WRONG, Verdict
from vsa_reading.checking.solutions import Change, compare, roots, turning_points

NO_STEP = "it does not follow from the line before"
_TERM = re.compile(r"\d+[a-z]")


def check_step(working: Sequence[Statement], place: int, earlier: Sequence[Verdict]) -> Verdict:
    """The verdict on `working[place]`, given those on the lines before it."""
    step, (letter,) = working[place], working[place].letters
    source = _source(working, place, letter)
    before, change = working[source], compare(working[source], step, letter)
    if before.is_equation != step.is_equation:
        return Verdict(UNSURE, "it turns from an equation to an inequality, or back")
    # Until a step is wrong, the first line says which values count.
    start = before if any(verdict.word == WRONG for verdict in earlier) else working[0]
    if step.is_equation and step.is_solved and place == len(working) - 1 and not change.gained:
        for root in (*change.kept, *change.undefined):
            if start.is_equation and not holds_at(start, {letter: root}):
                return Verdict(WRONG, f"{letter}={_shown(root)} does not solve the first line")
    may_square = turning_points(before, letter) is None and step.is_equation and change.kept
    if change.gained and not may_square:
        return Verdict(WRONG, _fault(change, step, letter))
    if may_square and change.gained and step.is_solved and place == len(working) - 1:
        return Verdict(WRONG, _fault(change, step, letter))
    if change.lost and not (step.is_equation and change.kept):
        return Verdict(WRONG, NO_STEP)
    if not change.kept and not is_multiple(before, step):
        return Verdict(UNSURE, "no solution was found to check it by")
    for root in change.lost:
        cases = (compare(before, case, letter).kept for case in working[source + 1 :])
        if holds_at(start, {letter: root}) and not any(_has(kept, root) for kept in cases):
            # A pupil who has listed the solutions may have a reason to reject one.
            # A letter other than x is often a length, as in c²=25 and then c=5.
            is_length = letter != "x" and root < 0 and _has([*change.kept], -root)
            word = UNSURE if before.is_solved or is_length else WRONG
            return Verdict(word, f"it loses the solution {letter}={_shown(root)}")
    return change.rounded or Verdict(RIGHT)


def is_multiple(before: Statement, after: Statement) -> bool:
    """Whether one equation is the other, rearranged and multiplied by a number."""
    links = [*conditions(before), *conditions(after)]
    if len(links) != 2 or not (before.is_equation and after.is_equation):
        return False
    return bool(constant("({})/({})".format(*map(gap, links))))


def is_like(before: Statement, after: Statement) -> bool:
    """Whether the two have a side in common, or a term with a coefficient."""
    old, new = (
        {part for link in each.links for side in link[::2] for part in (side, *_TERM.findall(side))}
        for each in (before, after)
    )
    return bool(old & new)


def _source(working: Sequence[Statement], place: int, letter: str) -> int:
    """The line before, or an earlier one of whose several solutions this line takes up some."""
    for source in reversed(range(place)):
        if source == place - 1 or len(roots(working[source], letter)) > 1:
            change = compare(working[source], working[place], letter)
            if change.kept and not change.gained:
                return source
    return place - 1


def _fault(change: Change, step: Statement, letter: str) -> str:
    if step.is_equation and change.kept:
        return f"{letter}={_shown(change.gained[0])} does not solve the line before"
    is_flipped = not step.is_equation and len(change.lost) == len(change.gained) == 1
    return "its sign points the wrong way" if is_flipped and len(change.kept) < 2 else NO_STEP


def _has(values: list[Fraction], wanted: Fraction) -> bool:
    return any(round(value - wanted, 30) == 0 for value in values)


def _shown(number: Fraction) -> str:
    return str(number) if number.denominator < 1000 else f"{float(number):.4g}"
