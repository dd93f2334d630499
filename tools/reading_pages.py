"""Pictures with known text, which share no code with those that the reader trains on.

Handwritten digits are scans, and are set beside printed signs. Other handwriting comes whole.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

from vsa.data import read_image
from vsa.files import read_text
from vsa_reading.tree import Column, Fraction, Node, Power, Root, Row

FONTS = ("DejaVu Sans", "DejaVu Serif", "STIXGeneral")
PAGE, COLUMNS, ROWS, TOP = (1654, 2339), 3, 10, 170  # A4 at 200 dots an inch
CELL = (PAGE[0] - 80) // COLUMNS, (PAGE[1] - TOP - 30) // ROWS
LABEL_WIDTH, DIGIT, SCAN_SCALE = 75, 30, 0.58  # pixels; pixels; of a table's pictures
_COMMANDS = {r"\times": "×", r"\div": "÷", r"\cdot": "·", r"\leq": "≤", r"\geq": "≥", r"\%": "%"}

Example = tuple[np.ndarray, Row]


class Exercise(NamedTuple):
    kind: str
    rows: list[Row]  # its lines
    label: str
    box: np.ndarray  # on the page


def labelled(table: Path, half: str | None) -> Iterator[Example]:
    """`half` takes every other picture, in the order of their names."""
    rows = sorted(csv.DictReader(io.StringIO(read_text(table))), key=lambda row: row["image"])
    for row in {"odd": rows[::2], "even": rows[1::2], None: rows}[half]:
        yield read_image(table.parent / row["image"]), from_latex(row["text"])


def from_latex(text: str) -> Row:
    tokens = iter(re.findall(r"\\[a-z]+|\\%|\S", text))

    def argument() -> Row:
        next(tokens)
        return row()

    def row() -> Row:
        nodes: list[Node] = []
        while (token := next(tokens, "}")) != "}":
            if token == r"\frac":
                nodes.append(Fraction(argument(), argument()))
            elif token in ("^", r"\sqrt"):
                nodes.append((Power if token == "^" else Root)(argument()))
            else:
                nodes.append(_COMMANDS.get(token, token))
        return tuple(nodes)

    return row()


def worksheet_lines(digits: Any, count: int) -> Iterator[Example]:
    """Small, blurred crops of a printed question with a pencilled answer, between other lines."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        sheet = Image.new("L", (900, 400))
        font = ImageFont.truetype(findfont(str(rng.choice(FONTS))), 56)
        pitch, boxed = int(rng.uniform(75, 130)), rng.random() < 0.25
        for y in (200 - pitch, 200 + pitch, 200):
            text, box = _worksheet_line(sheet, y, font, boxed, digits, rng)
        sheet = sheet.rotate(rng.normal(0, 1), Image.Resampling.BICUBIC, center=(250, 200))
        crop = sheet.crop(tuple(box + rng.uniform(2, 22, 4) * (-1, -1, 1, 1)))
        height = int(rng.uniform(30, 60))
        crop = crop.filter(ImageFilter.GaussianBlur(rng.uniform(0.8, 2.4)))
        small = crop.resize((crop.width * height // crop.height, height))
        yield _photographed(np.asarray(small) / 255, rng), tuple(text)


def _worksheet_line(
    sheet: Image.Image, y: int, font: Any, boxed: bool, digits: Any, rng: np.random.Generator
) -> tuple[str, np.ndarray]:
    a, b, answer = (rng.integers(1, 10 ** rng.integers(1, 4)) for _ in range(3))
    question = f"{a / 10 if rng.random() < 0.2 else a}{rng.choice(list('+−×÷'))}{b}="
    pen, layer = ImageDraw.Draw(sheet), Image.new("L", sheet.size)
    pen.text((60, y), question, 255, font, anchor="lm")
    x = left = int(60 + font.getlength(question) + (22 if boxed else rng.uniform(-8, 25)))
    size, pencil = int(rng.uniform(58, 100)), rng.uniform(0.3, 1)
    for digit in str(answer):
        glyph = _scan(digits, digit, size, rng)
        x0, _, x1, _ = glyph.getbbox() or (0, 0, 1, 0)
        layer.paste(int(255 * pencil), (x - x0, int(y - size / 2 + rng.normal(0, 4))), glyph)
        x += x1 - x0 + int(rng.uniform(-3, 8))
    sheet.paste(ImageChops.lighter(sheet, layer))
    reach = 0.42 * size
    if boxed:
        pen.rectangle((left - 12, y - reach, x := x + 12, y + reach), outline=220, width=2)
    return question.replace("−", "-") + str(answer), np.array([60, y - reach, x, y + reach])


def _scan(digits: Any, digit: str, size: int, rng: np.random.Generator) -> Image.Image:
    scan = Image.fromarray(digits.images[rng.choice(np.flatnonzero(digits.labels == int(digit)))])
    glyph = scan.resize((size * 4 // 5, size), Image.Resampling.BICUBIC)
    return glyph.filter(ImageFilter.MinFilter(3)).point(lambda grey: min(1.5 * grey, 255))


def _photographed(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(H, W) ink from 0 to 1 -> (H, W, 3) as a JPEG of it under uneven light."""
    light = np.linspace(rng.uniform(0.8, 1), rng.uniform(0.8, 1), ink.shape[1])
    light *= rng.uniform(140, 240)
    grey = light * (1 - rng.uniform(0.5, 0.9) * ink) + rng.normal(0, 2.5, ink.shape)
    stream = io.BytesIO()
    tinted = (grey[..., None] * rng.uniform(0.88, 1, 3)).clip(0, 255).astype(np.uint8)
    Image.fromarray(tinted).save(stream, "JPEG", quality=int(rng.uniform(50, 90)))
    return np.array(Image.open(stream))


class Page:
    """Thirty numbered exercises under a name and a date. Half of the composed answers are wrong."""

    def __init__(self, digits: Any, written: list[Example], seed: int) -> None:
        self.digits, self.rng = digits, np.random.default_rng(seed)
        self.font = findfont(str(self.rng.choice(FONTS)))
        self.ink, self.exercises = Image.new("L", PAGE), list[Exercise]()
        room = np.subtract(CELL, (LABEL_WIDTH + 45, 35)) / SCAN_SCALE
        self.written = [each for each in written if (each[0].shape[1::-1] <= room).all()]
        self._print(self.ink, "Name: Sam Taylor", 60, 80)
        self._print(self.ink, f"Date: {self._draw(1, 28)}/{self._draw(1, 12)}/2026", 1000, 80)
        style = str(self.rng.choice(["{})", "{}.", "({})"]))
        kinds = [self._column, self._sum, self._fraction, self._working]
        kinds += [self._column, self._handwriting, self._handwriting] if self.written else []
        for place in range(ROWS * COLUMNS):
            cell, make = Image.new("L", CELL), kinds[self.rng.integers(len(kinds))]
            rows, y = make(cell)
            corner = 50 + CELL[0] * (place % COLUMNS), TOP + CELL[1] * (place // COLUMNS)
            box = np.add(cell.getbbox() or 0, corner * 2)
            self._print(cell, style.format(place + 1), 0, y, 0.85)
            self.ink.paste(255, corner, cell)
            self.exercises.append(Exercise(make.__name__[1:], rows, str(place + 1), box))

    def photograph(self) -> tuple[np.ndarray, list[Exercise]]:
        """On plain, lined or squared paper; tilted, shadowed and blurred."""
        rng, ink = self.rng, np.asarray(self.ink) / 255
        paper, pitch, rules = rng.integers(3), self._draw(40, 62), rng.uniform(0.15, 0.35)
        for axis in range(paper):
            is_rule = np.expand_dims(np.arange(ink.shape[axis]) % pitch < 2, 1 - axis)
            ink = np.maximum(ink, rules * is_rule)
        angle = float(np.clip(rng.normal(0, 3), -6, 6))
        turned = Image.fromarray(np.uint8(255 * ink)).rotate(angle, Image.Resampling.BICUBIC, True)
        ink = np.asarray(turned.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 1.1)))) / 255
        y, x = np.ogrid[: ink.shape[0], : ink.shape[1]]
        shadow = np.clip((x * rng.normal() + y - rng.uniform(600, 2000)) / 150, 0, 1)
        picture = _photographed(1 - (1 - ink) * (1 - rng.uniform(0, 0.45) * shadow), rng)
        turn = np.exp(-1j * np.radians(angle))

        def moved(box: np.ndarray) -> np.ndarray:
            corners = box[[0, 2, 0, 2]] + 1j * box[[1, 1, 3, 3]] - complex(*PAGE) / 2
            corners = corners * turn + complex(*turned.size) / 2
            return np.array([f(part) for f in (min, max) for part in (corners.real, corners.imag)])

        return picture, [each._replace(box=moved(each.box)) for each in self.exercises]

    def _draw(self, least: int, most: int) -> int:
        return int(self.rng.integers(least, most + 1))

    def _answer(self, right: int) -> str:
        """`right`, or with one digit changed."""
        digits = list(str(right))
        if self.rng.random() < 0.5:
            place = self._draw(0, len(digits) - 1)
            digits[place] = str(self.rng.choice([d for d in "123456789" if d != digits[place]]))
        return "".join(digits)

    def _print(self, cell: Image.Image, text: str, x: float, y: float, size: float = 1) -> float:
        font = ImageFont.truetype(self.font, 1.38 * DIGIT * size)
        ImageDraw.Draw(cell).text((x, y), text.replace("-", "−"), 255, font, anchor="lm")
        return x + font.getlength(text.replace("-", "−"))

    def _write(self, cell: Image.Image, text: str, x: float, y: float, size: float = 1.1) -> float:
        for character in text:
            if not character.isdigit():
                x = self._print(cell, character, x + 4, y) + 8
                continue
            glyph = _scan(self.digits, character, 84, self.rng)
            glyph = ImageOps.scale(glyph, size * DIGIT * self.rng.uniform(0.92, 1.08) / 58)
            left, _, right, _ = glyph.getbbox() or (0, 0, 1, 0)
            cell.paste(235, (int(x - left), int(y - glyph.height / 2 + self.rng.normal())), glyph)
            x += right - left + self.rng.uniform(0, 6)
        return x

    def _rule(self, cell: Image.Image, left: float, right: float, y: float) -> None:
        ImageDraw.Draw(cell).line((left, y, right, y + self.rng.normal(0, 1.5)), 235, 2)

    def _handwriting(self, cell: Image.Image) -> tuple[list[Row], float]:
        picture, row = self.written[self.rng.integers(len(self.written))]
        ink = ImageOps.scale(ImageOps.invert(Image.fromarray(picture).convert("L")), SCAN_SCALE)
        cell.paste(ink, (LABEL_WIDTH + 10, 10))
        return [row], 10 + ink.height / 2

    def _sum(self, cell: Image.Image) -> tuple[list[Row], float]:
        a, b, rest = self._draw(11, 99), self._draw(3, 9), self._draw(1, 2)
        question, right = [
            (f"{a}+{b * 7}=", a + b * 7),
            (f"{a}-{b}=", a - b),
            (f"{a}×{b}=", a * b),
            (f"{a * b}÷{b}=", a),
            (f"{a * b + rest}÷{b}=", a),
            (f"{b}0%×{a}0=", a * b),
            (f"{a}×{b}<", a * b + 1),
        ][kind := self._draw(0, 6)]
        answer = self._answer(right) + f"r{rest}" * (kind == 4)
        self._write(cell, answer, self._print(cell, question, LABEL_WIDTH + 10, 60) + 12, 60)
        return [tuple(question + answer)], 60

    def _fraction(self, cell: Image.Image) -> tuple[list[Row], float]:
        a, b, c, d = (self._draw(*span) for span in ((1, 5), (2, 9)) * 2)
        parts = [(a, b), (c, d), (self._answer(a * d + b * c), b * d)]
        x, row = LABEL_WIDTH + 10.0, list[Node]()
        for part, sign in zip(parts, ("+", "=", ""), strict=True):
            put, (top, bottom) = self._print if sign else self._write, map(str, part)
            right = max(put(cell, top, x + 6, 52), put(cell, bottom, x + 6, 110)) + 6
            self._rule(cell, x, right, 80)
            x = self._print(cell, sign, right + 12, 80) + 12
            row += [Fraction(tuple(top), tuple(bottom)), *sign]
        return [tuple(row)], 80

    def _working(self, cell: Image.Image) -> tuple[list[Row], float]:
        a, b, value = self._draw(2, 9), self._draw(1, 30), self._draw(2, 15)
        lines = [f"{a}x+{b}={a * value + b}", f"{a}x={a * value}", f"x={self._answer(value)}"]
        for step, line in enumerate(lines):
            put = self._write if step else self._print
            put(cell, line, LABEL_WIDTH + 10 + 30 * step, 35 + 56 * step)
        return [tuple(line) for line in lines], 35

    def _column(self, cell: Image.Image) -> tuple[list[Row], float]:
        sign, a = str(self.rng.choice(list("+-×"))), self._draw(25, 999)
        b = self._draw(2, 9) if sign == "×" else self._draw(11, a)
        answer = self._answer({"+": a + b, "-": a - b, "×": a * b}[sign])
        put, right = self._write if self.rng.random() < 0.6 else self._print, LABEL_WIDTH + 190
        for number, y, how in ((a, 48, put), (b, 94, put), (answer, 152, self._write)):
            for place, digit in enumerate(str(number)[::-1], 1):
                how(cell, digit, right - 36 * place, y)
        self._print(cell, sign, right - 36 * len(str(a)) - 42, 94)
        self._rule(cell, right - 36 * len(str(a)) - 45, right + 5, 122)
        carry_y = int(self.rng.choice([15, 187]))
        for place in range(1, len(str(a)) if sign != "-" else 0):
            low = a % 10**place
            if carry := (low + b % 10**place if sign == "+" else low * b) // 10**place:
                self._write(cell, str(carry), right - 36 * (place + 1) + 8, carry_y, 0.58)
        return [(Column((str(a), str(b)), sign, answer),)], 48
