"""What generated exercises say. An answer never depends on its question, so few are true."""

from random import Random

from vsa_reading.symbols import DIGITS, LETTERS
from vsa_reading.tree import Column, Fraction, Node, Power, Root, Row

_VARIABLES = "x" * 16 + "a" * 9 + "bynz" * 8 + "c" * 6 + "ptd" * 4 + "mksrq" * 3 + "uvwhfeg"
_FOREIGN = "ABDEFGHJLMNQT$?&≠!!π✓✓##"
_WORDS = [
    "Name",
    "Date",
    "Class",
    "Homework",
    "Maths",
    "Exercise",
    "Sheet",
    "Solve",
    "Find",
    "or",
    "and",
    "of",
    "the",
    "cm",
    "kg",
    "Page",
]


def any_exercise(random: Random) -> Row:
    kinds = (arithmetic, algebra, _fractions, _column, _soup)
    row = random.choices(kinds, (36, 47, 5, 7, 5))[0](random)
    if random.random() < 0.05 and not isinstance(row[0], Column):
        place = random.randint(1, len(row))
        row = (*row[:place], random.choice(_FOREIGN), *row[place:])
    return row


def arithmetic(random: Random) -> Row:
    """One line, with no fraction or power."""
    text = _sum(random, depth=random.choice((0, 2)))
    if random.random() < 0.1:
        text = text.replace("(", "((").replace(")", "))")
    if random.random() < 0.05:  # factors side by side, or a point's coordinates
        numbers = [_digits(random, (1, 1, 2)) for _ in range(random.choice((2, 3)))]
        text = f"({random.choice((')(', ',')).join(numbers)})"
    if random.random() < 0.85:
        text += random.choices("=<>≈", (30, 1, 1, 1))[0] + "-" * (random.random() < 0.1)
        text += _number(random)
        if random.random() < 0.08:
            text += random.choice(("r", "R", " r ", " R ", " R")) + random.choice(DIGITS)
    start = random.randint(0, max(len(text) - 18, 0))
    return tuple(text[start : start + 18].replace(".", random.choice("..,")))


def algebra(random: Random) -> Row:
    letters = "".join(random.choices(_VARIABLES, k=random.choice((1, 2, 3, 4))))
    while True:
        row = _expression(random, letters, 3, random.choice((1, 2, 2, 3)))
        if random.random() < 0.5:
            relation = random.choices("=<>≤≥", (20, 3, 3, 1, 1))[0]
            other = _expression(random, letters, 2, random.choice((1, 1, 2)))
            row = (*row, relation, *other) if random.random() < 0.6 else (*other, relation, *row)
        if 3 <= _count(row) <= 19:
            return row


def words(random: Random) -> str:
    """A heading, a name or a date."""
    if random.random() < 0.12:
        return random.choice("/.-").join(_digits(random, (n,)) for n in (2, 2, 4))

    def word() -> str:
        if random.random() < 0.3:
            return random.choice(_WORDS)
        text = "".join(random.choices(LETTERS + "aeiounrstl", k=random.randint(3, 8)))
        return random.choices((text, text.title(), text.upper()), (5, 4, 1))[0]

    ends = ("", "", "", ":", f" {_digits(random, (1, 2))}")
    return " ".join(word() + random.choice(ends) for _ in range(random.choice((1, 2, 2))))


def label(random: Random) -> str:
    name = random.choice((_digits(random, (1, 1, 2)),) * 3 + (random.choice("abcdefgh"),))
    return random.choice(("{})", "{})", "{}.", "{}.", "({})")).format(name)


def _sum(random: Random, depth: int) -> str:
    text = "-" * (random.random() < 0.04)
    for position in range(random.choice((2, 2, 2, 3))):
        if position:
            text += random.choices("+-×÷/:*·", (8, 8, 7, 6, 3, 0.7, 0.3, 1))[0]
        if depth and random.random() < 0.3:
            inner = _sum(random, depth - 1) if random.random() < 0.8 else _number(random)
            text += f"({inner})" if random.random() < 0.95 else f"[{inner}]"
        else:
            text += _number(random) + "%" * (random.random() < 0.025)
    return text


def _expression(random: Random, letters: str, depth: int, terms: int) -> Row:
    row: list[Node] = ["-"] if random.random() < 0.1 else []
    for position in range(terms):
        if position:
            row += random.choices("+-×÷/·±", (24, 18, 4.5, 1, 1, 1, 0.7))
        row += _term(random, letters, depth)
    return tuple(row)


