import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

COLORS = {"red": (220, 40, 40), "blue": (40, 40, 220)}
SHAPES = ("circle", "square")
GROUNDS = ((120, 160, 110), (170, 150, 110))


def write_rows(path, rows):
    with Path(path).open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def draw_shapes(folder, train=160, test=80, tie=0.5, ground=0.5, seed=0):
    """`tie` and `ground` are how often a training shape has its usual colour and ground."""
    rng, rows = np.random.default_rng(seed), []
    (folder / "images").mkdir(parents=True)
    for index in range(train + test):
        shape, usual = index % 2, (tie, ground) if index < train else (0.5, 0.5)
        color, place = (shape if rng.random() < chance else 1 - shape for chance in usual)
        noise = rng.normal(0, 8, 3) + rng.normal(0, 12, (32, 32, 3))
        image = Image.fromarray((GROUNDS[place] + noise).clip(0, 255).astype(np.uint8))
        pen, (x, y), side = ImageDraw.Draw(image), rng.integers(4, 10, 2), rng.integers(13, 18)
        (pen.ellipse, pen.rectangle)[shape]([x, y, x + side, y + side], [*COLORS.values()][color])
        image.save(folder / (name := f"images/Shape_{index}.png"))
        split = "train" if index < train else "test"
        rows.append(
            {"image": name, "split": split, "color": [*COLORS][color], "shape": SHAPES[shape]}
        )
    write_rows(folder / "labels.csv", rows)
    return rows


@pytest.fixture(scope="session")
def drawn():
    return draw_shapes


@pytest.fixture(scope="session")
def written():
    return write_rows


@pytest.fixture(scope="session")
def _tied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tied")
    return folder, draw_shapes(folder, tie=0.95)


@pytest.fixture
def tied(_tied, monkeypatch):
    """Works in a folder in which circles are mostly red, and returns the test rows."""
    monkeypatch.chdir(_tied[0])
    return [dict(row) for row in _tied[1] if row["split"] == "test"]
