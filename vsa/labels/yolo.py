"""YOLO's labels: a text file of boxes for each image, and perhaps a YAML file for all."""

import logging
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from vsa.config import CfgNode, read_yaml
from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.files import read_text
from vsa.labels.images import ImageFolder, files_under
from vsa.labels.layout import SPLITS, listed_splits, split_named
from vsa.labels.rows import Mark, Rows, name_from

logger = logging.getLogger(__name__)

YOLO_NAMES = ("classes.txt", "obj.names")
YOLO_SETTINGS = ("data.yaml", "dataset.yaml")


def read_yolo(names_file: Path, keys: CfgNode) -> Rows:
    """Each image's boxes lie in a .txt file beside it, or in `labels` in place of `images`."""
    settings = None if names_file.name in YOLO_NAMES else read_yaml(names_file)
    names, root = _class_names(names_file, settings), names_file.parent
    root, declared = root.parent if root.name == "labels" else root, {}
    if settings and keys.VERSION > 1:
        root = _existing(root, str(settings.get("path") or ".")) or root
        declared = _declared_splits(names_file, root, settings)
    images = sorted({*declared, *(name_from(root, f) for f in files_under(root, IMAGE_SUFFIXES))})
    lists = ((split_named(path.stem, keys), path) for path in root.glob("*.txt"))
    splits = declared or listed_splits(lists, images)
    files = {name: file for name in images if (file := _label_file(root, Path(name)))}
    if (bare := len(images) - len(files)) and files:
        logger.info("%s: %d of %d images have no file of boxes.", root, bare, len(images))
    marks = []
    for (image, file), objects in zip(
        files.items(), yolo_objects([*files.values()], settings), strict=True
    ):
        for number, box in objects:
            if number not in names:
                raise UserError(f"{file} has the class {number}, but only {len(names)} are named.")
            marks.append(
                Mark(image, names[number], box, {"split": splits.get(image)} if splits else {})
            )
    return Rows.of_marks(root, ImageFolder(root), marks, in_shares=True)


def yolo_objects(
    files: Sequence[Path], settings: Mapping[str, Any] | None
) -> list[list[tuple[str, list[float]]]]:
    """For each file, its objects: a class's number, and a box in shares of the image."""
    lines = [[*_lines(file)] for file in files]
    is_pose = "kpt_shape" in (settings or ())
    if not is_pose and (long := [each for file in lines for each in file if len(each[2]) > 5]):
        is_pose = _are_poses([values for _, _, values in long], long[0][0], settings is not None)
    return [
        [(kind, _box(place, values[:4] if is_pose else values)) for place, kind, values in file]
        for file in lines
    ]


def _lines(path: Path) -> Iterator[tuple[str, str, np.ndarray]]:
    for number, words in enumerate(map(str.split, read_text(path).splitlines()), 1):
        if words:
            try:
                values = np.array(words[1:], float)
            except ValueError:
                values = np.empty(0)  # which `_box` refuses
            yield f"{path}, line {number}", words[0].removesuffix(".0"), values


def _are_poses(lines: Sequence[np.ndarray], place: str, has_settings: bool) -> bool:
    """Whether a box and its keypoints follow the class, and not the corners of a polygon."""
    if len({*map(len, lines)}) > 1:
        return False
    boxes, rest = np.split(np.array(lines), [4], axis=1)
    if rest.shape[1] % 3 == 0 and np.isin(rest[:, 2::3], (0, 1, 2)).all():  # how visible each is
        return True
    if rest.shape[1] % 2 or has_settings:
        return False
    points = rest.reshape(len(rest), -1, 2)
    is_inside = (abs(points - boxes[:, None, :2]) <= 0.6 * boxes[:, None, 2:]) | (points == 0)
    if is_inside.all(2).mean() > 0.95:
        raise UserError(
            f"{place} may be a polygon, or a box with keypoints. Add a data.yaml with the classes' "
            f"`names` and, for keypoints, `kpt_shape: [{points.shape[1]}, 2]`."
        )
    return False


def _box(place: str, values: np.ndarray) -> list[float]:
    """From a box, perhaps with a score, or from a polygon."""
    points = np.full((1, 2), math.nan)
    if len(values) in (4, 5):
        points = np.array([values[:2] - values[2:4] / 2, values[:2] + values[2:4] / 2])
    elif len(values) > 5 and len(values) % 2 == 0:
        points = values.reshape(-1, 2)
    if not (abs(points - 0.5) < 1.5).all():
        raise UserError(
            f"{place} needs a class, then x, y, width and height as shares of the image."
        )
    return np.concatenate([points.min(0), points.max(0)]).tolist()


def _label_file(root: Path, image: Path) -> Path | None:
    moved = Path(*("labels" if part == "images" else part for part in image.parts))
    places = (root / place.with_suffix(".txt") for place in (moved, image))
    return next((place for place in places if place.is_file()), None)


def _declared_splits(source: Path, root: Path, settings: Mapping[str, Any]) -> dict[str, str]:
    """The split of each image, from the folders and lists under `train`, `val` and `test`."""
    found: dict[str, set[str]] = {split: set() for split in SPLITS}
    lost = {}
    for split in SPLITS:
        entries = settings.get(split) or (split == "val" and settings.get("valid")) or []
        for entry in map(str, entries if isinstance(entries, list) else [entries]):
            if (path := _existing(root, entry) or _existing(source.parent, entry)) is None:
                lost[split] = entry
                continue
            files: Sequence[Path | None] = files_under(path, IMAGE_SUFFIXES)
            if path.is_file():
                lines = [*filter(None, map(str.strip, read_text(path).splitlines()))]
                files = [_existing(path.parent, line) or _existing(root, line) for line in lines]
                if None in files:
                    raise UserError(f"{path} lists {lines[files.index(None)]}, which is not there.")
            found[split] |= {name_from(root, file) for file in files if file}
    if not any(found.values()):  # it describes another machine, so the folders' names must do
        return {}
    for split, entry in lost.items():
        if split == "train":
            raise UserError(f"{source} gives {entry} for train, which is not there.")
        logger.warning("%s gives %s for %s, which is not there.", source, entry, split)
    # A set without a val split often names the training images again.
    kept = [split for split in SPLITS if split == "train" or found[split] != found["train"]]
    kept = kept[:-1] if kept[-1] == "test" and found["test"] == found["val"] else kept
    return {image: split for split in kept for image in found[split]}


def _existing(root: Path, written: str) -> Path | None:
    """The path, or else its longest end that is under `root`: exports keep their maker's paths."""
    parts = PureWindowsPath(written).as_posix().split("/")
    ends = ("/".join(parts[start:]) for start in range(len(parts)))
    paths = [Path(os.path.normpath(root / end)) for end in ends]
    # Roboflow's ../train/images means the export's own folder, whatever lies beside that.
    paths.sort(key=lambda path: not path.is_relative_to(root) and written.startswith(".."))
    return next(filter(os.path.exists, paths), None)


def _class_names(path: Path, settings: Mapping[str, Any] | None) -> dict[str, str]:
    names: object
    if settings is None:
        names = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    elif not isinstance(names := settings.get("names"), list | dict):
        raise UserError(f"{path} needs `names`, the list of YOLO's classes.")
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return {str(number): "null" if name is None else str(name) for number, name in numbered}
