"""Tells what kind of labels `LABELS.FILE` is, and reads them."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vsa.config import CfgNode, require
from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.files import local_path, read_json, read_text
from vsa.labels import tools
from vsa.labels.coco import CocoFile
from vsa.labels.images import ImageFolder, files_under, warn_of_skipped
from vsa.labels.layout import listed_splits, split_of_file
from vsa.labels.rows import FOLDER, IGNORED, Mark, Rows, name_from
from vsa.labels.sheet import CELEBA_LABELS, read_pairs, read_sheet
from vsa.labels.voc import read_voc
from vsa.labels.yolo import YOLO_NAMES, YOLO_SETTINGS, read_yolo
from vsa.sheets import spelling

logger = logging.getLogger(__name__)

PLAIN_TABLES = ("metadata.csv", "metadata.jsonl", "labels.csv")
TABLES = (*PLAIN_TABLES, "_classes.csv", "_annotations.csv")
LABEL_SUFFIXES = (".csv", ".jsonl", ".json", ".xml", ".yaml", ".yml", ".txt", ".names")
BESIDE_INSTANCES = ("person_keypoints", "stuff", "panoptic")  # COCO's files about the same images


def read_rows(keys: CfgNode) -> Rows:
    """`keys` is the node `LABELS`."""
    require(bool(keys.FILE), "LABELS.FILE", "a table of labels, or a folder of labelled images")
    path, images = (_existing(keys, key) for key in ("FILE", "IMAGE_ROOT"))
    assert path is not None
    if path.is_dir():
        return _read_folder(path, images, keys)
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml") or path.name in YOLO_NAMES:
        return read_yolo(path, keys)
    if suffix in (".json", ".xml") and (rows := _read_export(path, images, keys)):
        return rows
    if suffix == ".xml":
        raise UserError(f"{path} describes one image. Give the folder of all of them instead.")
    return read_sheet(path, images, keys)


def _read_folder(root: Path, images: Path | None, keys: CfgNode) -> Rows:
    found = files_under(root, ("",))
    pictures = [path for path in found if path.suffix.lower() in IMAGE_SUFFIXES]
    others = [path for path in found if path.suffix.lower() in LABEL_SUFFIXES]
    warn_of_skipped(root, found)
    if tables := _tables(root, others, keys):
        parts = [read_sheet(path, images, keys) for path in tables]
        return Rows.joined(root, [*map(_with_split, parts, tables, [keys] * len(parts))])
    if names := [path for path in others if path.parent == root and _names_classes(path)]:
        first = min(names, key=lambda path: keys.VERSION > 1 and path.name in YOLO_NAMES)
        # Other datasets have a classes.txt too, but no boxes.
        if (listed := read_yolo(first, keys)).images or first.name not in YOLO_NAMES:
            return listed
    names = [path for path in others if path.name in YOLO_NAMES]  # as labelImg leaves them
    if (listed := Rows.joined(root, [read_yolo(path, keys) for path in names])).images:
        return listed
    exports = [path for path in others if path.suffix.lower() in (".json", ".xml")]
    if keys.VERSION > 1 and any(path.name.startswith("instances") for path in exports):
        exports = [path for path in exports if not path.name.startswith(BESIDE_INSTANCES)]
    if parts := [rows for path in exports if (rows := _read_export(path, images, keys))]:
        return _each_object_once(root, parts) if keys.VERSION > 1 else Rows.joined(root, parts)
    if vocs := [path for path in others if path.suffix == ".xml"]:
        pictures = files_under(images, IMAGE_SUFFIXES) if images else pictures
        return read_voc(root, vocs, pictures, keys)
    return _class_folders(root, pictures, others if keys.VERSION > 1 else [], keys)


def _tables(root: Path, files: Sequence[Path], keys: CfgNode) -> list[Path]:
    """Those of well-known names, or else such as Kaggle's train.csv and test.csv."""
    tables = [path for path in files if path.name in (TABLES if keys.VERSION > 1 else PLAIN_TABLES)]
    if tables or keys.VERSION == 1:
        return tables
    if celeba := [path for path in files if path.stem == CELEBA_LABELS]:
        return celeba[:1]
    top = [path for path in files if path.parent == root and path.suffix == ".csv"]
    named = [path for path in top if split_of_file(path, keys) and "submission" not in path.stem]
    return named if any(split_of_file(path, keys) == "train" for path in named) else []


def _with_split(rows: Rows, path: Path, keys: CfgNode) -> Rows:
    if split := split_of_file(path, keys):
        rows.columns.setdefault("split", [split] * len(rows.images))
    return rows


def _names_classes(path: Path) -> bool:
    if path.suffix in (".yaml", ".yml"):
        return path.name in YOLO_SETTINGS or bool(re.search("^names:", read_text(path), re.M))
    return path.name in YOLO_NAMES


