"""A line is right or wrong only if it is so in every way that its writer may have meant it."""

import re
from contextlib import suppress
from typing import NamedTuple

from vsa_reading.checking.arithmetic import holds


class Habit(NamedTuple):
    """A way of writing that looks like ours, but means something else."""

    meaning: str
    pattern: str
    spelling: str  # ours, for what `pattern` matches
    # Where this matches, the habit is as likely as ours, and so can also cost a line its tick.
    likely: str = "(?!)"


HABITS = (
    Habit(
        "a point or comma parts thousands",
        r"(?<![\d.])([1-9]\d{0,2})\.(\d{3})(?![\d.])",
        r"\1\2",
        likely=r"\.\d{3}.*=|\.\d\d0$",
    ),
    Habit("a point means times", r"(?<!\b0)\.(?=.*=)", "×"),
    Habit("it starts with the exercise's number", r"^(\d{1,2}\.|\(\d{1,2}\))", ""),
    Habit("it starts with a dash, and not a minus", r"^-", ""),
    Habit("a whole number stands before a fraction", r"(\d+)(\d/\d+)", r"(\1+\2)"),
    Habit("a slash makes a fraction", r"[\d.]+/[\d.]+", r"(\g<0>)", likely="/"),
    Habit(
        "its numbers end in a unit, such as l, s or g",
        r"^(\d+)([159])([-+]\d+)\2(=\d+)\2$",
        r"\1\3\4",
    ),
    Habit("a colon parts hours from minutes", r"(\d+)÷([0-5]\d)(?!\d)", r"(\1×60+\2)"),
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
}


def verdict(equation: str) -> tuple[bool | None, str]:
    """Whether `equation` is right, and the reason if there is more to say."""
    try:
        true = holds(equation)
    except ZeroDivisionError:
        true = False
        if "÷00" not in equation:  # or it is a time of day
            return False, "it divides by zero"
    if true is None:
        is_open = equation.endswith("=")
        return None, "it has no answer" if is_open else "it is not an equation that can be checked"
    for pattern, reason in (UNCLEAR if true else UNCLEAR | EXCUSED).items():
        if re.search(pattern, equation):
            return None, reason
    for text, meaning in _other_readings(equation, only_likely=true).items():
        with suppress(ZeroDivisionError):
            if holds(text) is (not true):
                return None, f"it fails if {meaning}" if true else f"it holds only if {meaning}"
    with suppress(ZeroDivisionError):
        if not true and holds(equation, any_rounding=True):
            return None, "it holds only if the answer is rounded"
    return true, ""


def _other_readings(equation: str, only_likely: bool) -> dict[str, str]:
    """`equation` in our spelling under each set of habits, with the last of them."""
    readings = {equation: ""}
    for habit in HABITS:
        if not only_likely or re.search(habit.likely, equation):
            for text in list(readings):
                readings.setdefault(re.sub(habit.pattern, habit.spelling, text), habit.meaning)
    del readings[equation]
    return readings
