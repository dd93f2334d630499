"""Boxes in YOLO's and Pascal VOC's files, and any of the three formats as a `CocoFile`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.files import read_json, read_text
from vsa.labels.coco import CocoFile
from vsa.labels.images import ImageFolder, files_under

VOC_CORNERS = ("xmin", "ymin", "xmax", "ymax")
YOLO_NAMES = ("classes.txt", "obj.names")

Object = tuple[str, Sequence[float]]  # a class, and (x0, y0, x1, y1)


def read_box_file(path: Path, folder: ImageFolder) -> CocoFile:
    """A COCO file, or one file or a folder of YOLO's or VOC's, each named as its image is."""
    if path.is_dir():
        files = [
            each for each in files_under(path, (".xml", ".txt")) if each.name not in YOLO_NAMES
        ]
    elif path.suffix.lower() in (".xml", ".txt"):
        files = [path]
    else:
        return CocoFile(path, folder, read_json(path))
    root = path if path.is_dir() else path.parent
    by_stem = {file.relative_to(root).with_suffix(""): file for file in files}
    images, annotations = [], []
    for image in files_under(folder.path, IMAGE_SUFFIXES):
        name = image.relative_to(folder.path)
        entry: dict[str, Any] = {"id": str(name), "file_name": name.as_posix()}
        images.append(entry)
        # Both formats leave out the file of an image that has no objects.
        if not (file := by_stem.get(name.with_suffix("")) or by_stem.get(Path(name.stem))):
            continue
        if file.suffix.lower() == ".xml":
            _, (entry["width"], entry["height"]), objects = voc_objects(file)
        else:
            scale = folder.inspect([name.as_posix()])[0].size * 2
            objects = [(kind, np.multiply(box, scale).tolist()) for kind, box in yolo_objects(file)]
        for _, (x0, y0, x1, y1) in objects:
            annotations.append({"image_id": str(name), "bbox": [x0, y0, x1 - x0, y1 - y0]})
    if not annotations:
        raise UserError(f"{path} has no YOLO or VOC boxes for an image in {folder.path}.")
    return CocoFile(path, folder, {"images": images, "annotations": annotations})


def yolo_objects(path: Path, has_keypoints: bool = False) -> list[Object]:
    """A class is its number, and a box is in shares of the image."""
    width = 5 if has_keypoints else None
    lines = enumerate((line.split()[:width] for line in read_text(path).splitlines()), 1)
    return [
        (words[0].removesuffix(".0"), _yolo_box(f"{path}, line {number}", words).tolist())
        for number, words in lines
        if words
    ]


def _yolo_box(place: str, words: list[str]) -> np.ndarray:
    """From a box, perhaps with a score, or from a polygon."""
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
    return np.concatenate([points.min(0), points.max(0)])


def voc_objects(path: Path) -> tuple[str, list[float], list[Object]]:
    """The stem of the image that the file names, its size (0 if not given), and its objects."""
    try:
        tree = ElementTree.fromstring(read_text(path))
        size = [float(tree.findtext(f"size/{side}") or 0) for side in ("width", "height")]
        objects = tree.findall("object")
        boxes = [[float(o.findtext(f"bndbox/{c}", "")) for c in VOC_CORNERS] for o in objects]
    except (ElementTree.ParseError, ValueError) as error:
        raise UserError(f"{path} is not a VOC file with a `bndbox` in each object.") from error
    classes = (each.findtext("name", "") for each in objects)
    return Path(tree.findtext("filename", "")).stem, size, [*zip(classes, boxes, strict=True)]
