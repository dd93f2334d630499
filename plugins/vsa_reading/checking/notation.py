"""A line is right or wrong only if it is so in every way that its writer may have meant it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from vsa_reading.checking.outcomes import RIGHT, UNSURE, WRONG, Verdict

Texts = tuple[str, ...]  # the lines of one piece of working


class Habit(NamedTuple):
    """A way of writing that looks like ours, but means something else."""

    meaning: str
    pattern: str
    spelling: str  # ours, for what `pattern` matches
    # Where this matches, the habit is as likely as ours, and so can also cost a line its tick.
    likely: str = "(?!)"
    is_label: bool = False  # and so is ruled out where the label was found


HABITS = (
    Habit(
        "a point or comma parts thousands",
        r"(?<![\d.])([1-9]\d{0,2})\.(\d{3})(?![\d.])",
        r"\1\2",
        likely=r"\.\d{3}.*[=<>≤≥≈]|\.\d\d0$",
    ),
    Habit("a point means times", r"(?<!\b0)\.(?=.*=)", "×"),
    Habit("a raised point is a decimal point", r"(?<=\d)·(?=\d)", "."),
    Habit("a comma parts two answers", r"(=[^=.]*)\.(?=[^=]*=)|^([a-z]=-?\d+)\.", r"\1\2;"),
    Habit(
        "it starts with the exercise's number",
        r"^(\d{1,2}(\.|-(?=\d+[-+×÷/]))|\(\d{1,2}\))",
        "",
        is_label=True,
    ),
    Habit("it starts with a dash, and not a minus", r"^-(?!.*[a-z^])", "", is_label=True),
    Habit("a whole number stands before a fraction", r"(?<!\d)(\d+)(\d/\d+)", r"(\1+\2)"),
    Habit("a slash makes a fraction", r"(?<![\d.])[\d.]+/[\d.]+(?![\d.^])", r"(\g<0>)", likely="/"),
    Habit(
        "its numbers end in a unit, such as l, s or g",
        r"^(\d+)([159])([-+]\d+)\2(=\d+)\2$",
        r"\1\3\4",
    ),
    Habit("its numbers start with a $", r"^5([\d.]+[-+])5([\d.]+=)5(?=.)", r"\1\2"),
    Habit("two of its 1s are the bars of an absolute value", r"^1-([\d.]+)1=", r"\1="),
    Habit("a colon parts hours from minutes", r"(?<!\d)(\d+)÷([0-5]\d)(?!\d)", r"(\1×60+\2)"),
    Habit("a percentage is of the number before it", r"^([\d.]+)([-+][\d.]+%)", r"\1×(1\2)"),
    Habit("×100 makes a percentage", r"[×·]100(?=[=≈].*%)", "×100%"),
)
# What gets no verdict, whatever it comes to.
UNCLEAR = {
    r"^\d=-?[\d.]+$": "its first digit may be a letter",
    r"×\+": "its × may be the letter x",
    r"[÷/][\d.]+\(": "a bracket after a division has two readings",
    r"\.\d+\(\d+\)$": "its bracket may mark a recurring decimal",
}
# What is never called wrong.
EXCUSED = {
    r"(^|[-+÷/])\+": "a number is missing before a plus",
    r"^\d+1=\d+$": "its 1 may be the sign of a factorial",
    r"×-": "its × may be the letter x",
    r"^[^a-z]*(kg|km|min)$": "its answer may be in a larger unit than its other numbers",
    r"÷00": "a colon may part hours from minutes",
    r"^\d+(÷\d+){2,}=\d+(÷\d+){2,}$": "it may be a ratio",
    r"^[^a-z]*\.$": "a digit may be missing after its last point",
}


def agreed(texts: Texts, check: Callable[[Texts], list[Verdict]], labelled: bool) -> list[Verdict]:
    """What `check` says of each of `texts`, unless another way of writing says the opposite."""
    literal = check(texts)
    verdicts = list(literal)
    for word, opposite, turn in ((RIGHT, WRONG, "fails if"), (WRONG, RIGHT, "holds only if")):
        is_at_stake = any(verdict.word == word for verdict in verdicts)
        others = _other_readings(texts, word == RIGHT, labelled) if is_at_stake else {}
        for reading, meaning in others.items():
            for place, other in enumerate(check(reading)):
                if other.word == opposite and verdicts[place].word == word:
                    verdicts[place] = Verdict(UNSURE, f"it {turn} {meaning}")
    return [*map(_unless_unclear, texts, verdicts, literal)]


def _unless_unclear(text: str, verdict: Verdict, literal: Verdict) -> Verdict:
    guards = {RIGHT: UNCLEAR, WRONG: UNCLEAR | EXCUSED}.get(literal.word, {})
    reasons = (reason for pattern, reason in guards.items() if re.search(pattern, text))
    return next((Verdict(UNSURE, reason) for reason in reasons), verdict)


def _other_readings(texts: Texts, only_likely: bool, labelled: bool) -> dict[Texts, str]:
    """`texts` in our spelling under each set of habits, with the last of them."""
    readings = {texts: ""}
    for habit in HABITS:
        is_likely = any(re.search(habit.likely, text) for text in texts)
        if (is_likely or not only_likely) and not (habit.is_label and labelled):
            for reading in list(readings):
                reach = 1 if habit.is_label else len(texts)
                changed = (re.sub(habit.pattern, habit.spelling, t) for t in reading[:reach])
                readings.setdefault((*changed, *reading[reach:]), habit.meaning)
    del readings[texts]
    return readings
