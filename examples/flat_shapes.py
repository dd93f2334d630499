"""Writes a small dataset of flat shapes as plain files: python examples/flat_shapes.py FOLDER

It uses nothing of vsa, and shows the files that docs/own-data.md describes.
"""

import argparse
import colorsys
import csv
import json
import math
import random
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw

ATTRIBUTES = {
    "form": ["cross", "diamond", "disc", "star", "triangle"],
    "pattern": ["dotted", "plain", "striped"],
    "tone": ["bright", "dark", "pale"],
}
TONES = {"bright": (0.9, 0.95), "dark": (0.8, 0.45), "pale": (0.3, 1.0)}  # saturation and value
# A relation's phrase, its axis, and the direction along that axis.
RELATIONS = {
    "left": ("left of", 0, -1),
    "right": ("right of", 0, 1),
    "above": ("above", 1, -1),
    "below": ("below", 1, 1),
}
SIDE = 256
MAX_OBJECTS = 15
TIE = 5  # pixels; no question turns on a smaller difference of position
SMOOTHING = 3  # shapes are drawn this many times as large, and then scaled down


@dataclass(frozen=True)
class Shape:
    center: tuple[int, int]
    radius: int
    words: dict[str, str]  # by attribute


def sample_scene(count: int, rng: random.Random) -> list[Shape]:
    shapes: list[Shape] = []
    while len(shapes) < count:
        radius = rng.randint(14, 20)
        x, y = (rng.randint(radius, SIDE - radius) for _ in range(2))
        if all(math.dist((x, y), other.center) > radius + other.radius + 2 for other in shapes):
            words = {name: rng.choice(choices) for name, choices in ATTRIBUTES.items()}
            shapes.append(Shape((x, y), radius, words))
    return shapes


def outline(form: str, turn: float) -> list[tuple[float, float]]:
    """The corners of a form of radius 1, turned by `turn` radians."""
    arm = [(-20, 1.0), (20, 1.0), (45, 0.48)]
    corners = {  # degrees and distance from the centre
        "cross": [
            (quarter + angle, reach) for quarter in range(0, 360, 90) for angle, reach in arm
        ],
        "diamond": [(0, 1.0), (90, 0.75), (180, 1.0), (270, 0.75)],
        "disc": [(angle, 0.9) for angle in range(0, 360, 10)],
        "star": [(36 * corner, 0.5 if corner % 2 else 1.0) for corner in range(10)],
        "triangle": [(0, 1.0), (120, 1.0), (240, 1.0)],
    }[form]
    turned = [(math.radians(angle) + turn, reach) for angle, reach in corners]
    return [(reach * math.sin(angle), -reach * math.cos(angle)) for angle, reach in turned]


def draw_shape(image: Image.Image, shape: Shape, rng: random.Random) -> list[int]:
    """Draws it in a hue that no question mentions, and returns its [x, y, width, height]."""
    side = 2 * shape.radius * SMOOTHING
    red, green, blue = colorsys.hsv_to_rgb(rng.random(), *TONES[shape.words["tone"]])
    sprite = Image.new("RGB", (side, side), (int(255 * red), int(255 * green), int(255 * blue)))
    pen, step = ImageDraw.Draw(sprite), 7 * SMOOTHING
    for y in range(rng.randrange(step), side, step):
        if shape.words["pattern"] == "striped":
            pen.line([(0, y), (side, y)], "black", 2 * SMOOTHING)
        elif shape.words["pattern"] == "dotted":
            for x in range(0, side, step):
                pen.ellipse([x, y, x + 3 * SMOOTHING, y + 3 * SMOOTHING], "black")
    mask = Image.new("L", sprite.size)
    corners = outline(shape.words["form"], rng.uniform(-0.3, 0.3))
    ImageDraw.Draw(mask).polygon(
        [((1 + x) * side / 2, (1 + y) * side / 2) for x, y in corners], 255
    )
    mask = mask.reduce(SMOOTHING)
    left, top = (coordinate - shape.radius for coordinate in shape.center)
    image.paste(sprite.reduce(SMOOTHING), (left, top), mask)
    x0, y0, x1, y1 = mask.getbbox() or (0, 0, 0, 0)
    return [left + x0, top + y0, x1 - x0, y1 - y0]


