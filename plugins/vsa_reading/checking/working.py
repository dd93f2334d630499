"""Which equations are the working of one exercise, and the verdict on each of them."""

from collections.abc import Sequence
from contextlib import suppress

from vsa_reading.checking.grammar import Statement, parse
from vsa_reading.checking.identities import conditions, slip
from vsa_reading.checking.notation import Texts
from vsa_reading.checking.outcomes import OPEN, UNSURE, WRONG, Unchecked, Verdict, overall
from vsa_reading.checking.rounding import NUMBER
from vsa_reading.checking.solutions import compare, roots
from vsa_reading.checking.statements import check
from vsa_reading.checking.steps import NO_STEP, check_step, is_like
from vsa_reading.checking.systems import check_system

MAX_STEPS = 20
START = Verdict(OPEN, "the working starts from it")


def as_condition(text: str) -> Statement | None:
    """The statement, if its truth depends on its letters."""
    with suppress(Unchecked):
        if conditions(statement := parse(text)):
            return statement
    return None


def is_finished(working: Sequence[Statement]) -> bool:
    solved = {letter for line in working if line.is_solved for letter in line.letters}
    return working[-1].is_solved and all(line.letters <= solved for line in working)


def goes_on(working: Sequence[Statement], step: Statement) -> bool:
    """Whether `step` is working, and not the next exercise."""
    names, last = {letter for line in working for letter in line.letters}, working[-1]
    with suppress(Unchecked):
        if not names & step.letters or len(working) >= MAX_STEPS or (slip(last) and slip(step)):
            return False
        if not is_finished(working):
            return True
        is_bare = all(NUMBER.fullmatch(link.right) or link.right.isalpha() for link in last.links)
        if step.is_solved and not is_bare:
            return True
        if len(names | step.letters) == 1:
            return _is_further_case(working, step, *names)
        return False
    return not is_finished(working)


def _is_further_case(working: Sequence[Statement], step: Statement, letter: str) -> bool:
    widest = max(working, key=lambda line: len(roots(line, letter)))
    answers = {
        round(root, 30) for line in working if line.is_solved for root in roots(line, letter)
    }
    is_incomplete, change = len(answers) < len(roots(widest, letter)), compare(widest, step, letter)
    is_part = bool(change.kept) and not change.gained
    return (is_incomplete or is_part) if step.is_solved else (is_incomplete and is_part)


def check_working(texts: Texts, labelled: bool) -> list[Verdict]:
    """The verdict on each line, where every line but the first is a step."""
    working = [statement for text in texts if (statement := as_condition(text))]
    if len(working) < len(texts):  # in another way of writing
        return [Verdict(UNSURE)] * len(texts)
    steps = [START]
    try:
        if len({letter for line in working for letter in line.letters}) > 1:
            steps += check_system(working)
        for place in range(len(steps), len(working)):
            verdict = check_step(working, place, steps)
            if verdict.word == WRONG and not labelled and not _looks_like_step(working, place):
                verdict = Verdict(UNSURE, f"{NO_STEP}, but may be the next exercise")
            steps.append(verdict)
    except Unchecked as refusal:
        steps += [Verdict(UNSURE, str(refusal))] * (len(texts) - len(steps))
    return [overall([step, check(text)]) for step, text in zip(steps, texts, strict=True)]


def _looks_like_step(working: Sequence[Statement], place: int) -> bool:
    before, step = working[place - 1 : place + 1]
    old, new = (sum(len("".join(link)) for link in each.links) for each in (before, step))
    return step.is_solved or is_like(before, step) + (new < old) + working[-1].is_solved >= 2
