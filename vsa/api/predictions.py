"""Labels new images into a table: a row for each image, or in scenes for each object."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from vsa.concepts import ConceptLearner, Survey
from vsa.config import get_cfg
from vsa.data import IMAGE_SUFFIXES
from vsa.errors import UserError
from vsa.files import local_path, read_json
from vsa.labels.image_files import ImageFiles
from vsa.labels.images import ImageFolder, files_under
from vsa.modeling import load_model
from vsa.sheets import read_table, write_csv

logger = logging.getLogger(__name__)

CORNERS = ("x0", "y0", "x1", "y1")


def write_predictions(
    given: Sequence[str], run: str, overrides: Sequence[Any], output: Path
) -> int:
    """Returns the number of images."""
    files = dict(entry for name in given for entry in _images_in(name))
    dataset = ImageFiles(
        ImageFolder(Path()), [str(path.absolute()) for path in files.values()], None
    )
    dataset.name = "the input"
    learner = load_model(run, get_cfg(None, overrides), overrides)
    if not isinstance(learner, ConceptLearner):
        holds = learner.cfg.MODEL.META_ARCHITECTURE
        raise UserError(f"{run} holds a {holds}, not a concept_learner.")
    keys = learner.cfg.MODEL
    detector = keys.FALLBACK_DETECTOR if keys.DETECTOR == "annotated" else keys.DETECTOR
    corners = () if detector == "whole_image" else CORNERS
    has_own_detector = keys.DETECTOR_WEIGHTS or keys.DETECTOR != "annotated"
    if not has_own_detector and _was_tested_on_boxes(local_path(run)):
        logger.warning(
            "This run learned from your boxes, but has no detector for them. For scenes, add "
            "MODEL.DETECTOR detectron2 MODEL.DETECTOR_WEIGHTS and a run of labels/detector.yaml."
        )
    attributes = learner.vocabulary.attributes
    header = ["image", *corners, *(f"{a}{end}" for a in attributes for end in ("", "_confidence"))]
    _refuse_to_replace(output, header)
    objects = _cells(learner, learner.survey(dataset), len(files), bool(corners))
    nothing = [[""] * (len(header) - 1)]  # an image without objects keeps a row
    rows = (
        [name, *cells]
        for name, each in zip(files, objects, strict=True)
        for cells in each or nothing
    )
    write_csv(output, header, rows)
    return len(files)


def _images_in(name: str) -> Iterator[tuple[str, Path]]:
    """Each image's name as the user would write it, and its file."""
    path = local_path(name)
    if not os.path.isdir(path):  # noqa: PTH112 (`Path.is_dir` raises on a name that is too long)
        yield name, path
    elif found := files_under(path, IMAGE_SUFFIXES):
        yield from (((Path(name) / file.relative_to(path)).as_posix(), file) for file in found)
    else:
        raise UserError(f"The folder {name} holds no images.")


def _refuse_to_replace(output: Path, header: Sequence[str]) -> None:
    """Only predictions of this kind may be overwritten, and never the user's labels or an image."""
    with suppress(UserError):
        if not output.exists() or [*read_table(output, ["image"]).columns] == [*header]:
            return
    raise UserError(f"--output {output} holds no predictions of these attributes. Choose another.")


def _was_tested_on_boxes(run: Path) -> bool:
    results = run / "results.json"
    entries = read_json(results).get("datasets", {}).values() if results.is_file() else ()
    return any(entry.get("box_source") == "LABELS.FILE" for entry in entries)


def _cells(
    learner: ConceptLearner, found: Survey, images: int, with_boxes: bool
) -> list[list[list[Any]]]:
    """For each image, the cells of each of its objects."""
    vocabulary = learner.vocabulary
    by_image: list[list[list[Any]]] = [[] for _ in range(images)]
    columns = found.images, found.boxes, found.concepts, found.confidences
    for image, box, concepts, confidences in zip(*(c.tolist() for c in columns), strict=True):
        cells = [round(side, 1) for side in box] if with_boxes else []
        for name, concept, p in zip(vocabulary.attributes, concepts, confidences, strict=True):
            cells += [vocabulary.concepts[concept].removeprefix(f"{name}="), round(p, 4)]
        by_image[image].append(cells)
    return by_image
