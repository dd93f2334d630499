"""Parts a page's lines into exercises, and gives each line its verdict."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from vsa_reading.checking.columns import check_column
from vsa_reading.checking.grammar import RELATION, Statement, letters, parse, program
from vsa_reading.checking.identities import MAY_BE_SLIP, NO_IDENTITY, constant, gap
from vsa_reading.checking.notation import agreed
from vsa_reading.checking.outcomes import OPEN, RIGHT, UNSURE, WRONG, Unchecked, Verdict
from vsa_reading.checking.statements import REMAINDER, check
from vsa_reading.checking.working import START, as_condition, check_working, goes_on, is_finished
from vsa_reading.tree import Column

OPERATOR = tuple("+-×÷·")
RESTS_ON_DOUBT = Verdict(UNSURE, "it does not agree with another line, which may be misread")


class Entry(NamedTuple):
    text: str
    labelled: bool
    follows: bool
    is_sure: bool  # enough to call it, or a line that rests on it, wrong
    column: Column | None = None


Exercise = list[Entry]


def check_page(entries: Sequence[Entry]) -> list[list[Verdict]]:
    """For each exercise, the verdicts on its lines."""
    exercises: list[Exercise] = []
    for entry in _with_equals_in_front(entries):
        if exercises and _belongs(exercises[-1], entry):
            exercises[-1].append(entry)
        else:
            exercises.append([entry])
    checked = [*map(_check, exercises)]
    # Among identities, and with no equation solved, a line that looks like one is meant as one.
    kinds = {
        len(_working(exercise)) > 1
        for exercise, verdicts in zip(exercises, checked, strict=True)
        if len(_working(exercise)) > 1 or (verdicts[-1].word == RIGHT and _rewrites(exercise[0]))
    }
    meant = Verdict(WRONG, NO_IDENTITY) if kinds == {False} else MAY_BE_SLIP
    return [[meant if each == MAY_BE_SLIP else each for each in verdicts] for verdicts in checked]


def _rewrites(entry: Entry) -> bool:
    return bool(re.search(r"[a-z].*[()^]|\(.*[a-z]", entry.text)) and not as_condition(entry.text)


def _with_equals_in_front(entries: Sequence[Entry]) -> list[Entry]:
    """Moves an = from the end of a line to the start of the next, where that has the answer."""
    moved = list(entries)
    for place, (above, below) in enumerate(pairwise(entries)):
        is_answer = below.text.startswith("=") or not RELATION.search(below.text)
        if not above.text.endswith("=") or not below.follows or above.column or below.column:
            continue
        # Two lines that end in = may also be two sums without answers.
        if is_answer or (below.text.endswith("=") and _is_right(above.text + below.text[:-1])):
            moved[place] = moved[place]._replace(text=moved[place].text[:-1])
            moved[place + 1] = below._replace(text="=" + below.text.removeprefix("="))
    return moved


def _belongs(exercise: Exercise, entry: Entry) -> bool:
    last, working = exercise[-1], _working(exercise)
    if not entry.follows or entry.column or last.column:
        return False
    if entry.text.startswith(("=", "≈")) or _is_wrapped(last, entry):
        return True
    step = as_condition(entry.text)
    if not working:  # its first line may have been misread
        is_related = step and (last.labelled or step.letters & letters(last.text))
        return bool(is_related and RELATION.search(last.text)) and not _is_understood(last.text)
    if step:
        return goes_on(working, step)
    if _is_understood(entry.text):
        return _is_contradiction(working[-1], entry.text)
    return not is_finished(working) or bool(letters(entry.text) & working[-1].letters)


def _is_wrapped(above: Entry, below: Entry) -> bool:
    if not RELATION.search(below.text) or _is_right(below.text):
        return False
    is_unfinished = not RELATION.search(above.text) and not letters(below.text)
    return above.text.endswith(OPERATOR) or (is_unfinished and below.text.startswith(OPERATOR))


def _is_right(text: str) -> bool:
    return check(text).word == RIGHT


def _working(exercise: Exercise) -> list[Statement]:
    return [statement for entry in exercise if (statement := as_condition(entry.text))]


def _is_understood(text: str) -> bool:
    """Also true of a line whose = has nothing after it, which is an exercise of its own."""
    with suppress(Unchecked):
        return bool(REMAINDER.fullmatch(text) or text.endswith("=") or parse(text))
    return False


def _is_contradiction(before: Statement, text: str) -> bool:
    """Whether `text` is the 3=5 in which an equation without solutions ends."""
    with suppress(Unchecked):
        is_false = bool(re.fullmatch(r"-?\d+=-?\d+", text)) and check(text).word == WRONG
        return is_false and bool(constant(gap(before.links[0])))
    return False


def _check(exercise: Exercise) -> list[Verdict]:
    first = exercise[0]
    if first.column:
        return [check_column(first.column)]
    verdicts = [_alone(first.text, first.labelled, alone=len(exercise) == 1)]
    for above, entry in pairwise(exercise):
        if not entry.text.startswith(("=", "≈")) and not _is_wrapped(above, entry):
            is_end = _is_understood(entry.text) and not as_condition(entry.text)
            verdicts.append(Verdict(RIGHT) if is_end else _alone(entry.text, True))
            continue
        if _is_wrapped(above, entry):
            verdict = _alone(above.text + entry.text, first.labelled)
            verdicts[-1] = Verdict(OPEN, "it goes on in the next line")
            verdict = verdict if verdict.word != WRONG else Verdict(UNSURE, "it may be cut short")
        else:
            side = RELATION.split(above.text)[-1]
            verdict = _alone(side + entry.text, first.labelled or above is not first, rewrites=True)
            if verdict.word == OPEN:
                verdict = Verdict(UNSURE, "values may have been put in for its letters")
            with suppress(Unchecked):
                verdicts[-1] = START if side == above.text and program(side) else verdicts[-1]
        verdicts.append(RESTS_ON_DOUBT if verdict.word == WRONG and not above.is_sure else verdict)
    for place, verdict in _steps(exercise).items():
        verdicts[place] = verdict
    return verdicts


def _steps(exercise: Exercise) -> dict[int, Verdict]:
    places = [place for place, entry in enumerate(exercise) if as_condition(entry.text)]
    if len(places) < 2:
        return {}
    texts, labelled = tuple(exercise[place].text for place in places), exercise[0].labelled
    verdicts = agreed(texts, partial(check_working, labelled=labelled), labelled)
    steps = dict(zip(places, verdicts, strict=True))
    for before, place in pairwise(places):
        # Only a plain step rests on no more than the line before it.
        is_plain = len(letters("".join(texts).replace("or", ""))) == 1
        is_plain &= not re.search("first|loses", steps[place].reason)
        others = exercise[before:place] if is_plain else exercise[:place] + exercise[place + 1 :]
        is_sure = all(e.is_sure and _is_understood(re.sub("^=", "1=", e.text)) for e in others)
        if steps[place].word == WRONG and not is_sure:
            steps[place] = RESTS_ON_DOUBT
    return steps


def _alone(text: str, labelled: bool, **manner: bool) -> Verdict:
    return agreed((text,), lambda texts: [check(texts[0], **manner)], labelled)[0]
