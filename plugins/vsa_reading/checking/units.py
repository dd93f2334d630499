"""Tells units from products of letters."""

import re
from fractions import Fraction

# Each unit's size, and the letter that stands for its kind.
UNITS = {
    **{"mm": (1, "m"), "cm": (10, "m"), "dm": (100, "m"), "km": (10**6, "m"), "mg": (1, "g")},
    **{"kg": (10**6, "g"), "ml": (1, "l"), "cl": (10, "l"), "dl": (100, "l"), "min": (60, "s")},
    **{"m": (1000, "m"), "g": (1000, "g"), "t": (10**9, "g"), "l": (1000, "l")},
    **{"s": (1, "s"), "h": (3600, "s")},
}
_QUANTITY = re.compile(
    rf"(?<![\d.])(\d+(?:\.\d+)?|\{{\d+\|\d+\}})({'|'.join(UNITS)})(?![a-z])(?:\^\{{([23])\}})?"
)


def without_units(text: str) -> str:
    """`text` with one letter for each kind of unit, if a unit of several letters shows any."""
    found = [*_QUANTITY.finditer(text)]
    if all(len(quantity[2]) == 1 for quantity in found):
        return text
    if len(found) == 1 and found[0].end() == len(text):  # only the answer has one
        return text[: found[0].end(1)]
    if re.search("[a-z]", _QUANTITY.sub("", text)):
        return text
    return re.sub(f"(?:{_QUANTITY.pattern})+", _converted, text)


def _converted(compound: re.Match[str]) -> str:
    """`1m20cm` is a sum."""
    amounts: dict[str, Fraction] = {}
    for number, unit, power in _QUANTITY.findall(compound[0]):
        top, _, bottom = number.strip("{}").partition("|")
        if bottom and not int(bottom):
            return compound[0]
        size, kind = UNITS[unit]
        kind += f"^{{{power}}}" if power else ""
        amount = Fraction(top) / int(bottom or 1) * size ** int(power or 1)
        amounts[kind] = amounts.get(kind, Fraction(0)) + amount
    # The brackets keep 1kg=100g from looking like an equation to solve.
    terms = (f"{{{n.numerator}|{n.denominator}}}{kind}" for kind, n in amounts.items())
    return f"({'+'.join(terms)})"