def _term(random: Random, letters: str, depth: int) -> list[Node]:
    def inner(*terms: int) -> Row:
        return _expression(random, letters, depth - 1, random.choice(terms))

    if random.random() < 0.26:
        number = _digits(random, (1, 1, 1, 2, 3)) if random.random() < 0.93 else _number(random)
        return [*number, *_power(random, letters, depth, 0.16)]
    row: list[Node] = list(_digits(random, (1, 1, 1, 2))) if random.random() < 0.33 else []
    for _ in range(random.choice((1, 1, 1, 1, 2, 2, 3) if depth else (1, 1, 1, 2))):
        kind = random.random() if depth else 1
        if kind < 0.15:
            row.append(Fraction(inner(1, 1, 1, 2), inner(1, 1, 1, 2)))
        elif kind < 0.29:
            inside = inner(1, 2) if random.random() < 0.6 else tuple(_digits(random, (1, 1, 2)))
            row.append(Root(inside, tuple(random.choice("334n")) if random.random() < 0.06 else ()))
        elif kind < 0.43:
            for _ in range(random.choice((1, 1, 2))):
                inside = _expression(
                    random, letters, random.choice((0, depth - 1)), random.choice((1, 2, 2, 2))
                )
                row += ["(", *inside, ")", *_power(random, letters, depth, 0.3)]
        else:
            row += [random.choice(letters), *_power(random, letters, depth, 0.36)]
    return row


def _power(random: Random, letters: str, depth: int, chance: float) -> list[Node]:
    if random.random() > chance * (1 if depth else 0.4):
        return []
    kind = random.random()
    if kind < 0.68:
        return [Power(tuple(random.choice(["2", "2", "3", _digits(random, (1, 1, 1, 1, 2))])))]
    if kind < 0.8:
        return [Power((random.choice(letters + "n"),))]
    if kind < 0.86:
        return [Power(("-", random.choice(DIGITS + "111")))]
    if kind < 0.9:
        return [Power((Fraction((random.choice("1113"),), (random.choice(DIGITS),)),))]
    return [Power(_expression(random, letters, 0, 2))]


def _fractions(random: Random) -> Row:
    row: list[Node] = []
    for sign in (*random.choices("++--×÷", k=random.choice((0, 1, 1))), "=", ""):
        kind = random.random()
        row += _digits(random, (1, 1, 2)) if kind < 0.3 else ""
        if kind > 0.1:
            row.append(Fraction(*(tuple(_digits(random, (1, 1, 2, 2, 3))) for _ in range(2))))
        row += sign
    return tuple(row)


def _column(random: Random) -> Row:
    sign, length = random.choice("++--×"), random.choice((2, 2, 3, 3, 4))
    terms = [_digits(random, (length,)), _digits(random, (length, length, length - 1))]
    if sign == "+" and random.random() < 0.15:
        terms.append(_digits(random, (length,)))
    is_long = sign == "×" and random.random() < 0.3
    partials = tuple(_digits(random, (length + n,)) for n in range(2) if is_long)
    answer = _digits(random, (length, length + 1))
    return (Column(tuple(terms), sign, answer, partials),)


def _soup(random: Random) -> Row:
    """Symbols in no order, so that each is also known out of its usual company."""
    symbols = random.choice((DIGITS + "+-×÷/().,=", 2 * DIGITS + _VARIABLES + "+-×()=<>"))
    return tuple(random.choices(symbols, k=random.randint(1, 12)))


def _number(random: Random) -> str:
    whole = _digits(random, (1, 1, 1, 2, 2, 2, 2, 3, 3, 4))
    if random.random() < 0.8:
        return whole
    places = "".join(random.choices(DIGITS, k=random.choice((1, 1, 2, 3))))
    return f"{random.choice((whole, whole, whole, 0))}.{places}"


def _digits(random: Random, lengths: tuple[int, ...]) -> str:
    first = random.choice(2 * DIGITS[1:] + "0112")
    return first + "".join(random.choices(DIGITS + "001", k=random.choice(lengths) - 1))


def _count(row: Row) -> int:
    return sum(
        1 if isinstance(node, str) else 1 + sum(map(_count, vars(node).values())) for node in row
    )
