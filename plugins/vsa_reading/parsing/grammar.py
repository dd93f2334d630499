"""What well-formed mathematics looks like, as costs in nats. No cost depends on a value."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from vsa_reading.parsing.items import FRACTION
from vsa_reading.symbols import OTHER, RELATIONS, ROOT

MALFORMED, UNUSUAL, SELDOM = 5.5, 3.0, 1.5
START, POWER = "^", "ⁿ"  # stand for the start of a row, and for a whole power
_NEW_LETTER = {
    **dict.fromkeys("ijlo", 5.0),
    **dict.fromkeys("efghuvw", 2.2),
    "m": 1.3,
    "n": 0.2,
    "x": 0.0,
}
_ANY_NEW_LETTER, _FIRST_LETTER = 0.4, 0.6
_ENDS_A_TERM = {"0", "a", ")", "%", FRACTION, ROOT, POWER, OTHER}


class Syntax(NamedTuple):
    """What a row's symbols so far ask of the rest."""

    last: str = START
    brackets: int = 0
    number: str = ""  # the first two characters of the one that is being written, and any point

    def then(self, name: str) -> tuple[Syntax, float]:
        """The state after `name`, and its cost."""
        last, kind, cost = _kind(self.last), _kind(name), 0.0
        if kind in ("+", "=", ")", "%", POWER) and last not in _ENDS_A_TERM:
            cost = 1.0 if (last, kind) == (START, "=") else MALFORMED
        elif kind == "-" and last in ("-", ".", "+"):
            cost = UNUSUAL if self.last not in "×÷/:·" else 1.0
        elif kind == ".":
            cost = SELDOM * ("." in self.number) + (last != "0") * UNUSUAL
        elif last == "." and kind != "0":
            cost = UNUSUAL
        elif kind == "0" and last in ("a", ")", "%", FRACTION, ROOT, POWER):
            cost = SELDOM if self.last in ("r", POWER) else UNUSUAL + 1
        elif self.number == "0" and kind in ("0", "a", "(", ROOT, POWER):
            cost = UNUSUAL
        elif self.number == "1" and kind in ("a", "(", ROOT):
            cost = SELDOM
        if (self.last, kind) in ((")", "a"), ("x", "(")) or (kind == "a" and name == self.last):
            cost += SELDOM
        if kind == ")" and not self.brackets:
            cost += UNUSUAL + 1
        brackets = max(self.brackets + (kind == "(") - (kind == ")"), 0)
        grows = kind == "." or len(self.number) < 2
        return Syntax(name, brackets, self.number + name * grows if kind in "0." else ""), cost

    def end(self) -> float:
        last = _kind(self.last)
        cost = 0.0 if last in _ENDS_A_TERM else 1.5 if last in "=." else MALFORMED
        return cost + (UNUSUAL + 1) * self.brackets


def letter_cost(name: str, letters: frozenset[str]) -> float:
    """A line tends to use few letters, and to use them again."""
    if name == OTHER:
        return 1.0
    if not name.islower() or name in letters:
        return 0.0
    return _NEW_LETTER.get(name, _ANY_NEW_LETTER) + (0 if letters else _FIRST_LETTER)


@cache
def _kind(name: str) -> str:
    if name in (POWER, FRACTION):
        return name
    if name.isalnum():
        return "0" if name.isdigit() else "a"
    return "=" if name in RELATIONS else "+" if name in "×÷/:·" else "-" if name == "±" else name
