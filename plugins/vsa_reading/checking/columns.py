"""The verdict on a column sum."""

from vsa_reading.checking.arithmetic import value
from vsa_reading.checking.grammar import spelled
from vsa_reading.checking.notation import agreed
from vsa_reading.checking.outcomes import RIGHT, UNSURE, WRONG, Verdict
from vsa_reading.checking.statements import check
from vsa_reading.tree import Column


def check_column(column: Column) -> Verdict:
    text = spelled((Column(column.terms, column.sign or "+", column.answer),))
    (verdict,) = agreed((text,), lambda texts: [*map(check, texts)], labelled=True)
    rows = [row.replace(".", "") for row in (*column.terms, *column.partials, column.answer)]
    if len(column.terms) < 2 or (column.answer and not all(map(str.isdecimal, rows))):
        return Verdict(UNSURE, "it is not a column of numbers")
    if not column.sign and verdict.word == WRONG:
        return Verdict(UNSURE, "it has no sign, and is no right addition")
    if not column.partials or verdict.word not in (RIGHT, WRONG):
        return verdict
    first, second, *partials, answer = (int(value(row)) for row in rows)
    if verdict.word == RIGHT and sum(partials) == answer:  # by any method
        return verdict
    is_product = column.sign == "×" and len(column.terms) == 2
    faults = [
        [row for row, pair in enumerate(zip(partials, scheme, strict=True), 1) if _differs(*pair)]
        for scheme in (*_schemes(first, rows[1]), *_schemes(second, rows[0]))
        if is_product and len(scheme) == len(partials)
    ]
    if not faults:
        return verdict if verdict.word == WRONG else Verdict(UNSURE, "its middle rows are unclear")
    fewest = min(faults, key=len)
    return Verdict(WRONG, f"partial product {fewest[0]} is wrong") if fewest else verdict


def _differs(written: int, forms: tuple[int, int]) -> bool:
    return written not in forms


def _schemes(number: int, multiplier: str) -> list[list[tuple[int, int]]]:
    """The partial products, without and with their zeros: from either end, and less those of 0."""
    products = [number * int(digit) for digit in reversed(multiplier)]
    rows = [(product, product * 10**place) for place, product in enumerate(products)]
    short = [row for row in rows if row[0]]
    return [rows, short, rows[::-1], short[::-1]]
