"""Scores `vsa read` on pictures with known text: a table of your own, or simulated worksheets.

python tools/benchmark_reading.py --table lines.csv [--half odd] [--run DIR]
python tools/benchmark_reading.py --worksheets 300 [--run DIR] [MNIST.ROOT DIR]
"""

from __future__ import annotations

import argparse
import csv
import io
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from vsa import get_cfg
from vsa.data import build_dataset, read_image
from vsa.files import read_text
from vsa_reading.checking import judge
from vsa_reading.loading import load_reader

FONTS = ("DejaVu Sans", "DejaVu Serif", "STIXGeneral")
Example = tuple[np.ndarray, str]


def labelled(table: Path, half: str | None) -> Iterator[Example]:
    rows = list(csv.DictReader(io.StringIO(read_text(table))))
    for row in {"odd": rows[::2], "even": rows[1::2], None: rows}[half]:
        yield read_image(table.parent / row["image"]), row["text"]


def worksheet_lines(digits: Any, count: int) -> Iterator[Example]:
    """Small, blurred crops of a printed question with a pencilled answer, between other lines.

    They share no code with the reader's training lines.
    """
    rng = np.random.default_rng(0)
    for _ in range(count):
        sheet = Image.new("L", (900, 400))
        font = ImageFont.truetype(findfont(str(rng.choice(FONTS))), 56)
        pitch, boxed = int(rng.uniform(75, 130)), rng.random() < 0.25
        for y in (200 - pitch, 200 + pitch, 200):
            text, box = _exercise(sheet, y, font, boxed, digits, rng)
        sheet = sheet.rotate(rng.normal(0, 1), Image.Resampling.BICUBIC, center=(250, 200))
        crop = sheet.crop(tuple(box + rng.uniform(2, 22, 4) * (-1, -1, 1, 1)))
        yield _photographed(crop, rng), text


def _exercise(
    sheet: Image.Image, y: int, font: Any, boxed: bool, digits: Any, rng: np.random.Generator
) -> tuple[str, np.ndarray]:
    a, b, answer = (rng.integers(1, 10 ** rng.integers(1, 4)) for _ in range(3))
    question = f"{a / 10 if rng.random() < 0.2 else a}{rng.choice(list('+−×÷'))}{b}="
    pen, layer = ImageDraw.Draw(sheet), Image.new("L", sheet.size)
    pen.text((60, y), question, 255, font, anchor="lm")
    x = left = int(60 + font.getlength(question) + (22 if boxed else rng.uniform(-8, 25)))
    size, pencil = int(rng.uniform(58, 100)), rng.uniform(0.3, 1)
    for digit in str(answer):
        scan = Image.fromarray(rng.choice(digits.images[digits.labels == int(digit)]))
        glyph = scan.resize((size * 4 // 5, size), Image.Resampling.BICUBIC)
        glyph = glyph.filter(ImageFilter.MinFilter(3)).point(lambda grey: min(1.5 * grey, 255))
        x0, _, x1, _ = glyph.getbbox() or (0, 0, 1, 0)
        layer.paste(int(255 * pencil), (x - x0, int(y - size / 2 + rng.normal(0, 4))), glyph)
        x += x1 - x0 + int(rng.uniform(-3, 8))
    sheet.paste(ImageChops.lighter(sheet, layer))
    reach = 0.42 * size
    if boxed:
        pen.rectangle((left - 12, y - reach, x := x + 12, y + reach), outline=220, width=2)
    return question.replace("−", "-") + str(answer), np.array([60, y - reach, x, y + reach])


def _photographed(ink: Image.Image, rng: np.random.Generator) -> np.ndarray:
    height = int(rng.uniform(30, 60))
    ink = ink.filter(ImageFilter.GaussianBlur(rng.uniform(0.8, 2.4)))
    small = np.asarray(ink.resize((ink.width * height // ink.height, height))) / 255
    light = np.linspace(rng.uniform(0.8, 1), rng.uniform(0.8, 1), small.shape[1])
    light *= rng.uniform(140, 240)
    grey = light * (1 - rng.uniform(0.5, 0.9) * small) + rng.normal(0, 2.5, small.shape)
    stream = io.BytesIO()
    tinted = (grey[..., None] * rng.uniform(0.88, 1, 3)).clip(0, 255).astype(np.uint8)
    Image.fromarray(tinted).save(stream, "JPEG", quality=int(rng.uniform(50, 90)))
    return np.array(Image.open(stream))


def score(examples: list[Example], run: str | None) -> dict[str, float]:
    read, started = load_reader(run, get_cfg()), time.process_time()
    results = [(judge(read(image)), text) for image, text in examples]
    seconds = time.process_time() - started
    judged = [found["equation"] == text for found, text in results if found["true"] is not None]
    return {
        "lines": len(results),
        "read_exactly": sum(found["equation"] == text for found, text in results),
        "equations": sum("=" in text for _, text in results),
        "verdicts": len(judged),
        "verdicts_on_a_right_reading": sum(judged),
        "cpu_ms_a_line": round(1000 * seconds / len(results), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--table", type=Path, help="a CSV with the columns image and text")
    source.add_argument("--worksheets", type=int, metavar="N", help="simulate N lines")
    parser.add_argument("--half", choices=("odd", "even"), help="those rows of the table only")
    parser.add_argument("--run", help="by default, the shipped reader")
    parser.add_argument("overrides", nargs="*", metavar="KEY VALUE")
    arguments = parser.parse_args()
    if arguments.table:
        examples = labelled(arguments.table, arguments.half)
    else:
        digits = build_dataset(get_cfg(None, arguments.overrides), "mnist_test")
        examples = worksheet_lines(digits, arguments.worksheets)
    print(json.dumps(score(list(examples), arguments.run)))


if __name__ == "__main__":
    main()
