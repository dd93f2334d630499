"""The printed part of an audit's pictures, for each kind of exercise."""

from __future__ import annotations

import numpy as np
from PIL import ImageDraw, ImageFont

KINDS = ("sums", "fractions", "algebra")
DENOMINATORS = (11, 13, 17, 19, 23, 29)  # primes, so that no answer can be simplified
LINE_HEIGHT = 96
FRACTION_WIDTH, SIGN_WIDTH = 84, 64


def questions(
    kind: str, results: tuple[int, ...], unused: set[str], rng: np.random.Generator
) -> list[str]:
    """A question for each of `results`, with no digit of `unused` for a reader to copy."""

    def choose(texts: list[str]) -> str:
        return str(rng.choice([text for text in texts if not unused & set(text)]))

    digits = range(1, 10)
    if kind == "algebra":
        return [
            choose(
                [f"x + {a} = {x + a}" for a in digits] + [f"x − {a} = {x - a}" for a in range(1, x)]
            )
            for x in results
        ]
    below = f"/{choose([*map(str, DENOMINATORS)])}" if kind == "fractions" else ""
    sums = [(f"{a}{below} + {b}{below}", a + b) for a in digits for b in digits]
    sums += [(f"{a}{below} − {b}{below}", a - b) for a in digits for b in digits]
    return [choose([text for text, value in sums if value == result]) for result in results]


def layout(kind: str) -> tuple[tuple[int, int], tuple[int, int]]:
    """The picture's size, and the top left corner of its answer."""
    return {
        "sums": ((320, LINE_HEIGHT), (226, 12)),
        "fractions": ((416, 2 * LINE_HEIGHT), (318, 16)),
        "algebra": ((352, 2 * LINE_HEIGHT), (126, LINE_HEIGHT + 12)),
    }[kind]


def draw_question(
    pen: ImageDraw.ImageDraw, kind: str, question: str, font: ImageFont.FreeTypeFont
) -> None:
    end, middle = layout(kind)[1][0] - 2, LINE_HEIGHT // 2
    if kind == "sums":
        pen.text((end, middle), f"{question} =", "black", font, "rm")
    elif kind == "algebra":
        pen.text((24, middle), question, "black", font, "lm")
        pen.text((end, LINE_HEIGHT + middle), "x =", "black", font, "rm")
    else:
        first, sign, second = question.split()
        answer = "/" + first.partition("/")[2]
        for place, (fraction, after) in enumerate(((first, sign), (second, "="), (answer, ""))):
            left = 16 + place * (FRACTION_WIDTH + SIGN_WIDTH)
            right, centre = left + FRACTION_WIDTH, left + FRACTION_WIDTH // 2
            for number, offset in zip(fraction.split("/"), (-38, 40), strict=True):
                pen.text((centre, LINE_HEIGHT + offset), number, "black", font, "mm")
            pen.line((left, LINE_HEIGHT, right, LINE_HEIGHT), "black", 4)
            pen.text((right + SIGN_WIDTH // 2, LINE_HEIGHT - 3), after, "black", font, "mm")