def describe(
    shapes: list[Shape], rng: random.Random, without: str = "", most_words: int = 3
) -> tuple[str, str, list[Shape]]:
    """A phrase such as "dark star", its plural, and the shapes that it fits."""
    names = [name for name in ("tone", "pattern", "form") if name != without]
    chosen = rng.sample(names, rng.randint(1, min(most_words, len(names))))
    words = {name: rng.choice(ATTRIBUTES[name]) for name in names if name in chosen}
    phrase = " ".join([*words.values(), *([] if "form" in words else ["thing"])])
    plural = phrase + ("es" if phrase.endswith("s") else "s")
    return phrase, plural, [shape for shape in shapes if words.items() <= shape.words.items()]


def ask(kind: str, shapes: list[Shape], rng: random.Random) -> tuple[str, object] | None:
    """A question and its answer, or None if the phrases that were drawn do not suit the scene."""
    attribute = rng.choice(list(ATTRIBUTES))
    phrase, plural, group = describe(shapes, rng, most_words=2)
    if kind == "count":
        return f"How many {plural} are there?", len(group)
    if kind == "exist":
        return f"Is there a {phrase}?", bool(group)
    if kind == "more":
        _, others, rivals = describe(shapes, rng, most_words=2)
        question = f"Are there more {plural} than {others}?"
        return (question, len(group) > len(rivals)) if others != plural else None

    name, _, named = describe(shapes, rng, without=attribute)
    if len(named) != 1:
        return None
    [anchor] = named
    if kind == "query":
        return f"What is the {attribute} of the {name}?", anchor.words[attribute]
    if kind == "same":
        alike = sum(shape.words[attribute] == anchor.words[attribute] for shape in shapes) - 1
        return f"How many other things have the same {attribute} as the {name}?", alike
    preposition, axis, direction = rng.choice(list(RELATIONS.values()))
    gaps = [direction * (s.center[axis] - anchor.center[axis]) for s in group if s is not anchor]
    if not gaps or min(map(abs, gaps)) < TIE:
        return None
    if kind == "count_related":
        return f"How many {plural} are {preposition} the {name}?", sum(gap > 0 for gap in gaps)
    return f"Is there a {phrase} {preposition} the {name}?", max(gaps) > 0


def write_split(root: Path, split: str, scenes: int) -> None:
    """Writes <split>/images, <split>/boxes.json and <split>/questions.csv."""
    rng, folder = random.Random(split), root / split
    (folder / "images").mkdir(parents=True)
    kinds = ["count", "exist", "more", "query", "query", "same", "count_related", "exist_related"]
    images, annotations = [], []
    rows: list[tuple[object, ...]] = [("image", "question", "answer")]
    for index in range(scenes):
        # Lesson 1 needs small scenes, so half of the training scenes are.
        most = 5 if split == "train" and index % 2 else MAX_OBJECTS
        shapes, name = sample_scene(rng.randint(2, most), rng), f"{index:05}.png"
        image = Image.new("RGB", (SIDE, SIDE), (rng.randint(130, 170),) * 3)
        for shape in shapes:
            annotation = {"id": len(annotations) + 1, "image_id": index, "category_id": 1}
            annotation |= {"bbox": draw_shape(image, shape, rng)}
            # Labels are optional, and only evaluation reads them.
            annotations.append(
                annotation | ({} if split == "train" else {"attributes": shape.words})
            )
        image.save(folder / "images" / name, compress_level=1)
        images.append({"id": index, "file_name": name, "width": SIDE, "height": SIDE})
        for kind in 2 * kinds:
            if asked := next(filter(None, (ask(kind, shapes, rng) for _ in range(30))), None):
                question, answer = asked
                rows.append(
                    (name, question, ("no", "yes")[answer] if isinstance(answer, bool) else answer)
                )
    coco = {
        "images": images,
        "annotations": annotations,
        "categories": [{"id": 1, "name": "thing"}],
    }
    (folder / "boxes.json").write_text(json.dumps(coco), encoding="utf-8")
    with (folder / "questions.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a dataset of flat shapes as plain files.")
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--scenes", type=int, default=2000, help="training scenes")
    arguments = parser.parse_args()
    root, scenes = arguments.folder, arguments.scenes
    if root.exists():
        parser.error(f"{root} exists. Remove it, or choose another folder.")
    for split, count in {"train": scenes, "val": scenes // 10, "test": scenes // 5}.items():
        write_split(root, split, max(count, 1))
    concepts = sorted(word for words in ATTRIBUTES.values() for word in words)
    lists = {"attributes": ATTRIBUTES, "concepts": concepts, "relations": RELATIONS}
    lines = [f"{key}: [{', '.join(words)}]\n" for key, words in lists.items()]
    (root / "vocabulary.yaml").write_text("".join(lines), encoding="utf-8")
    print(f"Wrote {root}")


if __name__ == "__main__":
    main()
