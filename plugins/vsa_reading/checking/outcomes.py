"""What a check can come to."""

from collections.abc import Iterable
from typing import NamedTuple

# Open writing was understood, and is neither true nor false.
RIGHT, WRONG, UNSURE, OPEN = "right", "wrong", "unsure", "open"


class Verdict(NamedTuple):
    word: str
    reason: str = ""
    rounded: bool = False


class Unchecked(Exception):
    """Writing that gets no verdict. The message says why."""


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    """The first that is wrong, or else unsure. The whole is open only if every part is."""
    return min(verdicts, key=lambda v: ((WRONG, UNSURE, RIGHT, OPEN).index(v.word), not v.rounded))
