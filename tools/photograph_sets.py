"""Lays out the photographs that `fetch_data.py` downloads, each set with its table of splits."""

import csv
import random
import shutil
from collections.abc import Iterable
from itertools import product
from pathlib import Path

ANIMALS = {"dog": "photo", "elephant": "cartoon", "giraffe": "art_painting", "horse": "sketch"}
SHOP = {  # each kind, and the colours in which training has it
    "Belts": ("Blue", "White"),
    "Flats": ("Blue", "Brown"),
    "Sandals": ("Black", "White"),
    "Sports Shoes": ("Blue", "Brown"),
    "Sunglasses": ("Black", "Brown"),
    "Watches": ("Black", "Brown"),
}


def cards(unpacked: Path, target: Path) -> None:
    """The phone's photographs train, with every seventh for val. The other camera's test."""
    [folder] = unpacked.glob("*/data/train-v2/labelled")
    paths = sorted(shutil.copytree(folder, target / "labelled").glob("*/*.jpg"))
    photos = {path: path.stem.rsplit("_", 2)[0] for path in paths}
    val = sorted({photo for photo in photos.values() if not photo.startswith("DSC")})[3::7]
    rows = (
        [
            path.relative_to(target).as_posix(),
            "test" if photo.startswith("DSC") else "val" if photo in val else "train",
            *path.parent.name.removesuffix("s").split("-"),
            photo,
        ]
        for path, photo in photos.items()
    )
    _write(target, ["image", "split", "number", "color", "shading", "shape", "photo"], rows)


def chess(unpacked: Path, target: Path) -> None:
    [folder] = unpacked.glob("*/chess-pieces-2")
    folder.rename(target)


def styles(unpacked: Path, target: Path) -> None:
    """`biased` trains on 130 of each animal in its own style and 2 in each other; `fair` on 34."""
    rows = []
    for animal, style in product(ANIMALS, ANIMALS.values()):
        paths = sorted(unpacked.glob(f"*/PACS/{style}/{animal}/*"))
        random.Random(0).shuffle(paths)
        ends = {"biased": 50 + (130 if ANIMALS[animal] == style else 2), "fair": 50 + 34}
        for place, path in enumerate(paths[: max(ends.values())]):
            splits = ["test" if place < 50 else "train" * (place < end) for end in ends.values()]
            rows.append([_take(path, target, f"{style}-{animal}-"), animal, style, *splits])
    _write(target, ["image", "label", "style", "biased", "fair"], rows)


def shop(unpacked: Path, target: Path) -> None:
    """Up to 100 pictures of each combination that training has, and 30 of each other."""
    with (unpacked / "styles.csv").open(encoding="utf-8", newline="") as table:
        articles = [*csv.DictReader(table)]
    random.Random(0).shuffle(articles)
    rows = []
    for kind, color in product(SHOP, ("Black", "Blue", "Brown", "White")):
        ids = (a["id"] for a in articles if (a["articleType"], a["baseColour"]) == (kind, color))
        paths = [path for id in ids if (path := unpacked / f"images/{id}.jpg").exists()]
        seen = color in SHOP[kind]
        splits = (["train"] * 6 + ["val"] + ["test"] * 3) * 10 if seen else ["test"] * 30
        for path, split in zip(paths, splits, strict=False):
            rows.append([_take(path, target), kind, color, split, str(int(seen))])
    _write(target, ["image", "kind", "color", "split", "seen"], rows)


def _take(path: Path, target: Path, prefix: str = "") -> str:
    (target / "images").mkdir(parents=True, exist_ok=True)
    path.rename(target / "images" / f"{prefix}{path.name}")
    return f"images/{prefix}{path.name}"


def _write(target: Path, header: list[str], rows: Iterable[list[str]]) -> None:
    with (target / "labels.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([header, *rows])