def _read_export(path: Path, images: Path | None, keys: CfgNode) -> Rows | None:
    """What COCO, CVAT, Label Studio or LabelMe wrote; or None for any other file."""
    folder = ImageFolder(images or path.parent)
    if path.suffix.lower() == ".xml":
        if not tools.is_cvat(path):
            return None
        return _with_split(Rows.of_marks(path, folder, tools.cvat_marks(path, folder)), path, keys)
    content = read_json(path)
    if tools.is_label_studio(content):
        return Rows.of_marks(path, folder, tools.label_studio_marks(path, content, folder), True)
    if tools.is_labelme(content):
        return Rows.of_marks(path, folder, tools.labelme_marks(path, content, folder))
    if isinstance(content, dict) and "annotations" in content:
        if path.name.startswith("captions") and path != local_path(keys.FILE).absolute():
            return None
        return _with_split(_read_coco(path, content, images, keys), path, keys)
    return None


def _read_coco(path: Path, content: Any, images: Path | None, keys: CfgNode) -> Rows:
    """A box's class is its category, and each of its `attributes` is a column."""
    last = re.split(r"[\W_]+", path.stem)[-1]
    # FiftyOne's layout, COCO's own, and CVAT's.
    names = ["images", "data", f"../{last}", f"../images/{last}", "../images"]
    if path.parent.name.lower() != "annotations":
        del names[2:]
    homes = (Path(os.path.normpath(path.parent / name)) for name in names)
    folder = ImageFolder(images or next((home for home in homes if home.is_dir()), path.parent))
    coco = CocoFile(path, folder, content, keys.VERSION)
    names = coco.image_names
    facts = folder.inspect(names)
    boxes, attributes = coco.objects(names, facts, categories_as="class")
    marks = []
    for name, each, found, labels, crowds in zip(
        names, facts, boxes, attributes, coco.crowds(names), strict=True
    ):
        for box, written in zip(found / (each.size * 2), labels, strict=True):
            fields = {spelling(key): value for key, value in written.items()}
            marks.append(Mark(name, fields.pop("class"), box, fields))
        marks += [Mark(name, "", box, {IGNORED: "crowd"}) for box in crowds / (each.size * 2)]
    return Rows.of_marks(path, folder, marks, in_shares=True)


def _each_object_once(root: Path, parts: Sequence[Rows]) -> Rows:
    """A box that two files hold counts once, unless they put it in different splits."""
    parts = sorted((part for part in parts if part.images), key=lambda p: "split" not in p.columns)
    rows, seen, kept = Rows.joined(root, parts), dict[Any, int](), []
    if rows.boxes is None:
        return rows
    numbers = [n for n, part in enumerate(parts) if part.boxes is not None for _ in part.images]
    splits = rows.columns.get("split", [""] * len(numbers))
    for image, box, number, split in zip(rows.images, rows.boxes, numbers, splits, strict=True):
        first = seen.setdefault((image, *np.round(box, 4)), number)
        kept.append(first == number or bool(split and split != parts[first].columns["split"][0]))
    if repeats := kept.count(False):
        logger.info("%s: %d boxes are in two files, and are read once.", root, repeats)
    return rows.select(kept)


def _class_folders(
    root: Path, pictures: Sequence[Path], others: Sequence[Path], keys: CfgNode
) -> Rows:
    """With what the lists beside them say: Food-101's, CUB's and Tiny ImageNet's."""
    rows = Rows(ImageFolder(root), [name_from(root, path) for path in pictures])
    texts = [p for p in others if p.suffix == ".txt" and len(p.relative_to(root).parts) <= 2]
    captions = {path.with_suffix(".txt") for path in pictures} if texts else set()
    texts = [path for path in texts if path not in captions]
    beside = {path.name: path for path in texts}
    if path := beside.get("val_annotations.txt"):
        home, classes = name_from(root, path.parent / "images"), read_pairs(path)
        rows.columns[FOLDER] = [classes.get(n.removeprefix(f"{home}/"), "") for n in rows.images]
        return rows
    lists = [(split_of_file(path, keys), path) for path in texts]
    if len(training := [path for split, path in lists if split == "train"]) > 2:
        raise UserError(
            f"{root} has several lists of training images, such as {training[0].name} and "
            f"{training[1].name}. Keep one set of lists, or write a table with a split column."
        )
    splits = listed_splits(lists, rows.images)
    if beside.keys() >= {"images.txt", "train_test_split.txt"}:
        names, trains = (read_pairs(beside[n]) for n in ("images.txt", "train_test_split.txt"))
        images = beside["images.txt"].parent / "images"
        splits = {
            name_from(root, images / name): "train" if trains.get(number) == "1" else "test"
            for number, name in names.items()
        }
    if splits:
        rows.columns["split"] = [splits.get(name, "") for name in rows.images]
    return rows


def _existing(keys: CfgNode, key: str) -> Path | None:
    path = local_path(keys[key]).absolute() if keys[key] else None
    if path is not None and not path.exists():
        raise UserError(f"LABELS.{key}: {path} does not exist.")
    return path
