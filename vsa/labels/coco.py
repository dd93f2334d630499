"""Reads boxes, and labels for evaluation, from a COCO annotation file."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from vsa.errors import UserError
from vsa.labels.facts import ImageFacts, check_size
from vsa.labels.images import ImageFolder
from vsa.structures import clip_boxes

logger = logging.getLogger(__name__)

FIELDS = ("id", "image_id", "category_id", "area", "iscrowd", "ignore", "score", "segmentation")


@dataclass
class _Entry:
    """What the file says of one image."""

    file_name: str
    size: list[Any]
    boxes: list[list[float]] = field(default_factory=list)
    attributes: list[dict[str, Any]] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    crowds: list[list[float]] = field(default_factory=list)


class CocoFile:
    """Only a label table asks for categories, which are its answers.

    `version` is `LABELS.VERSION`.
    """

    def __init__(self, path: Path, folder: ImageFolder, content: Any, version: int) -> None:
        self._path, self._folder, self._version = path, folder, version
        for key in ("images", "annotations"):
            items = content.get(key) if isinstance(content, dict) else None
            if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
                raise UserError(f"{path} is not a COCO file: it needs a list of `{key}`.")
        if not content["images"]:
            raise UserError(f"{path} lists no images.")
        if not content["annotations"]:
            logger.warning("%s has no annotations, so no image has an object.", path)
        listed = content.get("categories")
        self._categories = {
            _identifier(each.get("id")): str(each.get("name", ""))
            for each in (listed if isinstance(listed, list) else ())
            if isinstance(each, dict)
        }
        self._by_name: dict[str, list[_Entry]] = {}  # by the name in `folder`
        self._by_id: dict[str, _Entry] = {}
        for number, image in enumerate(content["images"], 1):
            self._add_image(f"{path}, entry {number} of `images`", image)
        for number, annotation in enumerate(content["annotations"], 1):
            if version > 1 or not _is_crowd(annotation):
                self._add_object(f"{path}, entry {number} of `annotations`", annotation)
        if rotated := sum(map(_is_rotated, content["annotations"])):
            logger.warning(
                "%s: %d boxes have a rotation. Only CVAT's is read, as the upright box around it, "
                "so export upright boxes from other tools.",
                *(path, rotated),
            )
        if crowds := sum(map(_is_crowd, content["annotations"])):
            if crowds == len(content["annotations"]):
                raise UserError(
                    f"{path} holds only crowds, which are left out. Some tools export every mask "
                    "so: set `iscrowd` to 0 for each single object."
                )
            logger.warning("%s: left out %d boxes of crowds or difficult objects.", path, crowds)

    @property
    def image_names(self) -> list[str]:
        return sorted(self._by_name)

    def _add_image(self, place: str, image: dict[str, Any]) -> None:
        if not isinstance(image.get("file_name"), str) or image.get("id") is None:
            raise UserError(f"{place} needs an `id` and a `file_name`.")
        if (number := _identifier(image["id"])) in self._by_id:
            raise UserError(f"{place} repeats the id {number}. Give each image its own.")
        entry = _Entry(image["file_name"], [image.get("width"), image.get("height")])
        self._by_id[number] = entry
        self._by_name.setdefault(self._folder.exported_name(entry.file_name), []).append(entry)

    def _add_object(self, place: str, annotation: dict[str, Any]) -> None:
        number, bbox = _identifier(annotation.get("image_id")), annotation.get("bbox")
        if number not in self._by_id:
            raise UserError(f"{place} has the `image_id` {number}, which is not under `images`.")
        numbers = [_number(value) for value in bbox] if isinstance(bbox, list) else []
        if len(numbers) != 4 or not all(map(math.isfinite, numbers)):
            raise UserError(f"{place} needs a `bbox` of four numbers: [x, y, width, height].")
        x, y, width, height = numbers
        # Some tools write a negative side for a box that was dragged up or to the left.
        (x0, x1), (y0, y1) = sorted([x, x + width]), sorted([y, y + height])
        attributes = annotation.get("attributes")
        box = [x0, y0, x1, y1]
        if self._version > 1 and isinstance(attributes, dict):
            box = upright_box(box, _number(attributes.get("rotation")))
        if _is_crowd(annotation):
            self._by_id[number].crowds.append(box)
            return
        self._by_id[number].boxes.append(box)
        # FiftyOne writes labels beside the box, and CVAT under `attributes`.
        beside = {k: v for k, v in annotation.items() if k not in FIELDS and isinstance(v, str)}
        labels = beside | (attributes if isinstance(attributes, dict) else {})
        self._by_id[number].attributes.append({k: v for k, v in labels.items() if k != "rotation"})
        category = self._categories.get(_identifier(annotation.get("category_id")), "")
        self._by_id[number].categories.append(category)

    def _entries(self, names: Sequence[str]) -> list[_Entry]:
        """An image with no objects must still be listed, or a misspelt name would pass for one."""
        if missing := [name for name in names if name not in self._by_name]:
            raise UserError(
                f"{self._path} does not list the image {missing[0]}; its names look like "
                f"{next(iter(self._by_name))}. {len(missing)} of the {len(names)} images that the "
                "questions name are affected."
            )
        entries, shortened = [], False
        for name in names:
            fitting = self._by_name[name]
            exact = [entry for entry in fitting if self._folder.name(entry.file_name) == name]
            first, *others = exact or fitting
            if others:
                raise UserError(
                    f"{self._path} lists {first.file_name} and {others[0].file_name}, which both "
                    f"fit {self._folder.file(name)}. Keep one, or make IMAGES a folder that holds "
                    "both."
                )
            if not (exact or shortened):
                shortened = True
                logger.info(
                    "%s: taking %s for %s.", self._path, first.file_name, self._folder.file(name)
                )
            entries.append(first)
        return entries

    def crowds(self, names: Sequence[str]) -> list[np.ndarray]:
        """For each image, the regions (n, 4) in which a detection is neither right nor wrong."""
        found = ([box for entry in self._by_name[name] for box in entry.crowds] for name in names)
        return [np.reshape(boxes, (-1, 4)) for boxes in found]

    def objects(
        self, names: Sequence[str], facts: Sequence[ImageFacts], categories_as: str = ""
    ) -> tuple[list[np.ndarray], list[list[dict[str, Any]]]]:
        """For each image, its boxes (n, 4) cut to its size, and the `attributes` of each box.

        If `categories_as` is given, each box's category is among its attributes under that name.
        """
        boxes, attributes, clipped, dropped = [], [], 0, 0
        for name, entry, each in zip(names, self._entries(names), facts, strict=True):
            width, height = each.size
            if all(entry.size):
                check_size(self._path, name, [*map(_number, entry.size)], each)
            given = np.array(entry.boxes).reshape(-1, 4)
            rows, kept = clip_boxes(given, width, height)
            clipped += int((abs(rows - given) > 0.01).any(axis=1)[kept].sum())
            dropped += int((~kept).sum())
            boxes.append(rows[kept])
            classes = [{categories_as: each} if categories_as else {} for each in entry.categories]
            attributes.append([entry.attributes[i] | classes[i] for i in np.flatnonzero(kept)])
        # As shares, only a box around a whole image covers a pixel.
        if dropped and not any((rows > 1).any() for rows in boxes):
            raise UserError(
                f"{self._path}: no box covers a pixel. Give each `bbox` in pixels, not shares."
            )
        if clipped or dropped:
            logger.warning(
                "%s: cut %d boxes to their image, and dropped %d with no area in it.",
                *(self._path, clipped, dropped),
            )
        if empty := sum(not len(rows) for rows in boxes):  # perhaps not labelled yet
            logger.info("%s: %d of %d images have no objects.", self._path, empty, len(names))
        return boxes, attributes


def upright_box(box: Sequence[float], degrees: float) -> list[float]:
    """The box around `box` when that is turned about its centre."""
    if not degrees % 180 > 0:
        return [*box]
    cos, sin = abs(np.cos(np.radians(degrees))), abs(np.sin(np.radians(degrees)))
    centre, half = np.add(box[2:], box[:2]) / 2, np.subtract(box[2:], box[:2]) / 2
    half = cos * half + sin * half[::-1]
    return [*(centre - half), *(centre + half)]


def _is_crowd(annotation: dict[str, Any]) -> bool:
    return _number(annotation.get("iscrowd")) == 1


def _is_rotated(annotation: dict[str, Any]) -> bool:
    places = (each for each in (annotation, annotation.get("attributes")) if isinstance(each, dict))
    return any(_number(each.get(key)) % 180 > 0 for each in places for key in ("rotation", "angle"))


def _number(value: Any) -> float:
    """NaN for anything but a number, or the text of one."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _identifier(value: Any) -> str:
    """One spelling for 7, 7.0 and "7"."""
    return str(value).strip().removesuffix(".0")
