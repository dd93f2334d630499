"""What generated lines say. Only `true_sum` gives an answer that depends on its question."""

from random import Random

from vsa_reading.lines.glyphs import LETTERS
from vsa_reading.symbols import DIGITS

POWER, FRACTION = "^", "⅟"  # each stands for small digits, raised or stacked
_FOREIGN = LETTERS + 3 * "<>≈≠√#" + 8 * (POWER + FRACTION)
_LONGEST = 22


def any_line(random: Random) -> str:
    """Mostly arithmetic with a random answer; also words, and symbols in no order."""
    kind = random.random()
    if kind < 0.03:
        return "".join(random.choices(LETTERS, k=random.randint(3, 10)))
    if kind < 0.09:
        return "".join(random.choices(DIGITS + "+-×÷/().,=", k=random.randint(1, 12)))
    text = _expression(random, depth=random.choice((0, 2, 2)))
    if random.random() < 0.1:
        text = text.replace("(", "((").replace(")", "))")
    if random.random() < 0.9:
        text += "=" + "-" * (random.random() < 0.1) + _number(random)
    start = random.randint(0, max(len(text) - _LONGEST, 0))
    text = text[start : start + _LONGEST]
    if random.random() < 0.1:
        place = random.randint(1, len(text))
        text = text[:place] + random.choice(_FOREIGN) + text[place:]
    return text.replace(".", random.choice("..,"))


def true_sum(random: Random) -> str:
    """A sum or difference of two digits, which is small enough for a network to learn."""
    low, high = sorted(random.choices(range(10), k=2))
    if random.random() < 0.5:
        return f"{high}-{low}={high - low}"
    return "{}+{}={}".format(*random.sample([low, high], 2), low + high)


def random_sum(random: Random) -> str:
    """The question of one true sum, and the answer of another."""
    return true_sum(random).partition("=")[0] + "=" + true_sum(random).partition("=")[2]


def _expression(random: Random, depth: int) -> str:
    text = "-" * (random.random() < 0.04)
    for position in range(random.choice((2, 2, 2, 3))):
        if position:
            text += random.choices(["+", "-", "×", "÷", "/", ":", "*"], (8, 8, 7, 6, 3, 0.4, 0.3))[
                0
            ]
        if depth and random.random() < 0.26:
            inner = _expression(random, depth - 1) if random.random() < 0.8 else _number(random)
            text += f"({inner})" if random.random() < 0.95 else f"[{inner}]"
        else:
            text += _number(random)
    return text


def _number(random: Random) -> str:
    def digits(lengths: tuple[int, ...]) -> str:
        return "".join(random.choices(DIGITS + "01", k=random.choice(lengths)))

    whole = digits((1, 1, 1, 2, 2, 2, 2, 3, 3, 4))
    return f"{whole}.{digits((1, 1, 2, 3))}" if random.random() < 0.2 else whole
