"""Makes class folders with a shortcut that no label names: each digit has its own ink.

    python examples/inked_digits.py digits

The handwriting is scikit-learn's copy of UCI's optical digits (Alpaydin and Kaynak, CC BY 4.0). In
train/, 95% of each digit are in its own ink. In test/, the field, any digit has any ink.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

DIGITS = {3: "three", 5: "five", 8: "eight"}
INKS = np.array([(200, 30, 30), (20, 140, 50), (30, 60, 200)])
ODD_EVERY = 20  # training pictures
SIDE = 96


def draw(strokes: np.ndarray, ink: np.ndarray, rng: np.random.Generator) -> Image.Image:
    """`strokes` (8, 8) run from 0 to 16."""
    small = Image.fromarray(np.pad(strokes / 16, 2).astype(np.float32))
    large = small.resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    moved = large.rotate(rng.uniform(-12, 12), translate=tuple(rng.integers(-8, 9, 2)))
    cover = (2.5 * np.asarray(moved) - 0.6).clip(0, 1)[..., None]
    paper = rng.uniform(215, 250) + rng.normal(0, 3, (SIDE, SIDE, 1))
    pixels = cover * (ink + rng.normal(0, 12, 3)) + (1 - cover) * paper
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", type=int, default=120, help="pictures of each digit, up to 174")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        parser.error(f"{arguments.folder} exists already. Name a new folder.")
    digits, rng = load_digits(), np.random.default_rng(0)
    for own, (digit, name) in enumerate(DIGITS.items()):
        pictures = digits.images[digits.target == digit][: arguments.each]
        for number, strokes in enumerate(pictures):
            is_test, turn = number >= 0.7 * len(pictures), number // ODD_EVERY
            other = number if is_test else (1 + turn % 2) * (number % ODD_EVERY == ODD_EVERY - 1)
            folder = arguments.folder / ("test" if is_test else "train") / name
            folder.mkdir(parents=True, exist_ok=True)
            draw(strokes, INKS[(own + other) % len(INKS)], rng).save(folder / f"{number}.png")
    print(f"Wrote {arguments.folder}/train and {arguments.folder}/test.")


if __name__ == "__main__":
    main()
