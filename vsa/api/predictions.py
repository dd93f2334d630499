"""Labels new images: a prediction for each image, or in scenes for each object."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vsa.concepts import Perceiver
from vsa.data import IMAGE_SUFFIXES, ImageDataset, digest
from vsa.errors import UserError
from vsa.features import Crop, whole_images
from vsa.files import local_path, read_json
from vsa.labels import files_under
from vsa.labels.facts import bits_of_set
from vsa.labels.images import warn_of_skipped
from vsa.sheets import read_table, write_csv

__all__ = ["Prediction"]

logger = logging.getLogger(__name__)

CORNERS = ("x0", "y0", "x1", "y1")


@dataclass(frozen=True)
class Prediction:
    """What `Predictor.predict` says of one object.

    Attributes
    ----------
    image : int
        Its image's position among those given.
    box : tuple of float
        x0, y0, x1 and y1, in pixels.
    concepts : dict
        Each attribute's likeliest concept, as the training labels wrote it.
    confidences : dict
        The probability of each.
    unfamiliar : bool or None
        Whether it is unlike anything in training, so that the rest means little. A run of
        release 0.2 cannot tell.

    Examples
    --------
    >>> vsa.Predictor().predict(["shipped://example.png"])[0].concepts.keys()
    dict_keys(['color', 'material', 'shape', 'size'])
    """

    image: int
    box: tuple[float, ...]
    concepts: dict[str, str]
    confidences: dict[str, float]
    unfamiliar: bool | None


class Pictures(ImageDataset):
    """Images without boxes. The features of those that are `passing` are not worth caching."""

    name = "the input"

    def __init__(self, crops: Sequence[Crop], passing: bool = True) -> None:
        self._crops, self._passing = crops, passing

    def __len__(self) -> int:
        return len(self._crops)

    @property
    def fingerprint(self) -> str:
        return digest([crop.image_key for crop in self._crops])

    @property
    def content_key(self) -> str | None:
        return None if self._passing else self.fingerprint

    def image(self, index: int) -> np.ndarray:
        return self._crops[index].read()

    def image_size(self, index: int) -> tuple[int, int]:
        return self._crops[index].box[2], self._crops[index].box[3]

    def image_key(self, index: int) -> str:
        return self._crops[index].image_key


def predict(model: Perceiver, images: Pictures) -> list[Prediction]:
    if not len(images):
        return []
    found, vocabulary = model.survey(images), model.vocabulary
    if found.unfamiliar is None:
        misfits = {i: model.misfits(images.image(i)) for i in set(found.images.tolist())}
        marks = [None if misfits[i] is None else bool(misfits[i]) for i in found.images.tolist()]
    else:
        marks = found.unfamiliar.tolist()
    names = vocabulary.attributes
    columns = (c.tolist() for c in (found.images, found.boxes, found.concepts, found.confidences))
    return [
        Prediction(
            image,
            tuple(round(side, 1) for side in box),
            {
                a: vocabulary.concepts[c].removeprefix(f"{a}=")
                for a, c in zip(names, codes, strict=True)
            },
            {a: round(p, 4) for a, p in zip(names, confidences, strict=True)},
            mark,
        )
        for image, box, codes, confidences, mark in zip(*columns, marks, strict=True)
    ]


def write_predictions(given: Sequence[str], model: Perceiver, run: str, output: Path) -> int:
    """Returns the number of images."""
    files = dict(entry for name in given for entry in _images_in(name))
    keys = model.cfg.MODEL
    detector = keys.FALLBACK_DETECTOR if keys.DETECTOR == "annotated" else keys.DETECTOR
    corners = () if detector == "whole_image" else CORNERS
    has_own_detector = keys.DETECTOR_WEIGHTS or keys.DETECTOR != "annotated"
    if not has_own_detector and _was_tested_on_boxes(local_path(run)):
        logger.warning(
            "This run learned from your boxes, but has no detector for them. For scenes, add "
            "MODEL.DETECTOR detectron2 MODEL.DETECTOR_WEIGHTS and a run of labels/detector.yaml."
        )
    attributes = model.vocabulary.attributes
    header = ["image", *corners, *(f"{a}{end}" for a in attributes for end in ("", "_confidence"))]
    _refuse_to_replace(output, header)
    crops = whole_images(files.values(), model.bits or bits_of_set([*files.values()]))
    found = predict(model, Pictures(crops, passing=False))
    has_marks = any(each.unfamiliar is not None for each in found)
    by_image: list[list[list[Any]]] = [[] for _ in files]
    for each in found:
        cells = [cell for a in attributes for cell in (each.concepts[a], each.confidences[a])]
        mark = ["yes" if each.unfamiliar else "no"] * has_marks
        by_image[each.image].append([*each.box[: len(corners)], *cells, *mark])
    header += ["unfamiliar"] * has_marks
    nothing = [[""] * (len(header) - 1)]  # an image without objects keeps a row
    objects = zip(files, by_image, strict=True)
    write_csv(
        output, header, ([name, *cells] for name, each in objects for cells in each or nothing)
    )
    if strange := {each.image for each in found if each.unfamiliar}:
        logger.warning(
            "%d of %d images are unlike anything in training, so their labels mean little. The "
            "column unfamiliar marks them.",
            *(len(strange), len(files)),
        )
    return len(files)


def _images_in(name: str) -> Iterator[tuple[str, Path]]:
    """Each image's name as the user would write it, and its file."""
    path = local_path(name)
    if not os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` raises on a name that is too long)
        yield name, path
    elif found := files_under(path, IMAGE_SUFFIXES):
        warn_of_skipped(path, files_under(path, [""]))
        yield from (((Path(name) / file.relative_to(path)).as_posix(), file) for file in found)
    else:
        raise UserError(f"The folder {name} holds no images.")


def _refuse_to_replace(output: Path, header: Sequence[str]) -> None:
    """Only predictions of this kind may be overwritten, and never the user's labels or an image."""
    with suppress(UserError):
        if not output.exists():
            return
        if [*read_table(output, ["image"]).columns] in ([*header], [*header, "unfamiliar"]):
            return
    raise UserError(f"--output {output} holds no predictions of these attributes. Choose another.")


def _was_tested_on_boxes(run: Path) -> bool:
    results = run / "results.json"
    entries = read_json(results).get("datasets", {}).values() if results.is_file() else ()
    return any(entry.get("box_source") == "LABELS.FILE" for entry in entries)
