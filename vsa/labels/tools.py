"""The labelling tools' own formats: CVAT's XML, and Label Studio's and LabelMe's JSON."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.files import read_text
from vsa.labels.coco import upright_box
from vsa.labels.images import ImageFolder, NameIndex, files_under
from vsa.labels.rows import SOURCE, Mark, name_from
from vsa.sheets import spelling

logger = logging.getLogger(__name__)


def is_cvat(path: Path) -> bool:
    with path.open("rb") as stream:
        return b"<annotations" in stream.read(1024)


def is_label_studio(content: Any) -> bool:
    task = content[0] if isinstance(content, list) and content else None
    return isinstance(task, dict) and {"data", "annotations"} <= task.keys()


def is_labelme(content: Any) -> bool:
    return isinstance(content, dict) and {"shapes", "imagePath"} <= content.keys()


def cvat_marks(path: Path, folder: ImageFolder) -> list[Mark]:
    """Of an export for images or for video. The frames of one track share a source."""
    names, marks, unread = _Names(path, folder), [], Counter[str]()
    with _reading(path, "CVAT"):
        tree = ElementTree.fromstring(read_text(path))
        for image in tree.findall("image"):
            name = names.of(image.attrib["name"], image.get("subset", ""))
            size = [float(image.get(side, 0)) for side in ("width", "height")]
            extra = {"subset": image.get("subset", "")}
            shapes = (_cvat_mark(name, each, each, extra, unread) for each in image)
            marks += [mark._replace(size=size) for mark in shapes if mark]
        for number, track in enumerate(tree.findall("track")):
            extra = {"subset": track.get("subset", ""), SOURCE: f"{path} {number}"}
            for shape in (each for each in track if each.get("outside", "0") == "0"):
                name = names.of(f"frame_{int(shape.attrib['frame']):06}", extra["subset"])
                marks += filter(None, [_cvat_mark(name, shape, track, extra, unread)])
    for kind, count in unread.items():
        logger.warning("%s: left out %d shapes of the kind %s.", path, count, kind)
    return marks


def _cvat_mark(
    image: str,
    shape: ElementTree.Element,
    owner: ElementTree.Element,
    extra: dict[str, str],
    unread: Counter[str],
) -> Mark | None:
    def numbers(*names: str) -> np.ndarray:
        return np.array([shape.attrib[name] for name in names], float)

    box: Any = None
    if shape.tag == "box":
        box = numbers("xtl", "ytl", "xbr", "ybr")
    elif shape.tag == "ellipse":
        box = numbers("cx", "cy", "cx", "cy") + numbers("rx", "ry", "rx", "ry") * (-1, -1, 1, 1)
    elif shape.tag == "mask":
        box = numbers("left", "top", "left", "top") + np.r_[0, 0, numbers("width", "height")]
    elif shape.tag == "polygon":
        box = _around([point.split(",") for point in shape.attrib["points"].split(";")])
    elif shape.tag != "tag":
        unread[shape.tag] += 1
        return None
    labels = {spelling(each.attrib["name"]): each.text for each in shape.findall("attribute")}
    labels = {name: text for name, text in labels.items() if text != "__undefined__"}
    box = None if box is None else upright_box(box, float(shape.get("rotation", 0)))
    return Mark(image, owner.attrib["label"], box, {k: v for k, v in extra.items() if v} | labels)


def label_studio_marks(path: Path, tasks: Sequence[Any], folder: ImageFolder) -> list[Mark]:
    """Of each task's last annotation. Boxes are shares, and each set of choices is a column."""
    names, marks = _Names(path, folder), list[Mark]()
    with _reading(path, "Label Studio"):
        for task in tasks:
            if not (done := [a for a in task["annotations"] if not a.get("was_cancelled")]):
                continue
            image = names.of(task["data"].get("image") or next(iter(task["data"].values())))
            regions: dict[Any, Mark] = {}  # a region's box and its choices share an id
            for result in (each for each in done[-1]["result"] if "value" in each):
                value, box = result["value"], _studio_box(result)
                key = result.get("id") if box else None
                mark = regions.get(key, Mark(image, "", box))
                if kinds := [kind for k, v in value.items() if k.endswith("labels") for kind in v]:
                    mark = mark._replace(kind="+".join(kinds))
                if choices := "+".join(sorted(value.get("choices", ()))):
                    labels = {**mark.labels, spelling(result["from_name"]): choices}
                    mark = mark._replace(labels=labels)
                regions[key] = mark
            marks += regions.values()
    return marks


def _studio_box(result: dict[str, Any]) -> list[float] | None:
    value = result["value"]
    if "points" in value:
        return _around(np.divide(value["points"], 100))
    if not {"x", "y", "width", "height"} <= value.keys():
        return None
    # It turns about its first corner, in pixels.
    scale = np.array([result.get(f"original_{side}", 1) for side in ("width", "height")])
    width, height = scale * (value["width"], value["height"])
    turn = np.exp(1j * np.radians(value.get("rotation", 0)))
    corners = np.array([0, width, height * 1j, width + height * 1j]) * turn
    return _around((np.c_[corners.real, corners.imag] / scale + (value["x"], value["y"])) / 100)


def labelme_marks(path: Path, content: dict[str, Any], folder: ImageFolder) -> list[Mark]:
    marks = []
    with _reading(path, "LabelMe"):
        beside = ImageFolder(path.parent).locate(content["imagePath"])
        name = name_from(folder.path, beside) if beside.is_file() else beside.name
        size = [content.get(side) or 0 for side in ("imageWidth", "imageHeight")]
        for shape in content["shapes"]:
            points = np.array(shape["points"], float)
            if shape.get("shape_type") == "circle":  # its centre, and a point on it
                points = points[0] + np.linalg.norm(points[1] - points[0]) * np.array([[-1], [1]])
            flags = {spelling(k): v for k, v in (shape.get("flags") or {}).items()}
            marks.append(Mark(name, shape["label"], _around(points), flags, size))
    return marks


def _around(points: Any) -> list[float]:
    points = np.array(points, float)
    return [*points.min(0), *points.max(0)]


class _Names:
    """From a tool's name for an image to the file's, wherever in the folder that lies."""

    def __init__(self, source: Path, folder: ImageFolder) -> None:
        self._source, self._folder = source, folder
        files = files_under(folder.path, IMAGE_SUFFIXES)
        self._index = NameIndex([name_from(folder.path, file) for file in files])

    def of(self, written: str, subset: str = "") -> str:
        name = self._folder.exported_name(written)
        if len(fitting := self._index.fitting(f"{subset}/{name}")) != 1:
            raise UserError(
                f"{self._source} names the image {written}, which fits {len(fitting)} files under "
                f"{self._folder.path}. Export it with its images, or give their folder as "
                "LABELS.IMAGE_ROOT."
            )
        return fitting[0]


@contextmanager
def _reading(path: Path, tool: str) -> Iterator[None]:
    try:
        yield
    except (ElementTree.ParseError, LookupError, AttributeError, TypeError, ValueError) as error:
        raise UserError(f"{path} is not as {tool} exports it: {error!r}.") from error
