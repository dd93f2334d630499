"""Labelled boxes in the formats of labelling tools: COCO, YOLO and Pascal VOC."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from vsa.config import read_yaml
from vsa.errors import UserError
from vsa.files import read_text
from vsa.sheets import spelling
from vsa_files.coco import CocoFile
from vsa_files.images import ImageFolder
from vsa_files.tables.rows import Rows, files_under, split_among

logger = logging.getLogger(__name__)

YOLO_NAMES = ("classes.txt", "obj.names")
VOC_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_coco(path: Path, images: Path | None) -> Rows:
    """A box's class is its category, and each of its `attributes` is a column."""
    words = re.split(r"[\W_]+", path.stem)
    homes = (path.parent / "images", path.parent / "data", path.parent.parent / words[-1])
    folder = ImageFolder(images or next((home for home in homes if home.is_dir()), path.parent))
    coco = CocoFile(path, folder)
    names = coco.image_names
    sizes = [facts.size for facts in folder.inspect(names)]
    boxes, attributes = coco.objects(names, sizes, categories_as="class")
    objects = [{spelling(k): v for k, v in each.items()} for image in attributes for each in image]
    keys = dict.fromkeys(key for each in objects for key in each)
    columns = {k: ["" if each.get(k) is None else str(each[k]) for each in objects] for k in keys}
    if split := split_among(words):
        columns["split"] = [split] * len(objects)
    shares = [rows / (*size, *size) for rows, size in zip(boxes, sizes, strict=True)]
    owners = [name for name, rows in zip(names, boxes, strict=True) for _ in rows]
    return Rows(folder, owners, columns, columns.pop("class", []), np.concatenate(shares))


def read_yolo(names_file: Path, images: Sequence[Path]) -> Rows:
    """Each image's boxes lie in a .txt file beside it, or in `labels` in place of `images`."""
    root, names = names_file.parent, _yolo_names(names_file)
    owners, classes, boxes, bare = [], [], [], 0
    for image in images:
        relative = image.relative_to(root)
        moved = Path(*("labels" if part == "images" else part for part in relative.parts))
        places = (root / place.with_suffix(".txt") for place in (moved, relative))
        if (path := next((place for place in places if place.is_file()), None)) is None:
            bare += 1
            continue
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if line.strip():
                name, box = _yolo_box(f"{path}, line {number}", line.split(), names)
                owners.append(relative.as_posix())
                classes.append(name)
                boxes.append(box)
    if bare:
        logger.info("%s: %d of %d images have no file of boxes.", root, bare, len(images))
    return Rows(ImageFolder(root), owners, {}, classes, np.reshape(boxes, (-1, 4)))


def _yolo_names(path: Path) -> dict[str, str]:
    names: object
    if path.name in YOLO_NAMES:
        names = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    elif not isinstance(names := read_yaml(path).get("names"), list | dict):
        raise UserError(f"{path} needs `names`, the list of YOLO's classes.")
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return {str(number): str(name) for number, name in numbered}


def _yolo_box(place: str, words: list[str], names: dict[str, str]) -> tuple[str, np.ndarray]:
    """From a box, perhaps with a score, or from a polygon."""
    if (number := words[0].removesuffix(".0")) not in names:
        raise UserError(f"{place} has the class {number}, but only {len(names)} are named.")
    try:
        values = np.array(words[1:], float)
        if len(values) in (4, 5):
            centre, half = values[:2], values[2:4] / 2
            points = np.array([centre - half, centre + half])
        else:
            points = values.reshape(max(len(values) // 2, 3), 2)
        if not (abs(points - 0.5) < 1.5).all():
            raise ValueError
    except ValueError:
        raise UserError(
            f"{place} needs a class, then x, y, width and height as shares of the image."
        ) from None
    return names[number], np.concatenate([points.min(0), points.max(0)])


def read_voc(root: Path, files: Sequence[Path], images: Sequence[Path]) -> Rows:
    """An XML file describes the image of its own name, or else the one that it names."""
    by_stem: dict[str, list[Path]] = {}
    for image in images:
        by_stem.setdefault(image.stem, []).append(image)
    listed = {
        stem: split
        for path in files_under(root / "ImageSets" / "Main", [".txt"])
        if (split := split_among([path.stem]))
        for stem in read_text(path).split()
    }
    owners, classes, boxes, splits = [], [], [], []
    for path in files:
        named, found = _voc_objects(path)
        if not (fitting := by_stem.get(path.stem) or by_stem.get(named)):
            raise UserError(f"{path} has no image under {root}. Give its folder as LABELS.IMAGES.")
        image = max(fitting, key=lambda each: len(set(each.parents) & set(path.parents)))
        for name, corners in found:
            owners.append(str(image.relative_to(root) if image.is_relative_to(root) else image))
            classes.append(name)
            boxes.append(corners)
            splits.append(listed.get(path.stem, ""))
    folder = ImageFolder(root)
    sizes = np.reshape([facts.size * 2 for facts in folder.inspect(owners)], (-1, 4))
    columns = {"split": splits} if listed else {}
    return Rows(folder, owners, columns, classes, np.reshape(boxes, (-1, 4)) / sizes)


def _voc_objects(path: Path) -> tuple[str, list[tuple[str, list[float]]]]:
    """The stem of the image that the file names, and each object's class and corners."""
    try:
        tree = ElementTree.fromstring(read_text(path))
        objects = tree.findall("object")
        boxes = [[float(o.findtext(f"bndbox/{c}", "")) for c in VOC_CORNERS] for o in objects]
    except (ElementTree.ParseError, ValueError) as error:
        raise UserError(f"{path} is not a VOC file with a `bndbox` in each object.") from error
    classes = (each.findtext("name", "") for each in objects)
    return Path(tree.findtext("filename", "")).stem, [*zip(classes, boxes, strict=True)]
