"""Whether written arithmetic holds."""

import re
from collections.abc import Sequence

_TERM = r"(?:\d*a|\d+)"
_SUM = rf"[+-]?{_TERM}(?:[+-]{_TERM})*"


def is_true(lines: Sequence[str]) -> bool | None:
    """Whether every line holds, given a last line such as "a=-2" if any line has the letter a.

    None if a line is not an equation between sums, or if a has no value.
    """
    if not lines or not all(re.fullmatch(f"{_SUM}={_SUM}", line) for line in lines):
        return None
    a = 0
    if any("a" in line for line in lines):
        solution = re.fullmatch(r"a=([+-]?\d+)", lines[-1])
        if solution is None or len(lines) == 1:
            return None
        a = int(solution[1])
    sides = (line.split("=") for line in lines)
    return all(_value(left, a) == _value(right, a) for left, right in sides)


def _value(terms: str, a: int) -> int:
    return sum(
        int(sign + (digits or "1")) * (a if letter else 1)
        for sign, digits, letter in re.findall(r"([+-]?)(?=[\da])(\d*)(a?)", terms)
    )
