"""Labelled boxes in the formats of labelling tools: COCO, YOLO and Pascal VOC."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from vsa.config import read_yaml
from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.files import read_json, read_text
from vsa.labels.box_files import YOLO_NAMES, voc_objects, yolo_objects
from vsa.labels.coco import CocoFile
from vsa.labels.facts import check_size, check_turns, inspect_images
from vsa.labels.images import ImageFolder, files_under
from vsa.labels.rows import Rows, split_among
from vsa.sheets import spelling

logger = logging.getLogger(__name__)


def read_coco(path: Path, images: Path | None) -> Rows:
    """A box's class is its category, and each of its `attributes` is a column."""
    words = re.split(r"[\W_]+", path.stem)
    # FiftyOne's layout, COCO's own, and CVAT's.
    names = ["images", "data", f"../{words[-1]}", f"../images/{words[-1]}", "../images"]
    if path.parent.name.lower() != "annotations":
        del names[2:]
    homes = (Path(os.path.normpath(path.parent / name)) for name in names)
    folder = ImageFolder(images or next((home for home in homes if home.is_dir()), path.parent))
    coco = CocoFile(path, folder, read_json(path))
    names = coco.image_names
    facts = folder.inspect(names)
    boxes, attributes = coco.objects(names, facts, categories_as="class")
    objects = [{spelling(k): v for k, v in each.items()} for image in attributes for each in image]
    keys = dict.fromkeys(key for each in objects for key in each)
    columns = {k: ["" if each.get(k) is None else str(each[k]) for each in objects] for k in keys}
    if split := split_among(words):
        columns["split"] = [split] * len(objects)
    shares = [rows / (each.size * 2) for rows, each in zip(boxes, facts, strict=True)]
    owners = [name for name, rows in zip(names, boxes, strict=True) for _ in rows]
    return Rows(folder, owners, columns, columns.pop("class", []), np.concatenate(shares))


def read_yolo(names_file: Path) -> Rows:
    """Each image's boxes lie in a .txt file beside it, or in `labels` in place of `images`."""
    root, names = names_file.parent, _yolo_names(names_file)
    root = root.parent if root.name == "labels" else root
    images = files_under(root, IMAGE_SUFFIXES)
    has_keypoints = "kpt_shape" in read_text(names_file)
    owners, classes, boxes, bare = [], [], [], 0
    for image in images:
        relative = image.relative_to(root)
        moved = Path(*("labels" if part == "images" else part for part in relative.parts))
        places = (root / place.with_suffix(".txt") for place in (moved, relative))
        if (path := next((place for place in places if place.is_file()), None)) is None:
            bare += 1
            continue
        for number, box in yolo_objects(path, has_keypoints):
            if number not in names:
                raise UserError(f"{path} has the class {number}, but only {len(names)} are named.")
            owners.append(relative.as_posix())
            classes.append(names[number])
            boxes.append(box)
    if bare:
        logger.info("%s: %d of %d images have no file of boxes.", root, bare, len(images))
    folder = ImageFolder(root)
    check_turns(root, owners, folder.inspect(owners))
    listed, stems = _listed_splits(root), [Path(owner).stem for owner in owners]
    # Splits that number their images alike lie in folders, which then say the same as the lists.
    is_clear = listed and len(set(stems)) == len(set(owners))
    columns = {"split": [listed.get(stem, "") for stem in stems]} if is_clear else {}
    return Rows(folder, owners, columns, classes, np.reshape(boxes, (-1, 4)))


def _listed_splits(folder: Path) -> dict[str, str]:
    """The split of each image's stem, from lists such as train.txt."""
    splits = {}
    for path in sorted(folder.glob("*.txt")):
        for line in read_text(path).splitlines() if (split := split_among([path.stem])) else ():
            name = PureWindowsPath(line.strip())
            splits[name.stem if name.suffix.lower() in IMAGE_SUFFIXES else name.name] = split
    return splits


def _yolo_names(path: Path) -> dict[str, str]:
    names: object
    if path.name in YOLO_NAMES:
        names = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    elif not isinstance(names := read_yaml(path).get("names"), list | dict):
        raise UserError(f"{path} needs `names`, the list of YOLO's classes.")
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return {str(number): str(name) for number, name in numbered}


def read_voc(root: Path, files: Sequence[Path], images: Sequence[Path]) -> Rows:
    """An XML file describes the image of its own name, or else the one that it names."""
    by_stem: dict[str, list[Path]] = {}
    for image in images:
        by_stem.setdefault(image.stem, []).append(image)
    listed = _listed_splits(root / "ImageSets" / "Main")
    owners, classes, boxes, splits = [], [], [], []
    for path in files:
        named, size, found = voc_objects(path)
        if not (fitting := by_stem.get(path.stem) or by_stem.get(named)):
            raise UserError(
                f"{path} has no image under {root}. Give its folder as LABELS.IMAGE_ROOT."
            )
        image = max(fitting, key=lambda each: len(set(each.parents) & set(path.parents)))
        if all(size):
            check_size(path, image.name, size, *inspect_images([image]))
        for name, corners in found:
            owners.append(str(image.relative_to(root) if image.is_relative_to(root) else image))
            classes.append(name)
            boxes.append(corners)
            splits.append(listed.get(path.stem, ""))
    folder = ImageFolder(root)
    check_turns(root, owners, facts := folder.inspect(owners))
    sizes = np.reshape([each.size * 2 for each in facts], (-1, 4))
    columns = {"split": splits} if listed else {}
    return Rows(folder, owners, columns, classes, np.reshape(boxes, (-1, 4)) / sizes)
