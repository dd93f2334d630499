"""Teaches a trained learner one new concept from ten objects, and tests it on fresh scenes.

    python tools/benchmark_new_words.py color OUTPUT    the shipped learner learns "orange"
    python tools/benchmark_new_words.py shape OUTPUT    a learner of flat shapes learns "star"

Each example is one object of a scene, and one question. Nothing is said of the other objects.
"""

import argparse
import csv
import json
import random
import runpy
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import vsa
from vsa_clevr.rendering import COLORS, sample_lamps
from vsa_clevr.sampling import sample_scene

MIRROR = ("NSCL.CROP_CNN.MIRROR", True)  # no concept here changes in a mirror
EXAMPLES, TEST_SCENES, BASE_SCENES = 10, 200, 1000
FLAT = runpy.run_path(str(Path(__file__).parents[1] / "examples/flat_shapes.py"))
FLAT["ATTRIBUTES"]["form"].remove("star")


class Scene(NamedTuple):
    image: np.ndarray
    boxes: np.ndarray
    objects: list[dict[str, str]]  # attribute -> concept


def solids(seed: int) -> Scene:
    rng, palette = np.random.default_rng(seed), {**COLORS, "orange": (255, 110, 10)}
    condition = dict.fromkeys(("cube", "sphere", "cylinder"), tuple(palette))
    scene, stage = sample_scene(rng, int(rng.integers(4, 9)), condition, palette=palette)
    names = ("size", "color", "material", "shape")
    objects = [{name: item[name] for name in names} for item in scene["objects"]]
    boxes = np.array([item["bbox"] for item in scene["objects"]])
    return Scene(stage.render(sample_lamps(rng)), boxes, objects)


def flat_shapes(seed: int) -> Scene:
    rng = random.Random(seed)
    shapes = FLAT["sample_scene"](rng.randint(4, 8), rng)
    shapes[0].words["form"] = "star"
    image = Image.new("RGB", (FLAT["SIDE"],) * 2, (rng.randint(130, 170),) * 3)
    boxes = np.array([FLAT["draw_shape"](image, shape, rng) for shape in shapes])
    boxes[:, 2:] += boxes[:, :2]
    return Scene(np.asarray(image), boxes, [shape.words for shape in shapes])


def write_examples(
    folder: Path, draw: Callable[[int], Scene], attribute: str, word: str, seed: int
) -> None:
    """Scenes with one object of the new concept, which its other concepts pick out."""
    (folder / "train/images").mkdir(parents=True)
    rows: list[tuple[str, str, str]] = []
    images, annotations = [], []
    for scene in map(draw, range(1000 * (seed + 1), 1000 * (seed + 2))):
        names = [" ".join(c for a, c in item.items() if a != attribute) for item in scene.objects]
        new = [n for n, item in zip(names, scene.objects, strict=True) if item[attribute] == word]
        if len(new) != 1 or names.count(new[0]) != 1:
            continue
        name, (height, width) = f"{len(rows)}.png", scene.image.shape[:2]
        Image.fromarray(scene.image).save(folder / "train/images" / name)
        images.append({"id": len(rows), "file_name": name, "width": width, "height": height})
        for x0, y0, x1, y1 in scene.boxes.tolist():
            annotations.append({"image_id": len(rows), "bbox": [x0, y0, x1 - x0, y1 - y0]})
        rows.append((name, f"What {attribute} is the {new[0]} thing?", word))
        if len(rows) == EXAMPLES:
            break
    (folder / "train/boxes.json").write_text(
        json.dumps({"images": images, "annotations": annotations})
    )
    with (folder / "train/questions.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("image", "question", "answer"), *rows])


def accuracies(run: str | Path, scenes: list[Scene], attribute: str, word: str) -> list[float]:
    """Of the new concept's objects, the share given it; of the others, the share wholly right."""
    predictor = vsa.Predictor(run)
    new, rest = [], []
    for image, boxes, objects in scenes:
        for found, truth in zip(predictor.describe(image, boxes).objects, objects, strict=True):
            if truth[attribute] == word:
                new.append(found.concepts[attribute] == word)
            else:
                rest.append(found.concepts == truth)
    return [100 * float(np.mean(hits)) for hits in (new, rest)]


def train_without_stars(output: Path) -> Path:
    if not (output / "base/model_final.pth").exists():
        data = output / "base_data"
        FLAT["write_split"](data, "train", BASE_SCENES)
        concepts = [word for words in FLAT["ATTRIBUTES"].values() for word in words]
        lists = {"attributes": [*FLAT["ATTRIBUTES"]], "relations": [*FLAT["RELATIONS"]]}
        (data / "vocabulary.yaml").write_text(json.dumps(lists | {"concepts": concepts}))
        keys = ["FILES.ROOT", data, "DATASETS.VAL", [], "DATASETS.TEST", [], "TEST.EVAL_PERIOD", 0]
        vsa.train(vsa.get_cfg("files/base.yaml", [*keys, *MIRROR, "OUTPUT_DIR", output / "base"]))
    return output / "base"


def main() -> None:
    parser = argparse.ArgumentParser(description="Teach a learner a new color or a new shape.")
    parser.add_argument("kind", choices=("color", "shape"))
    parser.add_argument("output", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="of the examples")
    parser.add_argument("--set", nargs="*", default=[], metavar="KEY VALUE", help="config changes")
    arguments = parser.parse_args()
    is_color, output = arguments.kind == "color", arguments.output
    draw, attribute, word = (
        (solids, "color", "orange") if is_color else (flat_shapes, "form", "star")
    )
    base = "shipped://learner.pth" if is_color else train_without_stars(output)
    first = 10**6 + 1000 * arguments.seeds[0]  # beyond the seeds of any example
    scenes = [*map(draw, range(first, first + TEST_SCENES))]
    _, before = accuracies(base, scenes, attribute, word)
    for seed in arguments.seeds:
        folder, words = output / f"{word}_{seed}", vsa.Predictor(base).learner.vocabulary.to_dict()
        write_examples(folder, draw, attribute, word, seed)
        words["concepts"].append(word)
        (folder / "vocabulary.yaml").write_text(json.dumps(words))
        keys = ["FILES.ROOT", folder, "MODEL.WEIGHTS", base, "OUTPUT_DIR", folder / "run"]
        start = time.process_time()
        vsa.train(
            vsa.get_cfg("files/new_words.yaml", [*keys, *MIRROR, "SEED", seed, *arguments.set])
        )
        seconds = time.process_time() - start
        new, after = accuracies(folder / "run", scenes, attribute, word)
        print(
            f"{word}, seed {seed}: {new:.1f}% right; other objects {before:.1f}% before and "
            f"{after:.1f}% after; {seconds:.0f} CPU-seconds"
        )


if __name__ == "__main__":
    main()
